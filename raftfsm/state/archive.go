package state

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Archived returns what remains of the orders that have been archived. It is zero until one has been.
func (s *shared) Archived() Archived { return s.meta.Archived }

// positionsOf returns the position of everything that an order has in the feed.
func positionsOf(o *order.Order) []uint64 { return slices.Concat(o.Events, o.Notified, o.Offers) }

// LastChange returns the time of an order's last event or posting.
func (v *View) LastChange(o *order.Order) logtime.Time {
	last := v.Event(slices.Max(positionsOf(o))).At
	if len(o.Entries) > 0 {
		last = max(last, v.Entry(o.Entries[len(o.Entries)-1]).At)
	}
	return last
}

// WhyKeep says why an order cannot be archived yet, or returns "" if it can.
func (v *View) WhyKeep(o *order.Order, feedDelivered uint64) string {
	switch {
	case o.SetAside || !o.Settled():
		return "unsettled"
	case o.HasBalanceDue():
		return "debtOrRefundDue"
	case slices.Max(positionsOf(o)) > feedDelivered:
		return "undeliveredEvents"
	case o.Quote.Party != nil && v.Group(o.Quote.Party.GroupID) != nil:
		return "openGroup"
	case v.meta.Revival.PaymentsPaused:
		return "paymentsPaused"
	case v.IsRecounting():
		return "notYetCounted"
	default:
		return ""
	}
}

// RemoveOrderIf removes an ended order with its events and postings, if at commit the order exists and
// mayRemove accepts it. done is then told which way it went.
func (t *Txn) RemoveOrderIf(id order.ID, mayRemove func(*order.Order) bool, done func(removed bool)) {
	t.OnCommit(func() {
		t.NoteWorkingOn(id)
		o := t.Order(id)
		if o == nil {
			return
		}
		removing := mayRemove(o)
		if removing {
			t.removeOrder(o)
		}
		done(removing)
	})
}

func (t *Txn) removeOrder(o *order.Order) {
	t.meta.Archived.LastID = max(t.meta.Archived.LastID, o.ID())
	for _, member := range o.Quote.Members() {
		t.noteFormerCustomer(member.CustomerID)
	}
	listedOn := append(listsOfPlaced(o), FlaggedOrders)
	for _, position := range positionsOf(o) {
		event := t.Event(position)
		if event.Kind == order.EventCourierAssigned {
			listedOn = append(listedOn, OrdersOf(courierActor(event.CourierID)))
		}
		t.feed.remove(position, event, o)
	}
	for _, list := range listedOn {
		t.lists.remove(list, o.ID())
	}
	for _, number := range o.Entries {
		t.accounts.remove(number)
	}
	t.store.Delete(store.EndedOrders, numberKey(o.ID()))
}
