package fsmtest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// auditor follows a city's commands, events and ledger, and holds them to the rules of money.
// It keeps an account of its own of each order, and shares no arithmetic with the product.
type auditor struct {
	*script
	entries  uint64
	accounts map[ledger.Account]int64
	orders   map[order.ID]*audited
	groups   map[order.ID]map[string]*command.PutGroupItems // the last from each member
	ordered  map[order.ID]order.ID                          // by group
	moving   map[order.ID]bool                              // orders that may change without an event
	seen     map[string]int                                 // how often each case has come up

	lastLogged logtime.Time // the time of the command before the last
}

// audited is the auditor's own account of an order.
type audited struct {
	// These are as they stood at the quote.
	couponFunder string
	taxIncluded  bool
	paidBy       map[string]string // by customer

	events   uint64
	payers   []*auditedPayer // the host first
	children []*auditedChild

	last        *order.Order
	lastEncoded []byte
}

type auditedPayer struct {
	bill
	books          map[ledger.Book]int64
	captureRefused bool
	openCall       string   // its key
	debtCalls      []string // the keys of those that have been checked
}

type auditedChild struct {
	restaurant string
	state      order.State
	shares     []auditedShare // one for each of the order's payers
	courier    string
	arrived    bool  // the courier's position has reached the restaurant
	fault      fault // who is to blame for its end
	usedCoupon bool
	door       auditedDoor

	told   int64            // what its REFUNDED events add up to
	ending []ledger.Posting // what was posted for it

	chargedRefunds chargedRefunds
}

type auditedShare struct {
	fee, tip int64
	owes     int64
	charged  int64 // in the ledger
}

func newAuditor(s *script, seen map[string]int) *auditor {
	return &auditor{
		script:   s,
		accounts: map[ledger.Account]int64{},
		orders:   map[order.ID]*audited{},
		groups:   map[order.ID]map[string]*command.PutGroupItems{},
		ordered:  map[order.ID]order.ID{},
		moving:   map[order.ID]bool{},
		seen:     seen,
	}
}

func (a *auditor) childOf(id order.ChildID) *auditedChild {
	return a.orders[id.Order].children[id.Seq-1]
}

func (o *audited) payer(customerID string) int {
	return slices.IndexFunc(o.payers, func(payer *auditedPayer) bool { return payer.payer == customerID })
}

// owedBy returns what the payer with an index owes for all the children.
func (o *audited) owedBy(payer int) (sum int64) {
	for _, child := range o.children {
		sum += child.shares[payer].owes
	}
	return sum
}

func (o *audited) owes() (sum int64) {
	for _, child := range o.children {
		sum += sumOf(child.owes())
	}
	return sum
}

func (c *auditedChild) owes() (amounts []int64) {
	for _, share := range c.shares {
		amounts = append(amounts, share.owes)
	}
	return amounts
}

// checkStep checks all that the last command touched.
func (a *auditor) checkStep(result command.Result) {
	a.followOutage()
	outcome := result.Outcome
	switch cmd := a.last.Command.(type) {
	case *command.MakeQuote:
		a.checkQuote(outcome.Quote, &cmd.Cart)
	case *command.Place:
		if outcome.Placed != nil {
			a.checkQuote(outcome.Placed.Quote, cmd.Cart)
			a.checkGroupsOrder(outcome.Placed)
		}
	case *command.QuoteGroup:
		a.checkQuote(outcome.Quote, &order.Cart{Coupon: cmd.Coupon, Tip: cmd.Tip})
	case *command.OpenGroup, *command.PutGroupItems, *command.RemoveMember:
		a.followGroup(outcome.Membership)
	case *command.Arrive:
		for _, id := range cmd.Children {
			if result.Err == nil {
				a.childOf(id).arrived = true
			}
		}
	}
	a.readLedger()
	a.checkDebtors(result)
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
		a.checkChild(o, id, child)
		a.checkChargedRefunds(id)
	}
	started := slices.ContainsFunc(o.Payments, func(p order.Payment) bool { return p.Calls > 0 }) ||
		slices.ContainsFunc(o.Children, func(c order.Child) bool { return c.Paid })
	if started && a.state().Now() < o.Quote.StartAt {
		a.t.Fatalf("%s started before %s", o.ID(), o.Quote.StartAt)
	}
	a.checkAllOrNothing(o)
	for payer := range a.orders[o.ID()].payers {
		a.checkCall(o, payer)
		a.checkDebtCalls(o, a.orders[o.ID()].payers[payer])
	}
}

