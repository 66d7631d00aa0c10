package fsmtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// debtOn is what a customer owes for an order, by the auditor's own reading of the ledger.
func (a *auditor) debtOn(id order.ID, customerID string) int64 {
	ours := a.orders[id]
	if payer := ours.payer(customerID); payer >= 0 {
		return ours.payers[payer].books[ledger.Debt]
	}
	return 0
}

// oldestPayableDebt returns an amount of 0 if the customer has no debt that a card could pay.
func (a *auditor) oldestPayableDebt(customerID string) (order.ID, int64) {
	terms := a.provider.terms
	for _, id := range slices.Sorted(maps.Keys(a.orders)) {
		if debt := a.debtOn(id, customerID); debt/terms.Step*terms.Step >= terms.Minimum {
			return id, debt
		}
	}
	return 0, 0
}

// checkDebtors checks that a debt stops a checkout, and that nothing but a debt is given as one.
func (a *auditor) checkDebtors(result command.Result) {
	if a.last.Key != "" || a.last.RequestID != "" {
		return // it may be a repeat, which gets its first answer
	}
	if refused, _ := errors.AsType[*refusal.Error](result.Err); refused != nil && refused.Code == refusal.DebtOutstanding {
		a.seen["refused for a debt"]++
		if id, debt := a.oldestPayableDebt(a.last.Actor.ID); refused.OrderID != id.String() || refused.Debt != debt {
			a.t.Fatalf("%s owes %d for %s, and is told %+v", a.last.Actor, debt, id, *refused)
		}
	}
	if placed := result.Outcome.Placed; placed != nil {
		for _, payer := range a.orders[placed.ID()].payers {
			if id, debt := a.oldestPayableDebt(payer.payer); debt != 0 {
				a.t.Fatalf("%s pays for %s, and owes %d for %s", payer.payer, placed.ID(), debt, id)
			}
		}
	}
}

// debtBills lists a payer's tries at paying their debt.
func debtBills(o *order.Order, customerID string) (bills []bill) {
	for try := 1; paymentOf(o, fmt.Sprint(customerID, "#", try)) != nil; try++ {
		bills = append(bills, bill{o.ID(), fmt.Sprint(customerID, "#", try)})
	}
	return bills
}

// checkDebtCalls checks that a card is asked for the debt as it stands, and for nothing else.
func (a *auditor) checkDebtCalls(o *order.Order, payer *auditedPayer) {
	debt := payer.books[ledger.Debt]
	for _, try := range debtBills(o, payer.payer) {
		call := paymentOf(o, try.payer).Call
		if call == nil || slices.Contains(payer.debtCalls, call.Key) {
			continue
		}
		payer.debtCalls = append(payer.debtCalls, call.Key)
		a.seen["a debt's "+call.Kind.String()]++
		want := debt - debt%a.provider.terms.Step
		if held := a.provider.payments[try]; held != nil && held.Captures == order.CaptureWhole && want > 0 {
			want = held.Authorised
		}
		if (call.Kind == order.Authorise || call.Kind == order.Capture) && call.Amount != want {
			a.t.Fatalf("%s owes %d for %s, and the call is %+v", payer.payer, debt, o.ID(), call)
		}
	}
}

// debtCards adds up the provider's books of the cards that a payer has tried for their debt.
type debtCards struct {
	kept         int64
	mayWaive     int64
	lost         int64 // waived or written off, which is not set against a refund on another card
	refundFailed bool
}

// checkDebtCardsAtRest checks that the cards have kept no more than the first card and support left unpaid.
func (a *auditor) checkDebtCardsAtRest(o *order.Order, payer *auditedPayer, owes int64) (cards debtCards) {
	var notRefunded int64
	for _, try := range debtBills(o, payer.payer) {
		held, recorded := a.provider.payments[try], paymentOf(o, try.payer)
		if held.Hold != order.HoldClosed {
			a.t.Fatalf("%v is left open: %+v", try, held)
		}
		if held.Captured > 0 {
			cards.lost = payer.books[ledger.Waived] + payer.books[ledger.WrittenOff]
		}
		notRefunded += held.Captured - held.refunded()
		cards.kept += held.Captured - held.refunded() - held.chargedBack(recorded)
		cards.mayWaive += held.gifts + 2*(a.provider.terms.Step-1)
		cards.refundFailed = cards.refundFailed || recorded.RefundsIn(order.RefundFailed) > 0
	}
	if notRefunded == 0 {
		return cards
	}
	first := paymentOf(o, payer.payer)
	takenBack := a.provider.payments[payer.bill].chargedBack(first)
	unpaid := max(owes-first.Intent.Captured+takenBack-first.Manual.Settled-first.Manual.WrittenOff, 0)
	isOverpaid := cards.kept > unpaid && cards.kept >= a.provider.terms.Step && !cards.refundFailed
	if isOverpaid || payer.books[ledger.Debt] != 0 {
		a.t.Fatalf("%s left %d of %s unpaid; cards have kept %d, and the ledger has %v", payer.payer, unpaid, o.ID(), cards.kept, payer.books)
	}
	a.seen["at rest: a debt paid by card"]++
	return cards
}
