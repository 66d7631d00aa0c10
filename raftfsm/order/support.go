package order

import (
	"slices"
	"strings"

	"tiffin/raftfsm/refusal"
)

// maxNotes bounds an order's record, which is written whole at every change.
const maxNotes = 200

// AddNote keeps what a member of staff has to say about a child or, with Seq 0, the order.
func (c *Change) AddNote(id ChildID, by Actor, text string) error {
	if len(c.Order.Visible(by, id)) == 0 {
		return NotFound(id)
	}
	if len(c.Order.Notes) >= maxNotes {
		return refusal.New(refusal.TooLarge, "id: order %s has the limit of %d notes", id.Order, maxNotes)
	}
	c.record(Event{Kind: EventNoteAdded, Actor: by}, id.Seq)
	c.note(text)
	return nil
}

// Flagged tells whether any child has the given flag or, if that is empty, any flag at all.
func (o *Order) Flagged(flag string) bool {
	if o.SetAside && (flag == "" || flag == FlagSetAside) {
		return true // even if its record has lost its children
	}
	return slices.ContainsFunc(o.Children, func(child Child) bool {
		return slices.Contains(child.Flags, flag) || flag == "" && len(child.Flags) > 0
	})
}

// ClearFlag takes a flag or, with none named, every flag off the children that id stands for.
func (c *Change) ClearFlag(id ChildID, flag string, by Actor, reason string) error {
	c.Expire()
	seqs := c.Order.Visible(by, id)
	versionBefore := c.Order.Version
	if len(seqs) == 0 {
		return NotFound(id)
	}
	for _, seq := range seqs {
		child := c.Order.Child(seq)
		if err := c.checkMayGoOn(seq); err != nil && (flag == "" || flag == flagRestored) {
			return err
		}
		for _, held := range child.Flags {
			if flag == "" || flag == held {
				child.Flags = slices.DeleteFunc(slices.Clone(child.Flags), func(other string) bool { return other == held })
				c.record(Event{Kind: EventFlagCleared, Actor: by, Code: held}, seq)
				c.note(reason)
				if held == flagRestored {
					c.endGrace(seq)
				}
			}
		}
	}
	if c.Order.Version == versionBefore {
		return refusal.New(refusal.WrongState, "flag: %s has no %s", id, strings.TrimSpace("flag "+flag))
	}
	return nil
}

// Forcing is a state that support puts a child in, and whose fault that is if it ends the child badly.
type Forcing struct {
	To    State  `msg:"1"`
	Fault string `msg:"2,omitempty"`
}

// forcings lists the states that support can force. Each takes an ordinary step in the name of whoever should have
// taken it, so the lifecycle and the table of endings apply as usual. None can do without a payment, or revive an ended child.
// The first row for a state is its default.
var forcings = []struct {
	Forcing
	step Step
}{
	{Forcing{Accepted, ""}, Step{Action: Accept, as: Restaurant}},
	{Forcing{Rejected, ""}, Step{Action: Reject, as: Restaurant}},
	{Forcing{Cooking, ""}, Step{Action: Cook, as: Restaurant}},
	{Forcing{Ready, ""}, Step{Action: MarkReady, as: Restaurant}},
	{Forcing{Collected, ""}, Step{Action: Collect, as: Courier}},
	{Forcing{Delivered, ""}, Step{Action: Deliver, as: Courier}},
	{Forcing{Cancelled, "platform"}, Step{Action: Cancel, as: Support}},
	{Forcing{Cancelled, "restaurant"}, Step{Action: Cancel, as: Restaurant}},
	{Forcing{Cancelled, "customer"}, Step{Action: Cancel, as: Customer}},
	{Forcing{FailedDelivery, "courier"}, Step{Action: giveUpOnCourier, as: Support}},
	{Forcing{FailedDelivery, "customer"}, Step{Action: Undeliverable, as: Courier}},
}

// carried is the states that a child reaches only with a courier.
var carried = of(Collected, Delivered, FailedDelivery)

// ParseForcing reads a state's name and a fault, which may be empty, in any letter case.
func ParseForcing(state, fault string) (Forcing, error) {
	var states, faults []string
	for _, row := range forcings {
		states = append(states, row.To.String())
		if !strings.EqualFold(state, row.To.String()) {
			continue
		}
		if fault == "" || strings.EqualFold(fault, row.Fault) {
			return row.Forcing, nil
		}
		faults = append(faults, row.Fault)
	}
	switch len(faults) {
	case 0:
		return Forcing{}, refusal.New(refusal.InvalidRequest,
			"state: must be one of %s, not %.40q", strings.Join(slices.Compact(states), ", "), state)
	case 1:
		return Forcing{}, refusal.New(refusal.InvalidRequest, "fault: goes only with CANCELLED and FAILED_DELIVERY")
	default:
		return Forcing{}, refusal.New(refusal.InvalidRequest,
			"fault: must be one of %s, not %.40q", strings.Join(faults, ", "), fault)
	}
}

// Force puts a child in a state, passing through the earlier states that it has missed. It returns the children that moved.
// courierID names who carried a child from before a restore, and may be empty.
func (c *Change) Force(id ChildID, forcing Forcing, courierID string, by Actor, reason string) ([]int, error) {
	c.Expire()
	seq, err := c.onlyChild(id, by)
	if err != nil {
		return nil, err
	}
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	impossible := refusal.New(refusal.WrongState, "state: %s is %s, and cannot be made %s", id, child.State, forcing.To)
	if err := c.checkForcedCourier(seq, forcing, courierID); err != nil {
		return nil, err
	}
	c.record(Event{Kind: EventForced, Actor: by, Forcing: &forcing}, seq)
	c.note(reason)
	if c.predatesRestore() {
		if err := c.forceUpToKitchen(seq, forcing, courierID, by); err != nil {
			return nil, err
		}
	}
	if of(Cooking, Ready).has(forcing.To) {
		c.move(seq, Step{Actor: by, Action: Accept, as: Restaurant})
	}
	for carried.has(forcing.To) && forcing.To != Collected && child.InKitchen() {
		c.move(seq, Step{Actor: by, Action: Collect, as: Courier})
	}
	for _, row := range forcings {
		if step := row.step; row.Forcing == forcing && findTransition(step.Action, step.as, child.State) != nil {
			step.Actor = by
			moved, err := c.Act(id, step)
			c.unflagIfEnded(seq, by)
			return moved, err
		}
	}
	return nil, impossible
}
