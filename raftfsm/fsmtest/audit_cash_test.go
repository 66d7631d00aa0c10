package fsmtest

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// The rules under which the model takes cash.
const (
	modelCashLimit   = 3000
	modelCourierCash = 3000
)

// cashAuditor also holds a city to docs/cash.md.
type cashAuditor struct {
	*auditor
	inCash    []order.ID
	fixed     map[order.ChildID]int64 // what was owed at collection
	lastOffer uint64
}

func newCashAuditor(a *auditor) *cashAuditor {
	return &cashAuditor{auditor: a, fixed: map[order.ChildID]int64{}}
}

func (a *cashAuditor) checkStep(result command.Result) {
	a.auditor.checkStep(result)
	if placed := result.Outcome.Placed; placed != nil {
		a.checkPlacement(placed, a.last.Command.(*command.Place).MethodID)
	}
	for _, id := range a.inCash {
		a.checkCashOrder(a.state().Order(id))
	}
	for _, id := range couriers {
		if offer := a.state().Courier(id).Offer; offer != nil && offer.ID > a.lastOffer {
			a.checkOffer(id)
		}
	}
	a.lastOffer = a.state().LastOfferID()
}

func (a *cashAuditor) checkPlacement(o *order.Order, method string) {
	ours := a.orders[o.ID()]
	if o.IsCash() != (method == "cash" && ours.owedBy(0) > 0) {
		a.t.Fatalf("%s was placed with %q, and has the payments %+v", o.ID(), method, o.Payments)
	}
	if !o.IsCash() {
		return
	}
	a.inCash = append(a.inCash, o.ID())
	if ours.owes() > modelCashLimit || ours.owes() != ours.owedBy(0) {
		a.t.Fatalf("%s is paid in cash, with %d from its host and %d in all", o.ID(), ours.owedBy(0), ours.owes())
	}
}

// toCollect is what a child's courier should be told.
func (a *cashAuditor) toCollect(id order.ChildID) int64 {
	child := a.childOf(id)
	fixed, isFixed := a.fixed[id]
	switch {
	case !slices.Contains(a.inCash, id.Order) || !child.state.Live() && child.state != order.Delivered:
		return 0
	case isFixed:
		return fixed
	default:
		return sumOf(child.owes())
	}
}

// checkCashOrder checks that what is owed for ended children, less what was taken at doors, is in the books as a debt or a refund due.
func (a *cashAuditor) checkCashOrder(o *order.Order) {
	var owed, taken int64
	for id, child := range o.All {
		ours, cash := a.childOf(id), a.toCollect(id)
		if ours.state == order.Collected || ours.state == order.Delivered {
			a.fixed[id] = cash
		}
		if o.CashFor(id.Seq) != cash {
			a.t.Fatalf("%s asks for %d at the door, want %d", id, o.CashFor(id.Seq), cash)
		}
		if ours.state == order.Collected && cash > sumOf(ours.owes()) {
			a.seen["cash: refunded on its way"]++
		}
		if !ours.state.Live() {
			owed += sumOf(ours.owes())
			taken += cash
			a.seen[fmt.Sprint("cash: ", child.State, " ", child.Ending)]++
		}
	}
	books := a.orders[o.ID()].payers[0].books
	missing := owed - taken - o.Payments[0].Manual.Settled + o.Payments[0].Manual.Repaid
	wantDebt, wantDue := max(missing-o.Payments[0].Manual.WrittenOff, 0), max(-missing, 0)
	if len(o.Payments) > 1 {
		return // a card has been offered for its debt, and the usual checks follow that
	}
	if books[ledger.Debt] != wantDebt || -books[ledger.FailedRefunds] != wantDue || books[ledger.Customer] != 0 || o.Payments[0].Calls > 0 {
		a.t.Fatalf("%s owes %d and has paid %d at the door; the ledger has %v, and the order %+v", o.ID(), owed, taken, books, o.Payments)
	}
	for what, amount := range map[string]int64{"cash: a debt": wantDebt, "cash: a refund due": wantDue, "cash: taken": taken} {
		if amount > 0 {
			a.seen[what]++
		}
	}
}

func (a *cashAuditor) checkOffer(courierID string) {
	courier := a.state().Courier(courierID)
	var added int64
	for _, id := range courier.Offer.Children {
		added += a.toCollect(id)
	}
	if added == 0 {
		return
	}
	a.seen["cash: offered"]++
	cash := added + max(-a.owedTo(order.Actor{Role: order.Courier, ID: courierID}), 0)
	for _, id := range courier.Jobs {
		cash += a.toCollect(id)
	}
	if cash > modelCourierCash {
		a.t.Fatalf("%s is offered %v, which makes %d in cash", courierID, courier.Offer.Children, cash)
	}
}

// noteCashTaken checks that cash is charged to the courier who has delivered its child.
func (a *auditor) noteCashTaken(entry *ledger.Entry) {
	o := a.state().Order(order.ID(entry.Order))
	child, amount := o.Child(entry.Child), entry.Postings[0].Amount
	want := []ledger.Posting{
		{Account: ledger.Account{Book: ledger.Courier, Owner: child.CourierID}, Purpose: ledger.Cash, Amount: amount},
		{Account: ledger.Account{Book: ledger.Customer, Owner: o.Quote.CustomerID}, Amount: -amount},
	}
	if child.State != order.Delivered || !slices.Equal(entry.Postings, want) {
		a.t.Fatalf("%s is %s, and has the entry %+v", o.ChildID(entry.Child), child.State, entry)
	}
	// To the other checks, cash is one more way of paying without the card.
	books := a.orders[o.ID()].payers[0].books
	books[ledger.Settled] += amount
	books[ledger.Customer] -= amount
}

func (a *auditor) checkDeposit(entry *ledger.Entry) {
	cmd := a.last.Command.(*command.RecordDeposit)
	want := []ledger.Posting{
		{Account: ledger.Account{Book: ledger.Bank}, Amount: cmd.Amount},
		{Account: ledger.Account{Book: ledger.Courier, Owner: cmd.Courier.ID}, Purpose: ledger.Cash, Amount: -cmd.Amount},
	}
	var holds int64
	for _, line := range a.state().Statement(cmd.Courier, 0, 0, int(a.entries)) {
		if line.Number < a.entries && line.Postings[0].Purpose == ledger.Cash {
			holds -= line.Amount
		}
	}
	if most := max(holds, -a.owedTo(cmd.Courier), 0); cmd.Amount > most || !slices.Equal(entry.Postings, want) {
		a.t.Fatalf("%+v is posted as %+v, and its courier had %d", cmd, entry.Postings, most)
	}
	a.seen["cash: a deposit"]++
}
