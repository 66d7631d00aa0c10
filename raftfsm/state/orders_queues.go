package state

import "tiffin/raftfsm/order"

// The leader's workers find their work in two queues: the outbox of frozen provider calls, and the children that
// need a courier. Both grow with the city, so the workers read them a page at a time, and applies go on in between.

// OrdersPerPage bounds one read of a queue.
const OrdersPerPage = 1000

// PaymentID names one of an order's payments.
type PaymentID struct {
	Order order.ID
	Index int
}

// CallsOf lists an order's payments that have a frozen call.
func CallsOf(o *order.Order) (ids []PaymentID) {
	for i := range o.Payments {
		if o.Payments[i].Call != nil {
			ids = append(ids, PaymentID{Order: o.ID(), Index: i})
		}
	}
	return ids
}

// Outbox yields the orders that have a frozen provider call, oldest first.
func (s *orders) Outbox(yield func(*order.Order) bool) {
	s.outbox.Scan(func(id order.ID) bool { return yield(s.live[id]) })
}

// CallsFrom lists the frozen calls of a page of orders from an id on. next is the id from which to go on, or 0.
func (s *orders) CallsFrom(from order.ID) (calls []PaymentID, next order.ID) {
	read := 0
	s.outbox.Ascend(from, func(id order.ID) bool {
		if read == OrdersPerPage {
			next = id
			return false
		}
		read++
		calls = append(calls, CallsOf(s.live[id])...)
		return true
	})
	return calls, next
}

// Waiting yields the children that need a courier, each as its order and seq, oldest first.
func (s *orders) Waiting(yield func(*order.Order, int) bool) {
	s.waiting.Scan(func(id order.ChildID) bool { return yield(s.live[id.Order], id.Seq) })
}

// EachWaiting visits the children that need a courier, oldest first, until visit returns false.
// It calls withView once for each page.
func EachWaiting(withView func(func(*View)), visit func(v *View, o *order.Order, seq int) bool) {
	var from order.ChildID
	more := true
	for more {
		more = false
		withView(func(v *View) {
			read := 0
			v.orders.waiting.Ascend(from, func(id order.ChildID) bool {
				if read == OrdersPerPage {
					from = id
					more = true
					return false
				}
				read++
				return visit(v, v.orders.live[id.Order], id.Seq)
			})
		})
	}
}
