package command

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// SetAccess revokes a restaurant's or courier's tokens if Revoke is set. Otherwise it suspends them, or lifts that.
type SetAccess struct {
	Party     order.Actor `msg:"1"`
	Suspended bool        `msg:"2,omitempty"`
	Revoke    bool        `msg:"3,omitempty"`
}

var _ = register[SetAccess](37)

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
	t.outcome.Access = &access
	t.setAccess(c.Party, access)
	return nil
}

// setAccess also takes back the work that somebody who gets no more has yet to begin.
func (t *txn) setAccess(party order.Actor, access catalog.Access) {
	if party.Role == order.Courier {
		courier := t.EditCourier(party.ID)
		courier.Access = access
		if !access.GetsWork() {
			t.withdrawAnyOffer(courier)
		}
		return
	}
	next := *t.Restaurant(party.ID)
	next.Access = access
	t.PutRestaurant(&next)
	if access.GetsWork() || t.Version() == state.Version1 {
		return
	}
	for _, id := range t.WaitingAt(party.ID) {
		t.applyPart(func(t *txn) {
			if t.IsActive(id) {
				t.EditOrder(id).CancelUnstartedAt(party.ID)
			}
		})
	}
}

// cancelWithoutRestaurants is for a scheduled order whose restaurant was suspended while the cell was at version 1.
func (t *txn) cancelWithoutRestaurants(change *order.Change) {
	if t.Version() == state.Version1 || !change.Order.WaitsToStart() {
		return
	}
	for _, id := range change.Order.LiveRestaurantIDs() {
		if !t.Restaurant(id).Access.GetsWork() {
			change.CancelUnstartedAt(id)
		}
	}
}
