package command

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// This file keeps couriers in step with the orders that a transaction has changed. It runs after every command.

// setJobs replaces a courier's jobs. They are then not waiting anywhere, nor expected to be free.
func setJobs(courier *state.Courier, jobs []order.ChildID) {
	courier.Jobs = jobs
	courier.WaitAt = ""
	courier.Next = state.NextFree{}
}

// withoutJob removes a job from a list, in place.
func withoutJob(jobs []order.ChildID, id order.ChildID) []order.ChildID {
	return slices.DeleteFunc(jobs, func(job order.ChildID) bool { return job == id })
}

func (t *txn) wakeCourier(id string) {
	t.Wake(state.Topic{Party: order.Actor{Role: order.Courier, ID: id}})
}

// updateCouriers ends the offers and jobs of children that have ended or been given back, and flags couriers.
func (t *txn) updateCouriers() {
	// Withdrawing an offer may stage further orders. The loop does not see those, but nothing ends in them.
	for _, change := range t.StagedOrders() {
		for id, child := range change.Order.All {
			t.NoteWorkingOn(id.Order)
			if child.OfferedTo != "" && !child.State.Live() {
				t.closeOffer(t.EditCourier(child.OfferedTo), order.EventOfferWithdrawn)
			}
			if change.Before != nil {
				t.updateJob(change, id)
			}
		}
		for _, flagged := range change.CourierFlags {
			courier := t.EditCourier(flagged.CourierID)
			if !slices.Contains(courier.Flags, flagged.Flag) {
				courier.Flags = append(courier.Flags, flagged.Flag)
			}
		}
	}
}

// updateJob follows a child that has left its kitchen, or has ceased to be its courier's job.
func (t *txn) updateJob(change *order.Change, id order.ChildID) {
	before := change.Before.Child(id.Seq)
	after := change.Order.Child(id.Seq)
	if before.Holder() == "" {
		return
	}
	jobEnded := before.Holder() != after.Holder()
	if !jobEnded && before.InKitchen() == after.InKitchen() {
		return
	}
	courier := t.EditCourier(before.Holder())
	t.withdrawAnyOffer(courier) // it was to add to a trip that has left or changed
	if jobEnded {
		courier.Jobs = withoutJob(courier.Jobs, id)
	}
	if after.State == order.Delivered {
		courier.Next = state.NextFree{
			At:       t.Now().Plus(t.Rules().HandoverSeconds / 2),
			Location: change.Order.Quote.Address.Location,
		}
	}
}

// updateBundles tells each child of a trip how the others stand, since its courier waits for the last of them.
func (t *txn) updateBundles() {
	for _, change := range t.StagedOrders() {
		if change.Before == nil {
			continue
		}
		for id, after := range change.Order.All {
			t.NoteWorkingOn(id.Order)
			before := change.Before.Child(id.Seq)
			if before.State != after.State || before.ReadyAt != after.ReadyAt || before.CourierID != after.CourierID {
				t.updateBundle(before.Holder())
				t.updateBundle(after.Holder())
			}
		}
	}
}

// updateBundle tells each of a courier's children when the others will be ready.
func (t *txn) updateBundle(courierID string) {
	courier := cmp.Or(t.StagedCourier(courierID), t.Courier(courierID))
	if courier == nil {
		return
	}
	for _, id := range courier.Jobs {
		var others order.Bundle
		for _, otherID := range courier.Jobs {
			other := t.latestChild(otherID)
			if otherID != id && other.InKitchen() {
				others.ReadyAt = max(others.ReadyAt, other.ReadyAt)
				others.Cooking = others.Cooking || other.State != order.Ready
			}
		}
		child := t.latestChild(id)
		if child.InKitchen() && child.Bundle != others {
			t.EditOrder(id.Order).AwaitBundle(id.Seq, others)
		}
	}
}

// latestChild returns a child as it is staged or, if it is not, as the state has it. It stages nothing.
func (t *txn) latestChild(id order.ChildID) *order.Child {
	t.NoteWorkingOn(id.Order)
	if change := t.StagedOrder(id.Order); change != nil {
		return change.Order.Child(id.Seq)
	}
	return t.Order(id.Order).Child(id.Seq)
}
