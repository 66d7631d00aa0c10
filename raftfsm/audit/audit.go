// Package audit holds a city's whole state to the invariants that no crash may break. It
// reads records and does its own arithmetic, so that a bug in an apply cannot hide itself.
package audit

import (
	"encoding/hex"

	"github.com/bojanz/currency"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// The invariants.
const (
	Splits    = "splits"    // every order has all its children, lines and sums
	Histories = "histories" // events have no gap, and lead to the state that each child is in
	Kitchens  = "kitchens"  // no kitchen has heard of an unpaid child
	Payments  = "payments"  // refunds stay within allocations, and a settled order holds nothing
	Ledger    = "ledger"    // entries balance, and agree with the payments and the balances
	Deadlines = "deadlines" // every live child will end by itself, or is set aside where support finds it
	Couriers  = "couriers"  // a courier holds one offer at most, and agrees with their children
)

// maxListed bounds a report on a state that is wrong throughout.
const maxListed = 100

// Report is what an audit found in one replica's state.
type Report struct {
	AppliedIndex uint64 `json:"appliedIndex"`
	// A hash of the whole state. It must be the same on every replica.
	Hash       string `json:"hash"`
	Orders     int    `json:"orders"`
	LiveOrders int    `json:"liveOrders"`
	Events     uint64 `json:"events"`
	Entries    uint64 `json:"entries"`
	Violations int    `json:"violations"`
	// The first 100 violations.
	Listed []Violation `json:"listed"`
}

// Violation is one place where an invariant does not hold.
type Violation struct {
	Invariant string `json:"invariant" enum:"Invariant"`
	Detail    string `json:"detail"`
}

// amount marks money in a violation's detail.
type amount = refusal.Amount

type examiner struct {
	view *state.View
	Report
}

// Examine checks a state. It reads all of history, so it should be given a copy, which no apply waits for.
func Examine(view *state.View) Report {
	hash := view.Hash()
	e := &examiner{view: view}
	e.AppliedIndex = view.Applied()
	e.Hash = hex.EncodeToString(hash[:])
	e.LiveOrders = view.Counts().Orders

	listedEvents := e.examineOrders()
	e.examineFeed(listedEvents)
	e.examineCouriers()
	e.examineLedger()
	e.examineSales()
	return e.Report
}

// require reports a violation unless a condition holds.
func (e *examiner) require(holds bool, invariant, format string, args ...any) {
	if !holds {
		e.fail(invariant, format, args...)
	}
}

func (e *examiner) fail(invariant, format string, args ...any) {
	e.Violations++
	if len(e.Listed) < maxListed {
		detail := refusal.New(refusal.Internal, format, args...).DetailWith(e.money)
		e.Listed = append(e.Listed, Violation{Invariant: invariant, Detail: detail})
	}
}

// money writes an amount as 276.80 INR, since a state does not know its city's locale.
func (e *examiner) money(minorUnits int64) string {
	written, _ := currency.NewAmountFromInt64(minorUnits, e.view.City().Currency) // the code was checked when the city was founded
	return written.String()
}

// examineFeed follows every courier's offers through the whole feed, and checks
// that the feed has as many events of orders as the orders list.
func (e *examiner) examineFeed(listedEvents int) {
	openOffers := map[string]uint64{} // by courier
	foundEvents := 0
	for event := range e.view.Events {
		e.Events++
		if event.Seq != 0 {
			foundEvents++
		}
		switch event.Kind {
		case order.EventOffered:
			held := openOffers[event.CourierID]
			e.require(held == 0, Couriers, "%s was made offer %d while holding offer %d", event.CourierID, event.OfferID, held)
			openOffers[event.CourierID] = event.OfferID
		case order.EventCourierAssigned, order.EventOfferDeclined, order.EventOfferExpired, order.EventOfferWithdrawn:
			delete(openOffers, event.CourierID)
		default:
		}
	}
	missing := listedEvents - foundEvents
	e.require(missing == 0, Histories, "orders list %d more events than the feed has of theirs", missing)
}

func (e *examiner) examineCouriers() {
	for courier := range e.view.Couriers() {
		for _, id := range courier.Trip() {
			e.require(!e.view.SetAsideInLog(id.Order), Couriers, "%s is held up by %s, which is set aside", courier.ID, id)
		}
		for _, id := range courier.Jobs {
			e.require(e.child(id).Holder() == courier.ID, Couriers, "%s has the job %s, which is not theirs", courier.ID, id)
		}
		if courier.Offer != nil {
			for _, id := range courier.Offer.Children {
				isTheirs := e.child(id).OfferedTo == courier.ID
				e.require(isTheirs, Couriers, "%s has an offer of %s, which is not offered to them", courier.ID, id)
			}
		}
	}
}

// child returns a child, or an empty one if there is no such child.
func (e *examiner) child(id order.ChildID) *order.Child {
	if o := e.view.Order(id.Order); o != nil && id.Seq >= 1 && id.Seq <= len(o.Children) {
		return o.Child(id.Seq)
	}
	return &order.Child{}
}
