package command

import (
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// ConfirmCall records the provider's final answer to a frozen call.
type ConfirmCall struct {
	OrderID order.ID         `msg:"1"`
	Result  order.CallResult `msg:"2"`
}

var _ = register[ConfirmCall](10)

func (*ConfirmCall) check() error { return nil }

func (c *ConfirmCall) needsVersion2() bool { return c.Result.Disputes != nil }

func (c *ConfirmCall) apply(t *txn) error {
	change, err := t.editVisible(order.ChildID{Order: c.OrderID})
	if err != nil {
		return err
	}
	change.Confirm(c.Result)
	t.supersedeUnpaid(change.Order)
	return nil
}

// RenewCallKey moves a frozen call on from an idempotency key under which the provider has stored a rejection.
type RenewCallKey struct {
	OrderID  order.ID `msg:"1"`
	SpentKey string   `msg:"2"`
}

var _ = register[RenewCallKey](43)

func (*RenewCallKey) check() error { return nil }

func (c *RenewCallKey) apply(t *txn) error {
	change, err := t.editVisible(order.ChildID{Order: c.OrderID})
	if err != nil {
		return err
	}
	change.RenewKey(c.SpentKey)
	return nil
}

// HearNotice has an order's payment looked up, because the provider or the customer's app says that it has changed.
type HearNotice struct {
	ID     order.ChildID `msg:"1"`
	Notice order.Notice  `msg:"2"`
}

var _ = register[HearNotice](18)

func (c *HearNotice) check() error {
	var checker refusal.Checker
	checker.Text("id", c.Notice.IntentID, maxProviderID)
	checker.Text("metadata", c.Notice.AuthoriseKey, maxProviderID)
	return checker.Err()
}

func (c *HearNotice) apply(t *txn) error {
	if t.Actor.Role == order.System && t.IsSetAside(c.ID.Order) {
		return nil // the provider need not repeat it, since the order is looked up when it is resumed
	}
	change, err := t.editVisible(c.ID)
	if err != nil {
		return err
	}
	change.HandleNotice(c.Notice, t.Actor)
	return nil
}

// Refund is support giving back part of a child's price.
type Refund struct {
	ID         order.ChildID `msg:"1"`
	Amount     int64         `msg:"2"`
	Reason     string        `msg:"3"`
	CustomerID string        `msg:"4,omitempty"` // whose food it is for, in a group

	ChargeRestaurant bool `msg:"5,omitempty"`
}

var _ = register[Refund](16)

// Refunded is where a refund left its child.
type Refunded struct {
	ID       order.ChildID `msg:"1"`
	RefundID string        `msg:"2"`
	Total    int64         `msg:"3"` // of the child's refunds
	Left     int64         `msg:"4"`

	CostToRestaurant int64 `msg:"5,omitempty"`
}

func (c *Refund) check() error {
	var checker refusal.Checker
	if c.Amount < 1 {
		checker.Fail("amount", "must be at least %d, not %d", refusal.Amount(1), refusal.Amount(c.Amount))
	}
	checker.Name("reason", c.Reason, maxReason)
	checker.Text("customerId", c.CustomerID, MaxActorBytes)
	return checker.Err()
}

func (c *Refund) needsVersion2() bool { return c.ChargeRestaurant }

func (c *Refund) apply(t *txn) error {
	change, err := t.editVisible(c.ID)
	if err != nil {
		return err
	}
	seq, err := change.Refund(c.ID, c.Amount, c.CustomerID, t.Actor, c.Reason)
	if err != nil {
		return err
	}
	o := change.Order
	t.outcome.Refunded = &Refunded{
		ID:       o.ChildID(seq),
		RefundID: o.RefundID(seq),
		Total:    o.Child(seq).Refunded,
		Left:     o.OwedFor(seq),
	}
	if c.ChargeRestaurant {
		t.outcome.Refunded.CostToRestaurant = change.ChargeRefund(seq, c.Amount, t.Entry)
	}
	return nil
}

// Adjust records money that has moved without a call of Tiffin's, or that never will move.
type Adjust struct {
	ID         order.ChildID    `msg:"1"`
	Kind       order.Adjustment `msg:"2"`
	Amount     int64            `msg:"3,omitempty"` // 0 means all that is open
	Reason     string           `msg:"4,omitempty"`
	CustomerID string           `msg:"5,omitempty"` // whose payment it is, in a group
}

var _ = register[Adjust](17)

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
		checker.AmountRange("amount", c.Amount, -money.Max, money.Max)
	} else if c.Amount != 0 {
		checker.AmountRange("amount", c.Amount, 1, money.Max)
	}
	checker.Text("reason", c.Reason, maxReason)
	checker.Text("customerId", c.CustomerID, MaxActorBytes)
	return checker.Err()
}

func (c *Adjust) apply(t *txn) error {
	change, err := t.editVisible(c.ID)
	if err != nil {
		return err
	}
	amount, err := change.Adjust(c.Kind, c.Amount, c.CustomerID, t.Actor, c.Reason)
	if err != nil {
		return err
	}
	// The order's standing is known only once its change has been finished.
	t.OnCommit(func() {
		standing := change.Order.Standing()
		t.outcome.Adjusted = &Adjusted{Amount: amount, Debt: standing.Debt, RefundDue: standing.RefundDue}
	})
	return nil
}

// ForgetCard takes a card out of the actor's wallet, after which no new order can use it.
type ForgetCard struct {
	MethodID string `msg:"1"`
}

var _ = register[ForgetCard](20)

func (c *ForgetCard) check() error {
	var checker refusal.Checker
	checker.Name("paymentMethodId", c.MethodID, maxProviderID)
	return checker.Err()
}

func (c *ForgetCard) apply(t *txn) error {
	if _, found := t.SavedCard(t.Actor.ID, c.MethodID); !found {
		return refusal.New(refusal.NotFound, "paymentMethodId: you have no saved card %q", c.MethodID)
	}
	t.DeleteCard(t.Actor.ID, c.MethodID)
	return nil
}
