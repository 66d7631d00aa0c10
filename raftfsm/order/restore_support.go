package order

import (
	"slices"

	"tiffin/raftfsm/refusal"
)

// This file has how support settles a restored child: by saying what became of it, or by letting it go on.

// forceUpToKitchen takes a restored child through the steps that come before a forcing's own, which the lost history
// may have had. It names the courier if support has.
func (c *Change) forceUpToKitchen(seq int, forcing Forcing, courierID string, by Actor) error {
	child := c.Order.Child(seq)
	if child.State == Created && forcing.To != Cancelled {
		if !c.isCovered() {
			return refusal.New(refusal.WrongState,
				"state: the payment for %s is not confirmed; after a restore, that waits for tiffin reconcile --adopt", c.Order.ChildID(seq))
		}
		c.move(seq, Step{Action: pay})
	}
	if carried.has(forcing.To) {
		c.move(seq, Step{Actor: by, Action: Accept, as: Restaurant})
	}
	if courierID == "" || courierID == child.CourierID || !child.State.Live() {
		return nil
	}
	if child.CourierID != "" {
		c.record(Event{Kind: EventCourierReleased, Actor: by}, seq)
	}
	child.CourierID = courierID
	child.Choice = &Choice{At: c.Now, Reason: ByHand}
	c.record(Event{Kind: EventCourierAssigned, Actor: by}, seq)
	return nil
}

// checkForcedCourier refuses a forcing that needs a courier and has none, or that names one and may not.
func (c *Change) checkForcedCourier(seq int, forcing Forcing, courierID string) error {
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	lacksCourier := carried.has(forcing.To) && child.CourierID == "" && courierID == ""
	switch {
	case courierID != "" && !c.predatesRestore():
		return refusal.New(refusal.WrongState, "courierId: %s is not from before a restore; reassign it instead", id)
	case !lacksCourier || !child.State.Live():
		return nil
	case c.predatesRestore() && forcing.To == Delivered && c.Order.IsCash():
		return refusal.New(refusal.WrongState, "courierId: %s is paid in cash, so name the courier who took the money", id)
	case c.predatesRestore() && forcing.To == Delivered:
		return nil
	case c.predatesRestore() && forcing.To == FailedDelivery:
		return refusal.New(refusal.WrongState, "courierId: %s has no courier; name the one who took it", id)
	case c.predatesRestore() || child.InKitchen():
		return refusal.New(refusal.WrongState, "state: %s has no courier to be paid for it; reassign it to the one who took it", id)
	default:
		return nil
	}
}

// unflagIfEnded takes a restored child off support's list, once support has said how it ended, or a courier
// has delivered it. After a loss of only seconds, the list thus empties nearly by itself.
func (c *Change) unflagIfEnded(seq int, by Actor) {
	if child := c.Order.Child(seq); !c.InVersion1 && child.isRestored() && !child.State.Live() {
		child.Flags = slices.DeleteFunc(slices.Clone(child.Flags), func(flag string) bool { return flag == flagRestored })
		c.record(Event{Kind: EventFlagCleared, Actor: by, Code: flagRestored}, seq)
	}
}

// checkMayGoOn refuses to take the flag off a restored child that could not go on without it.
func (c *Change) checkMayGoOn(seq int) error {
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	switch {
	case !c.isInDoubt(child) || !child.State.Live():
		return nil
	case c.Order.EndedInLostHistory:
		return refusal.New(refusal.WrongState,
			"flag: an erasure shows that %s had ended before the restore; force it to DELIVERED or CANCELLED", id)
	case child.State == Created && c.PaymentsPaused:
		return refusal.New(refusal.WrongState, "flag: %s cannot go to its kitchen before tiffin reconcile --adopt has run", id)
	default:
		return nil
	}
}

// endGrace gives a restored child that support has let go on the usual deadline of its state, counted from now.
func (c *Change) endGrace(seq int) {
	child := c.Order.Child(seq)
	alarms := &child.Alarms
	switch {
	case c.InVersion1 || c.Order.WaitsToStart():
	case child.InKitchen():
		from := max(c.Now, alarms.KitchenLate, alarms.CourierLate)
		alarms.Deadline = min(alarms.Deadline, from.Plus(c.Rules.PickupTimeoutSeconds))
	default:
		c.setAlarms(seq)
	}
}
