package state

import "tiffin/raftfsm/order"

// StartedOrdersFrom reads a page of the live orders, oldest first and from an id on, and returns those that are neither
// set aside nor waiting for a scheduled start. next is the id from which to go on, or 0.
func (s *orders) StartedOrdersFrom(from order.ID) (started []*order.Order, next order.ID) {
	read := 0
	s.liveIDs.Ascend(from, func(id order.ID) bool {
		if read == OrdersPerPage {
			next = id
			return false
		}
		read++
		if s.IsActive(id) && !s.live[id].WaitsToStart() {
			started = append(started, s.LiveOrder(id))
		}
		return true
	})
	return started, next
}

// NewestFlagged returns the ids of flagged orders, newest first, as far as one bounded search finds them.
// That is up to 500 of them, among the last two million orders. It reads no order.
func (v *View) NewestFlagged() (ids []order.ID, mayHaveMore bool) {
	ids, next := v.lists.idsFrom(FlaggedOrders, v.meta.LastID)
	return ids, next != 0
}
