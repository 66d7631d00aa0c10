package raftfsm

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Act is a person's action on a child, or on an order.
type Act struct {
	ID          order.ChildID `msg:"1"`
	Action      order.Action  `msg:"2"`
	Reason      string        `msg:"3,omitempty"`
	ReadyAt     logtime.Time  `msg:"4,omitempty"`
	Unavailable []int         `msg:"5"`

	// MinimumRefund keeps a cancel from costing more than its caller was shown, if the order has moved on since.
	MinimumRefund int64 `msg:"6,omitempty"`
}

// Acted is where an action left an order.
type Acted struct {
	ID      order.ChildID `msg:"1"` // Seq is 0 if several children moved
	State   order.State   `msg:"2"`
	Status  order.Status  `msg:"3"`
	Version int           `msg:"4"`
	Waived  int64         `msg:"5,omitempty"` // what the customer stopped owing for the children that moved
	Owed    int64         `msg:"6,omitempty"` // what they still owe for them
}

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
	if c.MinimumRefund != 0 && c.Action != order.Cancel {
		checker.Fail("minimumRefund", "unknown field")
	}
	checker.Range("minimumRefund", c.MinimumRefund, 0, money.Max)
	checker.Each("unavailableLines", len(c.Unavailable), order.MaxCartLines, func(int) {})
	return checker.Err()
}

func (c *Act) apply(t *txn) error {
	change := t.edit(c.ID.Order)
	if change == nil {
		return order.NotFound(c.ID)
	}
	moved, err := change.Act(c.ID, order.Step{Actor: t.Actor, Action: c.Action, Reason: c.Reason, ReadyAt: c.ReadyAt, Unavailable: c.Unavailable})
	if err != nil {
		return err
	}
	before, after := change.Before, change.Order
	if child := after.Child(moved[0]); c.Action == order.Revise && child.OfferedTo != "" && child.ReadyAt > before.Child(moved[0]).ReadyAt {
		t.closeOffer(t.editCourier(child.OfferedTo), order.EventOfferWithdrawn)
	}
	t.outcome.Acted = actedOn(change, moved)
	if waived := t.outcome.Acted.Waived; waived < c.MinimumRefund {
		return refusal.New(refusal.WrongState, "minimumRefund: cancelling %s now would refund only %d", c.ID, waived)
	}
	return nil
}

// TryCancel is what an actor's cancel would do at a time, and to which children. It changes nothing.
func (s *State) TryCancel(id order.ChildID, actor order.Actor, now logtime.Time) (acted *Acted, children []order.ChildID, err error) {
	o := s.Order(id.Order)
	if o == nil {
		return nil, nil, order.NotFound(id)
	}
	change := order.Edit(o, s.settingOf(o.RulesVersion, now))
	moved, err := change.Act(id, order.Step{Actor: actor, Action: order.Cancel})
	if err != nil {
		return nil, nil, err
	}
	for _, seq := range moved {
		children = append(children, o.ChildID(seq))
	}
	return actedOn(change, moved), children, nil
}

func actedOn(change *order.Change, moved []int) *Acted {
	before, after := change.Before, change.Order
	acted := &Acted{ID: order.ChildID{Order: after.ID()}, Status: after.Status(), Version: after.Version}
	if len(moved) == 1 {
		acted.ID.Seq, acted.State = moved[0], after.Child(moved[0]).State
	}
	for _, seq := range moved {
		acted.Waived += after.Child(seq).Refunded - before.Child(seq).Refunded
		acted.Owed += after.OwedFor(seq)
	}
	return acted
}
