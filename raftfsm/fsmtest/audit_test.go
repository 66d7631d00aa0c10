package fsmtest

import (
	"bytes"
	"maps"
	"slices"

	"tiffin/raftfsm"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// auditor follows a city's commands, events and ledger, and holds them to the rules of money.
// It keeps an account of its own of each order, and shares no arithmetic with the product.
type auditor struct {
	*script
	entries  uint64
	accounts map[ledger.Account]int64
	orders   map[order.ID]*audited
	moving   map[order.ID]bool // orders that may change without an event
	seen     map[string]int    // how often each case has come up
}

type audited struct {
	// As they stood at the quote.
	customer, couponFunder string
	taxIncluded            bool

	events         uint64
	books          map[ledger.Book]int64
	children       []*auditedChild
	captureRefused bool
	openCall       string // its key

	last        *order.Order
	lastEncoded []byte
}

type auditedChild struct {
	restaurant string
	state      order.State
	owes       int64
	courier    string
	arrived    bool  // the courier's position has reached the restaurant
	fault      fault // whose doing its end was
	usedCoupon bool

	told    int64            // what its REFUNDED events add up to
	charged int64            // to the customer, in the ledger
	ending  []ledger.Posting // what was posted for it
}

func newAuditor(s *script, seen map[string]int) *auditor {
	return &auditor{script: s, accounts: map[ledger.Account]int64{}, orders: map[order.ID]*audited{}, moving: map[order.ID]bool{}, seen: seen}
}

func (a *auditor) childOf(id order.ChildID) *auditedChild {
	return a.orders[id.Order].children[id.Seq-1]
}

func (o *audited) owes() (sum int64) {
	for _, child := range o.children {
		sum += child.owes
	}
	return sum
}

// checkStep checks all that the last command touched.
func (a *auditor) checkStep(result raftfsm.Result) {
	switch command, outcome := a.last.Command, result.Outcome; command := command.(type) {
	case *raftfsm.MakeQuote:
		a.checkQuote(outcome.Quote, &command.Cart)
	case *raftfsm.Place:
		if outcome.Placed != nil {
			a.checkQuote(outcome.Placed.Quote, command.Cart)
		}
	case *raftfsm.Arrive:
		for _, id := range command.Children {
			if result.Err == nil {
				a.childOf(id).arrived = true
			}
		}
	}
	a.readLedger()
	for _, topic := range a.topics {
		a.moving[topic.Order] = true
	}
	for o := range a.state().Outbox {
		a.moving[o.ID()] = true
	}
	for _, id := range slices.Sorted(maps.Keys(a.moving)) {
		o := a.state().Order(id)
		if o != nil && o != a.orders[id].last {
			a.checkOrder(o)
		}
		if o == nil || o.Settled() {
			delete(a.moving, id)
		}
	}
}

func (a *auditor) checkOrder(o *order.Order) {
	a.checkUntouched(o)
	a.readEvents(o)
	for id, child := range o.All {
		ours, total := a.childOf(id), o.Part(id.Seq).Sums.Total
		if ours.owes < 0 || child.Refunded != total-ours.owes || child.Paid && ours.told != child.Refunded {
			a.t.Fatalf("%s is refunded %d of %d, want %d: %+v", id, child.Refunded, total, total-ours.owes, ours)
		}
		if ours.state.Live() && ours.charged != 0 || !ours.state.Live() && ours.charged != ours.owes {
			a.t.Fatalf("%s is charged %d in the ledger: %+v", id, ours.charged, ours)
		}
		if held := a.provider.payments[o.ID()]; child.Paid && total > 0 && (held == nil || held.Authorised == 0) {
			a.t.Fatalf("%s reached its kitchen unpaid", id)
		}
	}
	if p := o.Payments; a.state().Now() < o.Quote.StartAt && (len(p) > 0 && p[0].Calls > 0 || slices.ContainsFunc(o.Children, func(c order.Child) bool { return c.Paid })) {
		a.t.Fatalf("%s started before %s", o.ID(), o.Quote.StartAt)
	}
	a.checkAllOrNothing(o)
	a.checkCall(o)
}

// checkUntouched holds an apply to editing a copy, since readers keep the order that they were given.
func (a *auditor) checkUntouched(o *order.Order) {
	encode := func(o *order.Order) []byte {
		encoded, err := o.MarshalMsg(nil)
		must(a.t, err)
		return encoded
	}
	of := a.orders[o.ID()]
	if of.last != nil && !bytes.Equal(encode(of.last), of.lastEncoded) {
		a.t.Fatalf("%s was changed in place", o.ID())
	}
	of.last, of.lastEncoded = o, encode(o)
}

func (a *auditor) readEvents(o *order.Order) {
	of := a.orders[o.ID()]
	for _, event := range a.state().History(o, of.events) {
		if of.events++; event.Seq != int(of.events) || event.Kind == order.EventPlaced && event.Amount != of.owes() {
			a.t.Fatalf("event %d of %s, which owes %d, is %+v", of.events, o.ID(), of.owes(), event)
		}
		a.seen[event.Kind.String()+" "+event.Code]++
		if event.Subject.Seq != 0 {
			a.followChild(o, event)
		} else if event.Kind == order.EventPaymentFailed {
			of.captureRefused = true
		}
	}
}

func (a *auditor) followChild(o *order.Order, event *order.Event) {
	child := a.childOf(event.Subject)
	if child.state.Live() && !event.State.Live() {
		a.checkEnding(o, event)
	}
	switch child.state = event.State; event.Kind {
	case order.EventCourierAssigned:
		child.courier = event.Actor.ID
	case order.EventCourierReleased:
		child.courier, child.arrived = "", false
	case order.EventLinesUnavailable:
		seq := event.Subject.Seq
		share := a.served(o, seq, nil).food - a.served(o, seq, o.Child(seq).Unavailable).food
		child.owes = max(child.owes-share, 0)
	case order.EventRefunded:
		if child.told += event.Amount; event.Actor == support {
			child.owes -= event.Amount
		}
	default:
	}
}
