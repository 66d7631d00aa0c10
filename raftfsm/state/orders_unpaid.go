package state

import (
	"cmp"
	"iter"
	"math"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// unpaidOrder is an index's entry for an order that holds its places, although no card has been authorised for it.
// A customer's entries sort together, the latest first.
type unpaidOrder struct {
	customerID  string
	isScheduled bool // it waits for its start, and not for 3-D Secure
	startsAt    logtime.Time
	id          order.ID
}

func (u unpaidOrder) before(other unpaidOrder) bool {
	switch {
	case u.customerID != other.customerID:
		return u.customerID < other.customerID
	case u.isScheduled != other.isScheduled:
		return other.isScheduled
	default:
		return cmp.Or(cmp.Compare(u.startsAt, other.startsAt), cmp.Compare(u.id, other.id)) > 0
	}
}

// unpaidEntryOf returns the zero entry for an order that is paid, or only waits for the provider's answer.
func unpaidEntryOf(o *order.Order) unpaidOrder {
	if !o.WaitsToStart() && !o.WaitsForCustomer() {
		return unpaidOrder{}
	}
	return unpaidOrder{customerID: o.Quote.CustomerID, isScheduled: o.WaitsToStart(), startsAt: o.PaymentStartsAt(), id: o.ID()}
}

// WaitingForCustomer yields a customer's orders that wait for 3-D Secure, as they are stored, the latest first.
func (s *orders) WaitingForCustomer(customerID string) iter.Seq[*order.Order] {
	return s.unpaidOf(customerID, false)
}

// WaitingToStart yields a customer's orders that wait for their scheduled start, as they are stored.
func (s *orders) WaitingToStart(customerID string) iter.Seq[*order.Order] {
	return s.unpaidOf(customerID, true)
}

func (s *orders) unpaidOf(customerID string, scheduled bool) iter.Seq[*order.Order] {
	first := unpaidOrder{customerID: customerID, isScheduled: scheduled, startsAt: math.MaxInt64}
	return func(yield func(*order.Order) bool) {
		s.unpaid.Ascend(first, func(entry unpaidOrder) bool {
			return entry.customerID == customerID && entry.isScheduled == scheduled && yield(s.live[entry.id])
		})
	}
}
