package raftfsm

import (
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// AddNote is staff writing on an order, or on a child.
type AddNote struct {
	ID   order.ChildID `msg:"1"`
	Text string        `msg:"2"`
}

func (c *AddNote) check() error {
	var checker refusal.Checker
	checker.Name("text", c.Text, maxReason)
	return checker.Err()
}

func (c *AddNote) apply(t *txn) error {
	return t.intervene(c.ID, func(change *order.Change) error { return change.AddNote(c.ID, t.Actor, c.Text) })
}

// ClearFlag is staff saying that a flag, or with none named every flag, has been seen to.
type ClearFlag struct {
	ID     order.ChildID `msg:"1"`
	Flag   string        `msg:"2,omitempty"`
	Reason string        `msg:"3,omitempty"`
}

func (c *ClearFlag) check() error {
	var checker refusal.Checker
	CheckFlag(&checker, c.Flag)
	checker.Text("reason", c.Reason, maxReason)
	return checker.Err()
}

// CheckFlag lets "" pass.
func CheckFlag(checker *refusal.Checker, flag string) {
	if flag != "" && !slices.Contains(order.Flags, flag) {
		checker.Fail("flag", "must be one of %s, not %.40q", strings.Join(order.Flags, ", "), flag)
	}
}

func (c *ClearFlag) apply(t *txn) error {
	return t.intervene(c.ID, func(change *order.Change) error { return change.ClearFlag(c.ID, c.Flag, t.Actor, c.Reason) })
}

func (t *txn) intervene(id order.ChildID, do func(*order.Change) error) error {
	change := t.edit(id.Order)
	if change == nil {
		return order.NotFound(id)
	}
	if err := do(change); err != nil {
		return err
	}
	t.outcome.Acted = &Acted{ID: id, Status: change.Order.Status(), Version: change.Order.Version}
	if id.Seq != 0 {
		t.outcome.Acted.State = change.Order.Child(id.Seq).State
	}
	return nil
}

// Force is staff taking a step that somebody else should have.
type Force struct {
	ID      order.ChildID `msg:"1"`
	Forcing order.Forcing `msg:"2"`
	Reason  string        `msg:"3"`
}

func (c *Force) check() error {
	var checker refusal.Checker
	checker.Name("reason", c.Reason, maxReason)
	return checker.Err()
}

func (c *Force) apply(t *txn) error {
	change := t.edit(c.ID.Order)
	if change == nil {
		return order.NotFound(c.ID)
	}
	moved, err := change.Force(c.ID, c.Forcing, t.Actor, c.Reason)
	if err == nil {
		t.outcome.Acted = actedOn(change, moved)
	}
	return err
}
