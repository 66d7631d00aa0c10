package fsmtest

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// auditor follows a city's events and ledger, and holds both to the rules of money. It
// works from the events and the quotes alone, and shares no arithmetic with the product.
type auditor struct {
	*script
	entries  uint64
	accounts map[ledger.Account]int64
	orders   map[order.ID]*audited
	seen     map[string]int // how often each case has come up
}

type audited struct {
	events   uint64
	books    map[ledger.Book]int64
	children map[int]*auditedChild
}

type auditedChild struct {
	state    order.State
	refunded int64
	gets     map[ledger.Book]int64 // what the ledger has credited for it
}

func newAuditor(s *script, seen map[string]int) *auditor {
	return &auditor{script: s, accounts: map[ledger.Account]int64{}, orders: map[order.ID]*audited{}, seen: seen}
}

func (a *auditor) of(id order.ID) *audited {
	if a.orders[id] == nil {
		a.orders[id] = &audited{books: map[ledger.Book]int64{}, children: map[int]*auditedChild{}}
	}
	return a.orders[id]
}

func (o *audited) child(seq int) *auditedChild {
	if o.children[seq] == nil {
		o.children[seq] = &auditedChild{state: order.Created, gets: map[ledger.Book]int64{}}
	}
	return o.children[seq]
}

// checkStep checks all that the last command touched.
func (a *auditor) checkStep() {
	a.readLedger()
	for _, topic := range a.topics {
		if o := a.state().Order(topic.Order); o != nil {
			a.checkSums(o)
			a.readEvents(o)
		}
	}
}

func (a *auditor) readLedger() {
	for entry := a.state().Entry(a.entries + 1); entry != nil; entry = a.state().Entry(a.entries + 1) {
		a.entries++
		var sum int64
		of := a.of(order.ID(entry.Order))
		for _, posting := range entry.Postings {
			sum += posting.Amount
			a.accounts[posting.Account] += posting.Amount
			of.books[posting.Account.Book] += posting.Amount
			of.child(entry.Child).gets[posting.Account.Book] -= posting.Amount
		}
		if sum != 0 || len(entry.Postings) < 2 {
			a.t.Fatalf("entry %d does not balance: %+v", a.entries, entry)
		}
	}
	var sum int64
	for book := range ledger.Books() {
		sum += a.state().Total(ledger.Book(book))
	}
	if sum != 0 {
		a.t.Fatalf("the books add up to %d", sum)
	}
}

func (a *auditor) checkSums(o *order.Order) {
	var total int64
	for id, child := range o.All {
		part := o.Part(id.Seq)
		if total += part.Sums.Total; child.Refunded < 0 || child.Refunded > part.Sums.Total || part.Sums.Discount > part.Sums.Subtotal {
			a.t.Fatalf("%s is refunded %d of %+v", id, child.Refunded, part.Sums)
		}
		if held := a.provider.payments[o.ID()]; child.Paid && len(o.Payments) > 0 && (held == nil || held.Authorised == 0) {
			a.t.Fatalf("%s reached its kitchen unpaid", id)
		}
	}
	if placed := a.state().History(o, 0)[0].Amount; total != placed || total != o.Quote.Plan.Sums().Total {
		a.t.Fatalf("%s was placed for %d, and its children add up to %d", o.ID(), placed, total)
	}
}

func (a *auditor) readEvents(o *order.Order) {
	of := a.of(o.ID())
	for _, event := range a.state().History(o, of.events) {
		if of.events++; event.Seq != int(of.events) {
			a.t.Fatalf("event %d of %s is %+v", of.events, o.ID(), event)
		}
		a.seen[event.Kind.String()+" "+event.Code]++
		if event.Subject.Seq == 0 {
			continue
		}
		child := of.child(event.Subject.Seq)
		if child.state.Live() && !event.State.Live() {
			a.checkEnding(o, event, child)
		}
		if child.state = event.State; event.Kind == order.EventRefunded {
			child.refunded += event.Amount
		}
	}
}

// checkEnding compares an ending's postings with the table in docs/money.md.
func (a *auditor) checkEnding(o *order.Order, event *order.Event, before *auditedChild) {
	seq, rules, from := event.Subject.Seq, a.state().RulesOf(o), before.state
	part, child := o.Part(seq), o.Child(seq)
	subtotal, discount, tax := served(part, child.Unavailable)
	if quoted := part.Sums; quoted.Total == quoted.Subtotal-quoted.Discount+quoted.Fee+quoted.Tip {
		tax = 0
	}
	food, sale := subtotal-discount+tax, subtotal+tax-subtotal*rules.CommissionBasisPoints/10_000
	if o.Quote.Plan.RestaurantsCoupon {
		sale -= discount
	}
	total, pay := food+part.Sums.Fee+part.Sums.Tip, rules.CourierPay+rules.CourierPayPerKm*part.Meters/1000
	saleIfCooked, percents := sale, rules.CancelRefundPercent
	if from == order.Accepted {
		saleIfCooked = 0
	}
	percent := map[order.State]int64{order.Accepted: percents.Accepted, order.Cooking: percents.Cooking, order.Ready: percents.Ready}[from]

	var row string
	var want [3]int64 // the customer pays, the restaurant gets, the courier gets
	switch by := event.Actor.Role; {
	case event.State == order.Delivered:
		row, want = "delivered", [3]int64{total, sale, pay + part.Sums.Tip}
	case from == order.Created || from == order.PendingAccept:
		row = "before acceptance"
	case by == order.Customer && from != order.Collected:
		row, want = "customer before collection", [3]int64{food - food*percent/100, saleIfCooked, 0}
	case by == order.Customer || by == order.Courier && from == order.Collected:
		row, want = "customer after collection", [3]int64{total - total*percents.Collected/100, sale, pay + part.Sums.Tip}
	case child.CourierArrived && child.Ending.String() == "restaurant":
		row, want = "restaurant, courier at the door", [3]int64{0, 0, pay}
	case child.Ending.String() == "restaurant":
		row = "restaurant"
	case event.State == order.FailedDelivery:
		row, want = "never delivered", [3]int64{0, sale, 0}
	default:
		row, want = "platform", [3]int64{0, saleIfCooked, 0}
	}
	want[0] = min(want[0], part.Sums.Total-before.refunded)
	a.seen["ending: "+row]++

	gets := before.gets
	got := [3]int64{-gets[ledger.Customer], gets[ledger.Restaurant] + gets[ledger.Tax], gets[ledger.Courier]}
	// Support's refund may be the very command that found the child's time up.
	if last := a.state().History(o, uint64(o.Version-1))[0]; last.Kind == order.EventRefunded && last.Actor == support && last.Subject == event.Subject {
		got[0] += last.Amount
	}
	if got != want {
		a.t.Fatalf("%s ended from %s (%s): the customer, restaurant and courier have %v, want %v", event.Subject, from, row, got, want)
	}
}

