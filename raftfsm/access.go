package raftfsm

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

// Access is what an operator has withdrawn from a restaurant or courier.
func (s *State) Access(party order.Actor) catalog.Access {
	if courier := s.couriers[party.ID]; party.Role == order.Courier && courier != nil {
		return courier.Access
	} else if restaurant := s.restaurants[party.ID]; party.Role == order.Restaurant && restaurant != nil {
		return restaurant.Access
	}
	return catalog.Access{}
}

// SetAccess suspends a restaurant or courier, or lifts that, or else revokes their tokens.
type SetAccess struct {
	Party     order.Actor `msg:"1"`
	Suspended bool        `msg:"2,omitempty"`
	Revoke    bool        `msg:"3,omitempty"`
}

func (*SetAccess) check() error { return nil }

func (c *SetAccess) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	access := t.Access(c.Party)
	if c.Revoke {
		access.RevokedAt = max(access.RevokedAt, t.Survey.WallClock)
	} else {
		access.Suspended = c.Suspended
	}
	if t.outcome.Access = &access; c.Party.Role == order.Restaurant {
		next := *t.Restaurant(c.Party.ID)
		next.Access = access
		t.putRestaurant(&next)
		return nil
	}
	courier := t.editCourier(c.Party.ID)
	if courier.Access = access; access.Suspended && courier.Offer != nil {
		t.closeOffer(courier, order.EventOfferWithdrawn)
	}
	return nil
}
