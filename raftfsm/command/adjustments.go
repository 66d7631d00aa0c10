package command

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// AdjustBalance credits a restaurant or courier at the platform's cost or, with an amount below 0, charges them.
type AdjustBalance struct {
	Party  order.Actor   `msg:"1"`
	Amount int64         `msg:"2"`
	Reason string        `msg:"3"`
	About  order.ChildID `msg:"4"` // the order or child that it concerns, or zero
}

var _ = register[AdjustBalance](49)

func (c *AdjustBalance) check() error {
	var checker refusal.Checker
	checkSignedAmount(&checker, c.Amount)
	checker.Name("reason", c.Reason, maxReason)
	return checker.Err()
}

func (c *AdjustBalance) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	balance := t.Owed(c.Party) + c.Amount
	if balance > money.Max || balance < -money.Max {
		return refusal.New(refusal.InvalidRequest, "amount: would take the balance further than %d from 0", refusal.Amount(money.Max))
	}
	entry := &ledger.Entry{Kind: ledger.Adjustment, At: t.Now(), Actor: t.Actor.String(), Reason: c.Reason}
	entry.Credit(bookOf(c.Party), c.Party.ID, ledger.Adjusted, c.Amount)
	entry.BalanceWith(ledger.Platform, "")
	t.outcome.Payout = &Payout{Entry: t.NextEntry(), Balance: balance}
	if c.About.Order == 0 {
		t.Post(entry)
		return nil
	}
	return c.postWithOrder(t, entry)
}

// postWithOrder lists the entry with its order, so that the two are shown and archived together.
func (c *AdjustBalance) postWithOrder(t *txn, entry *ledger.Entry) error {
	if t.IsSetAside(c.About.Order) {
		return t.RefuseSetAside(c.About, t.Actor)
	}
	change := t.EditOrder(c.About.Order)
	if change == nil || !t.hadPartIn(c.Party, change.Order, c.About.Seq) {
		return refusal.New(refusal.NotFound, "orderId: %s has had no order %s, or it has been archived", c.Party.ID, c.About)
	}
	change.PostAbout(c.About.Seq, entry)
	return nil
}

// hadPartIn tells whether a child, or with seq 0 any child, is a restaurant's or has ever been a courier's.
func (t *txn) hadPartIn(party order.Actor, o *order.Order, seq int) bool {
	if party.Role == order.Courier {
		return slices.ContainsFunc(t.History(o, 0), func(event *order.Event) bool {
			return event.CourierID == party.ID && (seq == 0 || seq == event.Subject.Seq)
		})
	}
	for id := range o.All {
		if o.Part(id.Seq).RestaurantID == party.ID && (seq == 0 || seq == id.Seq) {
			return true
		}
	}
	return false
}
