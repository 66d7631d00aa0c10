package raftfsm

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/order"
)

// freeCouriers ends the offers and jobs of children that have ended or been given
// back, whichever command did that.
func (t *txn) freeCouriers() {
	// Withdrawing an offer may stage further orders, but ends nothing in them.
	for _, change := range t.orders.inOrder {
		for id, child := range change.Order.All {
			if child.OfferedTo != "" && !child.State.Live() {
				t.closeOffer(t.editCourier(child.OfferedTo), order.EventOfferWithdrawn)
			}
			if change.Before != nil {
				t.followJob(change, id)
			}
		}
		for _, mark := range change.CourierFlags {
			if courier := t.editCourier(mark.CourierID); !slices.Contains(courier.Flags, mark.Flag) {
				courier.Flags = append(courier.Flags, mark.Flag)
			}
		}
	}
}

func (t *txn) followJob(change *order.Change, id order.ChildID) {
	was, is := change.Before.Child(id.Seq), change.Order.Child(id.Seq)
	lost := was.Holder() != is.Holder()
	if was.Holder() == "" || !lost && was.InKitchen() == is.InKitchen() {
		return
	}
	courier := t.editCourier(was.Holder())
	if courier.Offer != nil { // it was to add to a trip that has now left, or changed
		t.closeOffer(courier, order.EventOfferWithdrawn)
	}
	if lost {
		courier.Jobs = slices.DeleteFunc(courier.Jobs, func(job order.ChildID) bool { return job == id })
	}
	if is.State == order.Delivered {
		courier.Next = Whereabouts{At: t.now.Plus(t.Rules().HandoverSeconds / 2), Location: change.Order.Quote.Address.Location}
	}
}

// followBundles tells each child of a trip how the others stand, since its courier waits for the last.
func (t *txn) followBundles() {
	for _, change := range t.orders.inOrder {
		if change.Before == nil {
			continue
		}
		for id, is := range change.Order.All {
			if was := change.Before.Child(id.Seq); was.State != is.State || was.ReadyAt != is.ReadyAt || was.CourierID != is.CourierID {
				t.followBundle(was.Holder())
				t.followBundle(is.Holder())
			}
		}
	}
}

func (t *txn) followBundle(courierID string) {
	courier := cmp.Or(t.fleet.byKey[courierID], t.Courier(courierID))
	if courier == nil {
		return
	}
	latest := func(id order.ChildID) *order.Child {
		if change := t.orders.byKey[id.Order]; change != nil {
			return change.Order.Child(id.Seq)
		}
		return t.Order(id.Order).Child(id.Seq)
	}
	for _, id := range courier.Jobs {
		var rest order.Bundle
		for _, other := range courier.Jobs {
			if child := latest(other); other != id && child.InKitchen() {
				rest = order.Bundle{ReadyAt: max(rest.ReadyAt, child.ReadyAt), Cooking: rest.Cooking || child.State != order.Ready}
			}
		}
		if child := latest(id); child.InKitchen() && child.Bundle != rest {
			t.edit(id.Order).AwaitBundle(id.Seq, rest)
		}
	}
}