func served(part *order.Part, unavailable []int) (subtotal, discount, tax int64) {
	for i, line := range part.Lines {
		if !slices.Contains(unavailable, i+1) {
			subtotal, discount, tax = subtotal+line.UnitPrice*line.Quantity, discount+line.Discount, tax+line.Tax
		}
	}
	return subtotal, discount, tax
}

// checkAtRest compares the ledger with the provider's own books, once nothing is under way.
func (a *auditor) checkAtRest() {
	unsquared, uses := 0, map[string]int64{}
	for _, name := range a.names {
		if o := a.state().Order(a.ids[name]); o != nil {
			unsquared += a.checkPaid(o)
			if code := o.Quote.Plan.Coupon; code != "" && !o.CouponUnused() {
				uses[code]++
			}
		}
	}
	if listed := a.state().UnsquaredOrders(0, len(a.names)); len(listed) != unsquared {
		a.t.Fatalf("%d orders are listed with a debt or a refund due, want %d", len(listed), unsquared)
	}
	for _, code := range couponCodes {
		if coupon := a.state().Coupon(code); coupon.Uses != uses[code] || coupon.Terms.MaxUses != 0 && coupon.Uses > coupon.Terms.MaxUses {
			a.t.Fatalf("%+v is held by %d orders", coupon, uses[code])
		}
	}
	for _, id := range restaurants {
		a.checkStatement(order.Actor{Role: order.Restaurant, ID: id}, ledger.Restaurant, ledger.Tax)
	}
	for _, id := range couriers {
		a.checkStatement(order.Actor{Role: order.Courier, ID: id}, ledger.Courier)
	}
}

// checkPaid returns 1 if the order has a debt or a refund due.
func (a *auditor) checkPaid(o *order.Order) int {
	books, held := a.of(o.ID()).books, a.provider.payments[o.ID()]
	if held == nil {
		held = &payment{Intent: order.Intent{Hold: order.HoldClosed}}
	}
	var manual order.Manual
	if len(o.Payments) > 0 {
		manual = o.Payments[0].Manual
	}
	kept := held.Captured - held.refunded() - manual.ChargedBack
	accounted := kept + books[ledger.Debt] + books[ledger.Settled] + books[ledger.Waived] + books[ledger.WrittenOff] +
		books[ledger.Chargebacks] + books[ledger.FailedRefunds] + books[ledger.Bank]
	// A remainder that is too small, and a step for the capture and for a refund.
	mayWaive := held.gifts + a.provider.terms.Minimum + 2*(a.provider.terms.Step-1)
	failed := len(o.Payments) > 0 && o.Payments[0].RefundsIn(order.RefundFailed) > 0
	for what, wrong := range map[string]bool{
		"a hold is left open":                          held.Hold != order.HoldClosed,
		"the ledger differs from the provider":         books[ledger.Provider] != kept,
		"what is owed is not accounted for":            accounted != o.Owed() || books[ledger.Customer] != 0,
		"more was waived than rounding explains":       books[ledger.Waived] < 0 || books[ledger.Waived] > mayWaive,
		"a debt although the card paid":                books[ledger.Debt] < 0 || books[ledger.Debt] > max(o.Owed()-held.Captured, 0),
		"the card paid too much, and no refund failed": kept > o.Owed() && kept >= a.provider.terms.Step && !failed,
		"a debt and a refund due at once":              books[ledger.Debt] != 0 && books[ledger.FailedRefunds] != 0,
	} {
		if wrong {
			a.t.Fatalf("%s: %s: it owes %d; the provider has %+v, the ledger %v and the order %+v", o.ID(), what, o.Owed(), held, books, o.Payments)
		}
	}
	for book, sum := range books {
		if sum != 0 {
			a.seen["at rest: "+book.String()]++
		}
	}
	if books[ledger.Debt] != 0 || books[ledger.FailedRefunds] != 0 {
		return 1
	}
	return 0
}

func (a *auditor) checkStatement(party order.Actor, books ...ledger.Book) {
	var want, running int64
	for _, book := range books {
		want -= a.accounts[ledger.Account{Book: book, Owner: party.ID}]
	}
	for _, line := range a.state().Statement(party, 0, 0, int(a.entries)) {
		if running += line.Amount; line.Balance != running {
			a.t.Fatalf("%s: entry %d leaves %d, want %d", party, line.Number, line.Balance, running)
		}
	}
	if owed := a.state().Owed(party); owed != want || running != want {
		a.t.Fatalf("%s is owed %d, its statement ends at %d, and the ledger has %d", party, owed, running, want)
	}
}