func (a *auditor) checkChild(o *order.Order, id order.ChildID, child *order.Child) {
	ours := a.childOf(id)
	total := o.Part(id.Seq).Sums.Total
	if owes := sumOf(ours.owes()); child.Refunded != total-owes || child.Paid && ours.told != child.Refunded {
		a.t.Fatalf("%s is refunded %d of %d, want %d: %+v", id, child.Refunded, total, total-owes, ours)
	}
	for i, share := range ours.shares {
		wantCharged := share.owes
		if ours.state.Live() {
			wantCharged = 0
		}
		if share.owes < 0 || share.charged != wantCharged {
			a.t.Fatalf("%s is charged %d in the ledger for payer %d: %+v", id, share.charged, i, ours)
		}
		// This holds even for a payer who has nothing in this child, since an order is paid as a whole.
		held := a.provider.payments[a.orders[o.ID()].payers[i].bill]
		if child.Paid && !o.IsCash() && a.orders[o.ID()].owedBy(i) > 0 && (held == nil || held.Authorised == 0) {
			a.t.Fatalf("%s reached its kitchen unpaid", id)
		}
	}
}

// checkUntouched checks that an apply edited a copy, since readers keep the order that they were given.
func (a *auditor) checkUntouched(o *order.Order) {
	encode := func(o *order.Order) []byte {
		encoded, err := o.MarshalMsg(nil)
		must(a.t, err)
		return encoded
	}
	ours := a.orders[o.ID()]
	if ours.last != nil && !bytes.Equal(encode(ours.last), ours.lastEncoded) {
		a.t.Fatalf("%s was changed in place", o.ID())
	}
	ours.last = o
	ours.lastEncoded = encode(o)
}

func (a *auditor) readEvents(o *order.Order) {
	ours := a.orders[o.ID()]
	for _, event := range a.state().History(o, ours.events) {
		ours.events++
		if event.Seq != int(ours.events) || event.Kind == order.EventPlaced && event.Amount != ours.owes() {
			a.t.Fatalf("event %d of %s, which owes %d, is %+v", ours.events, o.ID(), ours.owes(), event)
		}
		a.seen[event.Kind.String()+" "+event.Code]++
		if event.Subject.Seq != 0 {
			a.followChild(o, event)
		} else if event.Kind == order.EventPaymentFailed {
			ours.payers[ours.payer(o.Quote.Member(event.Payer).CustomerID)].captureRefused = true
		}
	}
}

func (a *auditor) followChild(o *order.Order, event *order.Event) {
	child := a.childOf(event.Subject)
	if child.state.Live() && !event.State.Live() {
		a.checkEnding(o, event)
	}
	child.state = event.State
	switch event.Kind {
	case order.EventCourierAssigned:
		child.courier = event.CourierID
	case order.EventCourierReleased:
		child.courier = ""
		child.arrived = false
	case order.EventCourierAtDoor, order.EventCourierLeftDoor:
		a.followDoor(o, event)
	case order.EventLinesUnavailable:
		seq := event.Subject.Seq
		for i, payer := range a.orders[o.ID()].payers {
			share := &child.shares[i]
			all := a.served(o, seq, nil, payer.payer)
			left := a.served(o, seq, o.Child(seq).Unavailable, payer.payer)
			if all.lines > 0 && left.lines == 0 {
				share.owes -= share.fee
				share.fee = 0
			}
			share.owes = max(share.owes-all.food+left.food, 0)
		}
	case order.EventRefunded:
		child.told += event.Amount
		if event.Actor == support {
			a.followRefund(a.orders[o.ID()], child, event.Amount)
		}
	default:
	}
}

func (a *auditor) followRefund(ours *audited, child *auditedChild, amount int64) {
	asked := a.last.Command.(*command.Refund)
	if asked.ChargeRestaurant {
		child.chargedRefunds.asked += asked.Amount
	}
	if named := asked.CustomerID; named != "" {
		child.shares[ours.payer(ours.paidBy[named])].owes -= amount
		a.seen[fmt.Sprint("refund to a named payer of ", len(ours.payers))]++
		return
	}
	for i, part := range shareWithin(amount, child.owes()) {
		child.shares[i].owes -= part
	}
}
