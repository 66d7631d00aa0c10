package command

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// BookLostPayment records how a payment stands at the provider, when a restore or recovery has lost its order.
// It gives totals, and the ledger gets the difference from what was booked before, so a repeat changes nothing.
type BookLostPayment struct {
	Payment state.LostPayment `msg:"1"`
}

var _ = register[BookLostPayment](56)

func (c *BookLostPayment) check() error {
	var checker refusal.Checker
	p := &c.Payment
	checker.Name("intentId", p.IntentID, maxProviderID)
	checker.AmountRange("captured", p.Captured, 0, money.Max)
	checker.AmountRange("refunded", p.Refunded, 0, max(p.Captured, 0))
	checker.AmountRange("chargedBack", p.ChargedBack, 0, max(p.Captured, 0))
	return checker.Err()
}

func (c *BookLostPayment) apply(t *txn) error {
	p := &c.Payment
	earlier := t.LostPayment(p.OrderID, p.IntentID)
	if earlier == nil && !t.MayHaveLost(p.OrderID) {
		return refusal.New(refusal.WrongState, "orderId: %s is not an order that a restore or recovery has lost", p.OrderID)
	}
	gained := p.Kept()
	if earlier != nil {
		gained -= earlier.Kept()
	}
	t.PutLostPayment(p)
	if gained != 0 {
		entry := &ledger.Entry{Kind: ledger.Payment, At: t.Now(), Reference: p.IntentID, Actor: t.Actor.String()}
		entry.Debit(ledger.Provider, "", 0, gained)
		entry.Credit(ledger.Platform, "", ledger.Unattributed, gained)
		t.Post(entry)
	}
	return nil
}

// FinishRegrowing notes that a restored or recovered cell has had all its members again. Its leaders then add none by themselves.
type FinishRegrowing struct{}

var _ = register[FinishRegrowing](57)

func (*FinishRegrowing) check() error { return nil }

func (*FinishRegrowing) apply(t *txn) error {
	t.FinishRegrowing()
	return nil
}
