package raftfsm

import (
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	maxProviderID = 255
	maxReason     = 500
)

//msgp:ignore PaymentID

// PaymentID names one of an order's payments.
type PaymentID struct {
	Order order.ID
	Index int
}

// CallsOf lists an order's payments that have a frozen call.
func CallsOf(o *order.Order) (ids []PaymentID) {
	for i := range o.Payments {
		if o.Payments[i].Call != nil {
			ids = append(ids, PaymentID{o.ID(), i})
		}
	}
	return ids
}

// editSeen returns the staged change to an order that the actor may know of.
func (t *txn) editSeen(id order.ChildID) (*order.Change, error) {
	change := t.edit(id.Order)
	if change == nil || len(change.Order.Visible(t.Actor, id)) == 0 {
		return nil, order.NotFound(id)
	}
	return change, nil
}

// ConfirmCall records the provider's final answer to a frozen call.
type ConfirmCall struct {
	OrderID order.ID         `msg:"1"`
	Result  order.CallResult `msg:"2"`
}

func (*ConfirmCall) check() error { return nil }

func (c *ConfirmCall) apply(t *txn) error {
	change, err := t.editSeen(order.ChildID{Order: c.OrderID})
	if err == nil {
		change.Confirm(c.Result)
	}
	return err
}

// HearNotice has an order's payment looked up, on word from the provider or the customer's app.
type HearNotice struct {
	ID     order.ChildID `msg:"1"`
	Notice order.Notice  `msg:"2"`
}

func (c *HearNotice) check() error {
	var checker refusal.Checker
	checker.Text("id", c.Notice.IntentID, maxProviderID)
	checker.Text("metadata", c.Notice.AuthoriseKey, maxProviderID)
	return checker.Err()
}

func (c *HearNotice) apply(t *txn) error {
	change, err := t.editSeen(c.ID)
	if err == nil {
		change.Hear(c.Notice, t.Actor)
	}
	return err
}

// Refund is support giving back part of a child.
type Refund struct {
	ID         order.ChildID `msg:"1"`
	Amount     int64         `msg:"2"`
	Reason     string        `msg:"3"`
	CustomerID string        `msg:"4,omitempty"` // whose food it is for, in a group
}

// Refunded is where a refund left its child.
type Refunded struct {
	ID       order.ChildID `msg:"1"`
	RefundID string        `msg:"2"`
	Total    int64         `msg:"3"` // of the child's refunds
	Left     int64         `msg:"4"`
}

func (c *Refund) check() error {
	var checker refusal.Checker
	if c.Amount < 1 {
		checker.Fail("amount", "must be at least 1, not %d", c.Amount)
	}
	checker.Name("reason", c.Reason, maxReason)
	checker.Text("customerId", c.CustomerID, maxActorBytes)
	return checker.Err()
}

func (c *Refund) apply(t *txn) error {
	change, err := t.editSeen(c.ID)
	if err != nil {
		return err
	}
	seq, err := change.Refund(c.ID, c.Amount, c.CustomerID, t.Actor, c.Reason)
	if err != nil {
		return err
	}
	o := change.Order
	t.outcome.Refunded = &Refunded{ID: o.ChildID(seq), RefundID: o.RefundID(seq), Total: o.Child(seq).Refunded, Left: o.OwedFor(seq)}
	return nil
}

// Adjust records money that moved, or never will, without a call of Tiffin's.
type Adjust struct {
	ID         order.ChildID    `msg:"1"`
	Kind       order.Adjustment `msg:"2"`
	Amount     int64            `msg:"3,omitempty"` // 0: all that is open
	Reason     string           `msg:"4,omitempty"`
	CustomerID string           `msg:"5,omitempty"` // whose payment it is, in a group
}

// Adjusted is where an adjustment left an order.
type Adjusted struct {
	Amount    int64 `msg:"1"`
	Debt      int64 `msg:"2,omitempty"`
	RefundDue int64 `msg:"3,omitempty"`
}

func (c *Adjust) check() error {
	var checker refusal.Checker
	checker.Range("kind", int64(c.Kind), int64(order.SettleDebt), int64(order.ChargeBack))
	if c.Kind == order.ChargeBack {
		checker.Range("amount", c.Amount, -money.Max, money.Max)
	} else if c.Amount != 0 {
		checker.Range("amount", c.Amount, 1, money.Max)
	}
	checker.Text("reason", c.Reason, maxReason)
	checker.Text("customerId", c.CustomerID, maxActorBytes)
	return checker.Err()
}

func (c *Adjust) apply(t *txn) error {
	change, err := t.editSeen(c.ID)
	if err != nil {
		return err
	}
	amount, err := change.Adjust(c.Kind, c.Amount, c.CustomerID, t.Actor, c.Reason)
	if err != nil {
		return err
	}
	t.later(func() {
		standing := change.Order.Standing()
		t.outcome.Adjusted = &Adjusted{Amount: amount, Debt: standing.Debt, RefundDue: standing.RefundDue}
	})
	return nil
}
