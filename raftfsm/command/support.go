package command

import (
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// AddNote is staff writing on an order, or on a child.
type AddNote struct {
	ID   order.ChildID `msg:"1"`
	Text string        `msg:"2"`
}

var _ = register[AddNote](30)

func (c *AddNote) check() error {
	var checker refusal.Checker
	checker.Name("text", c.Text, maxReason)
	return checker.Err()
}

func (c *AddNote) apply(t *txn) error {
	change, err := t.editNamed(c.ID)
	if err != nil {
		return err
	}
	if err := change.AddNote(c.ID, t.Actor, c.Text); err != nil {
		return err
	}
	t.outcome.Acted = unmoved(change.Order, c.ID)
	return nil
}

// unmoved is the outcome of a command that moves no child: how the order, or the child that id names, stands.
func unmoved(o *order.Order, id order.ChildID) *state.Acted {
	acted := &state.Acted{ID: id, Status: o.Status(), Version: o.Version}
	if id.Seq != 0 {
		acted.State = o.Child(id.Seq).State
	}
	return acted
}

// ClearFlag is staff saying that a flag has been seen to. If none is named, every flag has.
type ClearFlag struct {
	ID     order.ChildID `msg:"1"`
	Flag   string        `msg:"2,omitempty"`
	Reason string        `msg:"3,omitempty"`
}

var _ = register[ClearFlag](31)

func (c *ClearFlag) check() error {
	var checker refusal.Checker
	CheckFlag(&checker, c.Flag)
	checker.Text("reason", c.Reason, maxReason)
	return checker.Err()
}

// CheckFlag fails a name that is neither empty nor one of the flags.
func CheckFlag(checker *refusal.Checker, flag string) {
	if flag != "" && !slices.Contains(order.Flags, flag) {
		checker.Fail("flag", "must be one of %s, not %.40q", strings.Join(order.Flags, ", "), flag)
	}
}

func (c *ClearFlag) apply(t *txn) error {
	if t.SetAsideInLog(c.ID.Order) && (c.Flag == "" || c.Flag == order.FlagSetAside) {
		return t.resume(c.ID.Order, c.Reason)
	}
	change, err := t.editNamed(c.ID)
	if err != nil {
		return err
	}
	if err := change.ClearFlag(c.ID, c.Flag, t.Actor, c.Reason); err != nil {
		return err
	}
	t.outcome.Acted = unmoved(change.Order, c.ID)
	return nil
}

// Force is staff taking a step that somebody else should have taken.
type Force struct {
	ID      order.ChildID `msg:"1"`
	Forcing order.Forcing `msg:"2"`
	Reason  string        `msg:"3"`

	CourierID string `msg:"4,omitempty"` // who carried a child from before a restore
}

var _ = register[Force](32)

func (c *Force) check() error {
	var checker refusal.Checker
	checker.Name("reason", c.Reason, maxReason)
	checker.Text("courierId", c.CourierID, 100)
	if c.CourierID != "" && c.Forcing.To != order.Delivered && c.Forcing.To != order.FailedDelivery {
		checker.Fail("courierId", "goes only with DELIVERED and FAILED_DELIVERY")
	}
	return checker.Err()
}

func (c *Force) needsVersion2() bool { return c.CourierID != "" }

func (c *Force) apply(t *txn) error {
	change, err := t.editNamed(c.ID)
	if err != nil {
		return err
	}
	if c.CourierID != "" && t.Courier(c.CourierID) == nil {
		return refusal.New(refusal.NotFound, "courierId: there is no courier %q", c.CourierID)
	}
	moved, err := change.Force(c.ID, c.Forcing, c.CourierID, t.Actor, c.Reason)
	if err != nil {
		return err
	}
	change.IssueCode(moved[0], t.Survey.HandoverCode)
	t.outcome.Acted = state.ActedOn(change, moved)
	return nil
}

// Reassign is support taking a child from its courier, and giving it to another or back to the planner.
type Reassign struct {
	ID        order.ChildID `msg:"1"`
	CourierID string        `msg:"2,omitempty"`
	Reason    string        `msg:"3,omitempty"`
}

var _ = register[Reassign](29)

func (c *Reassign) check() error {
	var checker refusal.Checker
	checker.Text("courierId", c.CourierID, 100)
	checker.Text("reason", c.Reason, maxReason)
	return checker.Err()
}

func (c *Reassign) apply(t *txn) error {
	change, err := t.editNamed(c.ID)
	if err != nil {
		return err
	}
	seq, err := change.TakeBack(c.ID, t.Actor, c.Reason, c.CourierID)
	if err != nil {
		return err
	}
	o := change.Order
	if offeredTo := o.Child(seq).OfferedTo; offeredTo != "" {
		t.closeOffer(t.EditCourier(offeredTo), order.EventOfferWithdrawn)
	}
	if c.CourierID != "" {
		if err := t.assignByHand(c.CourierID, change, seq); err != nil {
			return err
		}
	}
	t.outcome.Acted = unmoved(o, o.ChildID(seq))
	return nil
}

// assignByHand gives a child to a courier without an offer, as the last delivery of their trip.
func (t *txn) assignByHand(courierID string, change *order.Change, seq int) error {
	courier := t.EditCourier(courierID)
	if courier == nil {
		return refusal.New(refusal.NotFound, "courierId: there is no courier %q", courierID)
	}
	if courier.Access.Retired {
		return refusal.New(refusal.WrongState, "courierId: %s has been retired", courier.ID)
	}
	if courier.Access.Suspended {
		return refusal.New(refusal.WrongState, "courierId: %s is suspended", courierID)
	}
	id := change.Order.ChildID(seq)
	jobs := withoutJob(slices.Clone(courier.Jobs), id)
	jobs = append(jobs, id)
	if !t.canBundle(courier, jobs) {
		return refusal.New(refusal.WrongState, "courierId: %s has a job that %s cannot travel with: "+
			"it has left, is from another restaurant, must be kept apart, or fills their bag", courierID, id)
	}
	t.withdrawAnyOffer(courier)
	travelSeconds := t.Survey.CourierSeconds
	choice := order.Choice{At: t.Now(), Reason: order.ByHand, TravelSeconds: travelSeconds}
	change.Assign(seq, courierID, t.Actor, t.Now().Plus(travelSeconds), choice)
	setJobs(courier, jobs)
	return nil
}
