package state

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// dueWhen is when an unpaid order is to be paid for.
type dueWhen uint8

const (
	afterAuthentication dueWhen = iota + 1
	atItsStart
	atTheDoor // a cash order that has started
)

// unpaidOrder is an index's entry for an order that holds its places, although no card has been authorised for it.
// A customer's entries sort together, the latest first.
type unpaidOrder struct {
	customerID string
	due        dueWhen
	startsAt   logtime.Time
	id         order.ID
}

func (u unpaidOrder) before(other unpaidOrder) bool {
	switch {
	case u.customerID != other.customerID:
		return u.customerID < other.customerID
	case u.due != other.due:
		return u.due < other.due
	default:
		return cmp.Or(cmp.Compare(u.startsAt, other.startsAt), cmp.Compare(u.id, other.id)) > 0
	}
}

// unpaidEntryOf returns the zero entry for an order that is paid, or only waits for the provider's answer.
func unpaidEntryOf(o *order.Order) unpaidOrder {
	var due dueWhen
	switch {
	case o.WaitsToStart():
		due = atItsStart
	case o.WaitsForCustomer():
		due = afterAuthentication
	case o.IsCash() && !o.Ended():
		due = atTheDoor
	default:
		return unpaidOrder{}
	}
	return unpaidOrder{customerID: o.Quote.CustomerID, due: due, startsAt: o.PaymentStartsAt(), id: o.ID()}
}

// WaitingForCustomer yields a customer's orders that wait for 3-D Secure, as they are stored, the latest first.
func (s *orders) WaitingForCustomer(customerID string) iter.Seq[*order.Order] {
	return s.unpaidOf(customerID, afterAuthentication)
}

// WaitingToStart yields a customer's orders that wait for their scheduled start, as they are stored.
func (s *orders) WaitingToStart(customerID string) iter.Seq[*order.Order] {
	return s.unpaidOf(customerID, atItsStart)
}

// Promised lists a customer's scheduled orders and cash orders. They are unpaid, but the customer is counting on them.
func (s *orders) Promised(customerID string) []*order.Order {
	return slices.AppendSeq(slices.Collect(s.WaitingToStart(customerID)), s.unpaidOf(customerID, atTheDoor))
}

func (s *orders) unpaidOf(customerID string, due dueWhen) iter.Seq[*order.Order] {
	first := unpaidOrder{customerID: customerID, due: due, startsAt: math.MaxInt64}
	return func(yield func(*order.Order) bool) {
		s.unpaid.Ascend(first, func(entry unpaidOrder) bool {
			return entry.customerID == customerID && entry.due == due && yield(s.live[entry.id])
		})
	}
}
