package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// PayDebt has the actor's debt on an order charged to a card.
type PayDebt struct {
	ID       order.ChildID `msg:"1"`
	MethodID string        `msg:"2"`
}

var _ = register[PayDebt](54)

func (c *PayDebt) check() error {
	var checker refusal.Checker
	checker.Name("paymentMethodId", c.MethodID, maxProviderID)
	if c.MethodID == order.CashMethod {
		checker.Fail("paymentMethodId", "must be a card; support records a debt that is paid in cash")
	}
	return checker.Err()
}

func (c *PayDebt) apply(t *txn) error {
	change, err := t.editVisible(c.ID)
	if err != nil {
		return err
	}
	debt, err := change.PayDebt(t.Actor, t.paymentBy(t.Actor.ID, c.MethodID, false).Card)
	if err != nil {
		return err
	}
	t.outcome.Adjusted = &Adjusted{Amount: debt, Debt: debt}
	return nil
}

// AdoptDebtPayment gives an order a debt payment that the provider has, and a restore or recovery has lost.
type AdoptDebtPayment struct {
	OrderID  order.ID `msg:"1"`
	IntentID string   `msg:"2"`
	Key      string   `msg:"3"` // of the call that authorised it
}

var _ = register[AdoptDebtPayment](52)

func (c *AdoptDebtPayment) check() error {
	var checker refusal.Checker
	checker.Name("intentId", c.IntentID, maxProviderID)
	checker.Name("key", c.Key, maxProviderID)
	return checker.Err()
}

func (c *AdoptDebtPayment) apply(t *txn) error {
	if !t.Revival().PaymentsPaused {
		return refusal.New(refusal.WrongState, "id: a payment is adopted only while payments are paused after a restore")
	}
	change, err := t.editNamed(order.ChildID{Order: c.OrderID})
	if err != nil {
		return err
	}
	return change.AdoptDebtPayment(c.IntentID, c.Key, t.Actor)
}
