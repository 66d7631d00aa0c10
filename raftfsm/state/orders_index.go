package state

import (
	"cmp"
	"fmt"

	"tiffin/raftfsm/order"
)

// An order enters the indexes whole or not at all: whatever could panic is read from it first.

// orderEntries is what the indexes have of a live order.
type orderEntries struct {
	deadline   Deadline
	hasCall    bool
	isWaiting  bool // for its scheduled start
	customerID string
	unpaid     unpaidOrder // zero unless it waits for its start, its customer or cash
}

// childEntries is what the indexes have of a live child.
type childEntries struct {
	id           order.ChildID
	restaurantID string
	ticket       int64
	needsCourier bool
	hasStarted   bool
	isPaid       bool
	isPending    bool
	booking      booking // zero unless the order is scheduled
}

// usualChildren is how many childEntries fit in a buffer on the stack.
const usualChildren = 4

// entriesOf reads an order's entries. It returns the children's separately, which lets their buffer stay on the stack.
func entriesOf(o *order.Order, buffer []childEntries) (orderEntries, []childEntries) {
	entries := orderEntries{
		deadline:   Deadline{caughtUp: o.CaughtUp, At: cmp.Or(o.NextAlarm(), never), ID: o.ID()},
		hasCall:    o.HasCall(),
		isWaiting:  o.WaitsToStart(),
		customerID: o.Quote.CustomerID,
		unpaid:     unpaidEntryOf(o),
	}
	hasStarted := !entries.isWaiting
	for seq := 1; seq <= len(o.Children); seq++ {
		child := o.Child(seq)
		if !child.State.Live() {
			continue
		}
		entry := childEntries{
			id:           o.ChildID(seq),
			restaurantID: o.Part(seq).RestaurantID,
			ticket:       child.Ticket,
			needsCourier: child.NeedsCourier() && !o.AddressErased, // a restore can bring back a live order that was erased since
			hasStarted:   hasStarted,
			isPaid:       hasStarted && child.Paid,
			isPending:    hasStarted && isPending(child),
		}
		if o.Quote.DeliverAt != 0 {
			entry.booking = booking{restaurantID: entry.restaurantID, deliverAt: o.Quote.DeliverAt, order: o.ID()}
		}
		buffer = append(buffer, entry)
	}
	return entries, buffer
}

// loadOne takes a stored live order into memory. One that is set aside, or cannot be indexed, is only held to be read.
func (s *orders) loadOne(id order.ID, o *order.Order) {
	if s.setAside[id] == nil {
		bug := Guard(func() {
			if o.ID() != id {
				panic(fmt.Sprintf("its record has the id %s", o.ID()))
			}
			s.index(o)
		})
		if bug == nil {
			return
		}
		s.unindexable.Set(id, bug)
	}
	s.live[id] = o
	s.liveIDs.Insert(id)
}

func (s *orders) index(o *order.Order) {
	var buffer [usualChildren]childEntries
	entries, children := entriesOf(o, buffer[:0])
	id := o.ID()
	s.live[id] = o
	s.liveIDs.Insert(id)
	s.deadlines.add(entries.deadline)
	if entries.isWaiting {
		s.scheduled.add(entries.customerID, 1)
	}
	if entries.unpaid.id != 0 {
		s.unpaid.Set(entries.unpaid)
	}
	if entries.hasCall {
		s.outbox.Insert(id)
		s.changes.Outbox = append(s.changes.Outbox, CallsOf(o)...)
	}
	for i := range children {
		child := &children[i]
		if child.needsCourier {
			s.waiting.Set(child.id)
			s.changes.Dispatch = true
		}
		s.kitchens.add(child)
	}
}

// unindex forgets a live order, except for its place in liveIDs, which most changes leave as it is.
func (s *orders) unindex(id order.ID) {
	o := s.live[id]
	if o == nil {
		return
	}
	delete(s.live, id)
	if s.IsSetAside(id) {
		s.unindexable.Delete(id)
		return
	}
	var buffer [usualChildren]childEntries
	entries, children := entriesOf(o, buffer[:0])
	s.deadlines.remove(entries.deadline)
	if entries.isWaiting {
		s.scheduled.add(entries.customerID, -1)
	}
	if entries.unpaid.id != 0 {
		s.unpaid.Delete(entries.unpaid)
	}
	if entries.hasCall {
		s.outbox.Delete(id)
	}
	for i := range children {
		child := &children[i]
		if child.needsCourier {
			s.waiting.Delete(child.id)
		}
		s.kitchens.remove(child)
	}
}
