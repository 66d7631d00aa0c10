package command

import (
	"errors"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// editNamed is EditOrder for an order that a caller has named. It refuses one that does not exist or is set aside.
func (t *txn) editNamed(id order.ChildID) (*order.Change, error) {
	if t.IsSetAside(id.Order) {
		return nil, t.RefuseSetAside(id, t.Actor)
	}
	change := t.EditOrder(id.Order)
	if change == nil {
		return nil, order.NotFound(id)
	}
	return change, nil
}

// editVisible is editNamed that also refuses an order that the actor may not see.
func (t *txn) editVisible(id order.ChildID) (*order.Change, error) {
	change, err := t.editNamed(id)
	if err != nil {
		return nil, err
	}
	if len(change.Order.Visible(t.Actor, id)) == 0 {
		return nil, order.NotFound(id)
	}
	return change, nil
}

// Act is a person's action on a child, or on an order: accepting, collecting, cancelling and so on.
type Act struct {
	ID          order.ChildID `msg:"1"`
	Action      order.Action  `msg:"2"`
	Reason      string        `msg:"3,omitempty"`
	ReadyAt     logtime.Time  `msg:"4,omitempty"`
	Unavailable []int         `msg:"5"`

	// MinimumRefund keeps a cancel from costing more than its caller was shown, if the order has moved on since.
	MinimumRefund int64 `msg:"6,omitempty"`

	Cause order.Cause `msg:"7,omitempty"`
	Code  string      `msg:"8,omitempty"` // the hand-over code

	Available []order.Available `msg:"9,omitempty"`
}

var _ = register[Act](9)

func (c *Act) needsVersion2() bool { return c.Cause != 0 || c.Code != "" || len(c.Available) > 0 }

func (c *Act) check() error {
	var checker refusal.Checker
	checker.Range("action", int64(c.Action), int64(order.Accept), int64(order.Revise))
	checker.Text("reason", c.Reason, maxReason)
	if c.Reason != "" && !c.Action.TakesReason() {
		checker.Fail("reason", "unknown field")
	}
	if c.ReadyAt == 0 && c.Action == order.Revise {
		checker.Fail("readyAt", "is required")
	} else if c.ReadyAt != 0 && c.Action != order.Accept && c.Action != order.Revise {
		checker.Fail("readyAt", "unknown field")
	}
	if len(c.Unavailable) > 0 && c.Action != order.Accept {
		checker.Fail("unavailableLines", "unknown field")
	}
	if len(c.Available) > 0 && c.Action != order.Accept {
		checker.Fail("availableQuantities", "unknown field")
	}
	if c.MinimumRefund != 0 && c.Action != order.Cancel {
		checker.Fail("minimumRefund", "unknown field")
	}
	checker.AmountRange("minimumRefund", c.MinimumRefund, 0, money.Max)
	checker.Each("unavailableLines", len(c.Unavailable), order.MaxCartLines, func(int) {})
	c.checkDoor(&checker)
	return checker.Err()
}

func (c *Act) checkDoor(checker *refusal.Checker) {
	if c.Cause != 0 && c.Action != order.Undeliverable {
		checker.Fail("cause", "unknown field")
	}
	checker.Range("cause", int64(c.Cause), 0, int64(order.Accident))
	if c.Code == "" {
		return
	}
	if c.Action != order.Deliver {
		checker.Fail("code", "unknown field")
	}
	if len(c.Code) != order.CodeDigits || strings.Trim(c.Code, "0123456789") != "" {
		checker.Fail("code", "must be %d digits", order.CodeDigits)
	}
}

func (c *Act) apply(t *txn) error {
	change, err := t.editNamed(c.ID)
	if err != nil {
		return err
	}
	moved, err := change.Act(c.ID, order.Step{
		Actor:       t.Actor,
		Action:      c.Action,
		Reason:      c.Reason,
		ReadyAt:     c.ReadyAt,
		Unavailable: c.Unavailable,
		Available:   c.Available,
		MenuOf:      t.Menu,
		Cause:       c.Cause,
		Code:        c.Code,
		Whereabouts: t.Survey.Whereabouts,
	})
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.WrongCode {
		t.countedRefusal = err
		return nil
	}
	if err != nil {
		return err
	}
	change.IssueCode(moved[0], t.Survey.HandoverCode)
	// An open offer was planned for the earlier time, so it is withdrawn if the food will be later.
	child := change.Order.Child(moved[0])
	if c.Action == order.Revise && child.OfferedTo != "" && child.ReadyAt > change.Before.Child(moved[0]).ReadyAt {
		t.closeOffer(t.EditCourier(child.OfferedTo), order.EventOfferWithdrawn)
	}
	acted := state.ActedOn(change, moved)
	if acted.Waived < c.MinimumRefund {
		return refusal.New(refusal.WrongState, "minimumRefund: cancelling %s now would refund only %d", c.ID, refusal.Amount(acted.Waived))
	}
	t.outcome.Acted = acted
	return nil
}
