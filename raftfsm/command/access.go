package command

import "tiffin/raftfsm/order"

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

	if c.Party.Role == order.Restaurant {
		next := *t.Restaurant(c.Party.ID)
		next.Access = access
		t.PutRestaurant(&next)
		return nil
	}
	courier := t.EditCourier(c.Party.ID)
	courier.Access = access
	if access.Suspended {
		t.withdrawAnyOffer(courier)
	}
	return nil
}
