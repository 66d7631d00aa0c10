package command

import (
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Nothing is ever deleted, since orders and the ledger name it. What is retired comes back when it is put again.

// RetireParty gives a restaurant or courier no new work. They can finish what they have, and read their statements.
type RetireParty struct {
	Party order.Actor `msg:"1"`
}

var _ = register[RetireParty](58)

func (*RetireParty) check() error { return nil }

func (c *RetireParty) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	access := t.Access(c.Party)
	access.Retired = true
	t.setAccess(c.Party, access)
	return nil
}

func (c *RetireParty) describe(t *txn) *description {
	return &description{action: c.Party.Role.String() + ".retire", subject: c.Party.ID, read: func() activity.Values {
		return activity.Of(activity.Bool("retired", t.Access(c.Party).Retired))
	}}
}

// RetireCoupon ends a coupon. Orders that have used it keep their discount.
type RetireCoupon struct {
	Code string `msg:"1"`
}

var _ = register[RetireCoupon](59)

func (*RetireCoupon) check() error { return nil }

func (c *RetireCoupon) apply(t *txn) error {
	current := t.Coupon(c.Code)
	if current == nil {
		return refusal.New(refusal.NotFound, "code: there is no coupon %.100q", c.Code)
	}
	t.PutCoupon(&state.Coupon{Code: current.Code, Terms: current.Terms, Uses: current.Uses, Retired: true})
	return nil
}

func (c *RetireCoupon) describe(t *txn) *description {
	return &description{action: "coupon.retire", subject: t.Coupon(c.Code).Code, read: func() activity.Values {
		return activity.Of(activity.Bool("retired", t.Coupon(c.Code).Retired))
	}}
}
