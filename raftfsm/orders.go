package raftfsm

import (
	"iter"
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Order returns an order, live or ended, or nil.
func (s *State) Order(id order.ID) *order.Order {
	if o := s.live[id]; o != nil {
		return o
	}
	return store.Get[order.Order](s.store, store.EndedOrders, numberKey(id))
}

// LiveOrder returns an order that is not settled, or nil. It never reads the disk.
func (s *State) LiveOrder(id order.ID) *order.Order { return s.live[id] }

// putChange stores an order with all that its change brought about.
func (s *State) putChange(change *order.Change) {
	o := change.Order
	o.Events = slices.Grow(o.Events, len(change.Events))
	for i := range change.Events {
		o.Events = append(o.Events, s.appendEvent(&change.Events[i], o))
	}
	for i := range change.Notifications {
		o.Notified = append(o.Notified, s.appendEvent(&change.Notifications[i], o))
	}
	for _, entry := range change.Entries {
		o.Entries = append(o.Entries, s.post(entry))
	}
	if change.SavedCard != nil {
		s.saveCard(change.SavedBy, change.SavedCard)
	}
	s.listChange(change)
	s.returnCoupon(change)
	s.watchSilence(change)
	s.learnFrom(change)
	if was, is := change.Before != nil && change.Before.Unsquared(), o.Unsquared(); is && !was {
		s.store.Put(store.Unsquared, numberKey(o.ID()), new(listing))
	} else if was && !is {
		s.store.Delete(store.Unsquared, numberKey(o.ID()))
	}
	s.putOrder(o, change.Before)
}

// putOrder keeps an order with the live ones until it is settled. History is so
// written once, and near the end of its table. A late refund brings an order back.
func (s *State) putOrder(o, before *order.Order) {
	key := numberKey(o.ID())
	if s.live[o.ID()] != nil {
		s.unindexOrder(before)
	} else if before != nil {
		s.store.Delete(store.EndedOrders, key)
	}
	if o.Settled() {
		s.liveIDs.Delete(o.ID())
		s.store.Delete(store.LiveOrders, key)
		s.store.Put(store.EndedOrders, key, o)
		return
	}
	s.store.Put(store.LiveOrders, key, o)
	s.indexOrder(o)
}

func (s *State) indexOrder(o *order.Order) {
	s.liveIDs.Insert(o.ID())
	if s.live[o.ID()] = o; o.Waits() {
		s.scheduledBy.add(o.Quote.CustomerID, 1)
	}
	if at := o.NextAlarm(); at != 0 {
		s.deadlines.Set(deadline{at: at, order: o.ID()})
	}
	if o.HasCall() {
		s.outbox.Insert(o.ID())
		s.changes.Outbox = append(s.changes.Outbox, CallsOf(o)...)
	}
	for id, child := range o.All {
		if child.NeedsCourier() {
			s.waiting.Set(id)
			s.changes.Dispatch = true
		}
		if child.State.Live() && o.Quote.DeliverAt != 0 {
			s.bookings.Set(bookingOf(o, id.Seq))
		}
		if child.State.Live() && !o.Waits() {
			restaurantID := o.Part(id.Seq).RestaurantID
			if s.kitchens[restaurantID] == nil {
				s.kitchens[restaurantID] = newTree(order.ChildID.Before)
			}
			if s.kitchens[restaurantID].Set(id); isPending(child) {
				s.pendingAt.add(restaurantID, 1)
			}
		}
	}
}

func (s *State) unindexOrder(o *order.Order) {
	if delete(s.live, o.ID()); o.Waits() {
		s.scheduledBy.add(o.Quote.CustomerID, -1)
	}
	s.deadlines.Delete(deadline{at: o.NextAlarm(), order: o.ID()})
	s.outbox.Delete(o.ID())
	for id, child := range o.All {
		s.waiting.Delete(id)
		if o.Quote.DeliverAt != 0 {
			s.bookings.Delete(bookingOf(o, id.Seq))
		}
		if child.State.Live() && !o.Waits() {
			restaurantID := o.Part(id.Seq).RestaurantID
			if s.kitchens[restaurantID].Delete(id); isPending(child) {
				s.pendingAt.add(restaurantID, -1)
			}
		}
	}
}

// Orders returns up to limit orders, live or ended, from an id on.
func (s *State) Orders(from order.ID, limit int) []*order.Order {
	return s.ordersIn(from, limit, store.LiveOrders, store.EndedOrders)
}

// UnsquaredOrders returns up to limit orders that have a debt or a refund due, from an id on.
func (s *State) UnsquaredOrders(from order.ID, limit int) []*order.Order {
	return s.ordersIn(from, limit, store.Unsquared)
}

func (s *State) ordersIn(from order.ID, limit int, tables ...store.Table) (page []*order.Order) {
	var ids []order.ID
	for _, table := range tables {
		most := len(ids) + limit
		for key := range s.store.Scan(table, numberKey(from)) {
			if ids = append(ids, order.ID(numberAt(key))); len(ids) == most {
				break
			}
		}
	}
	slices.Sort(ids)
	for _, id := range ids[:min(len(ids), limit)] {
		page = append(page, s.Order(id))
	}
	return page
}

// Outbox yields the orders that have a frozen provider call, oldest first.
func (s *State) Outbox(yield func(*order.Order) bool) {
	s.outbox.Scan(func(id order.ID) bool { return yield(s.live[id]) })
}

// Waiting yields the children that need a courier, with their seq, oldest first.
func (s *State) Waiting(yield func(*order.Order, int) bool) {
	s.waiting.Scan(func(id order.ChildID) bool { return yield(s.live[id.Order], id.Seq) })
}

// Kitchen yields a restaurant's live children that are paid, with their seq, oldest first.
func (s *State) Kitchen(restaurantID string) iter.Seq2[*order.Order, int] {
	return func(yield func(*order.Order, int) bool) {
		if children := s.kitchens[restaurantID]; children != nil {
			children.Scan(func(id order.ChildID) bool {
				o := s.live[id.Order]
				return !o.Child(id.Seq).Paid || yield(o, id.Seq)
			})
		}
	}
}
