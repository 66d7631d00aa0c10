// Package audit holds a city's whole state to the invariants that no crash may break. It
// reads records and does its own arithmetic, so that a bug in an apply cannot hide itself.
package audit

import (
	"encoding/hex"
	"fmt"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

// The invariants.
const (
	Splits    = "splits"    // every order has all its children, lines and sums
	Histories = "histories" // events have no gap, and lead to the state that each child is in
	Kitchens  = "kitchens"  // no kitchen has heard of an unpaid child
	Payments  = "payments"  // refunds stay within allocations, and a settled order holds nothing
	Ledger    = "ledger"    // entries balance, and agree with the payments and the balances
	Deadlines = "deadlines" // every live child will end by itself
	Couriers  = "couriers"  // a courier holds one offer at most, and agrees with their children
)

// maxListed bounds a report on a state that is wrong throughout.
const maxListed = 100

// Report is what one state was found to hold.
type Report struct {
	AppliedIndex uint64      `json:"appliedIndex"`
	Hash         string      `json:"hash"`
	Orders       int         `json:"orders"`
	LiveOrders   int         `json:"liveOrders"`
	Events       uint64      `json:"events"`
	Entries      uint64      `json:"entries"`
	Violations   int         `json:"violations"`
	Listed       []Violation `json:"listed"` // the first of them
}

// Violation is one place where an invariant does not hold.
type Violation struct {
	Invariant string `json:"invariant"`
	Detail    string `json:"detail"`
}

type examiner struct {
	state *raftfsm.State
	Report
}

// Examine reads all of history, and so needs a state that nothing is waiting for.
func Examine(state *raftfsm.State) Report {
	const ordersPerRead = 500
	hash := state.Hash()
	e := &examiner{state: state, Report: Report{AppliedIndex: state.Applied(), Hash: hex.EncodeToString(hash[:]), LiveOrders: state.Counts().Orders}}
	var ordersEvents int
	for page := state.Orders(0, ordersPerRead); len(page) > 0; page = state.Orders(page[len(page)-1].ID()+1, ordersPerRead) {
		for _, o := range page {
			e.Orders, ordersEvents = e.Orders+1, ordersEvents+len(o.Events)
			e.examineOrder(o)
		}
	}
	e.examineFeed(ordersEvents)
	e.examineCouriers()
	e.examineLedger()
	return e.Report
}

// require returns holds, so that checks which rest on it can be left out.
func (e *examiner) require(holds bool, invariant, format string, args ...any) bool {
	if !holds {
		if e.Violations++; len(e.Listed) < maxListed {
			e.Listed = append(e.Listed, Violation{Invariant: invariant, Detail: fmt.Sprintf(format, args...)})
		}
	}
	return holds
}

// examineFeed follows every courier's offers from the first day.
func (e *examiner) examineFeed(ordersEvents int) {
	open := map[string]uint64{}
	for event := range e.state.Events {
		e.Events++
		if event.Seq != 0 {
			ordersEvents--
		}
		switch held := open[event.CourierID]; event.Kind {
		case order.EventOffered:
			e.require(held == 0, Couriers, "%s was made offer %d while holding offer %d", event.CourierID, event.OfferID, held)
			open[event.CourierID] = event.OfferID
		case order.EventCourierAssigned, order.EventOfferDeclined, order.EventOfferExpired, order.EventOfferWithdrawn:
			delete(open, event.CourierID)
		default:
		}
	}
	e.require(ordersEvents == 0, Histories, "orders list %d more events than the feed has of theirs", ordersEvents)
}

func (e *examiner) examineCouriers() {
	for courier := range e.state.Couriers() {
		for _, id := range courier.Jobs {
			e.require(e.child(id).Holder() == courier.ID, Couriers, "%s has the job %s, which is not theirs", courier.ID, id)
		}
		if courier.Offer != nil {
			for _, id := range courier.Offer.Children {
				e.require(e.child(id).OfferedTo == courier.ID, Couriers, "%s has an offer of %s, which is not offered to them", courier.ID, id)
			}
		}
	}
}

// child is empty if there is none.
func (e *examiner) child(id order.ChildID) *order.Child {
	if o := e.state.Order(id.Order); o != nil && id.Seq >= 1 && id.Seq <= len(o.Children) {
		return o.Child(id.Seq)
	}
	return &order.Child{}
}
