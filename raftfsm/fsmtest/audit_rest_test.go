package fsmtest

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// checkAtRest compares the ledger with the provider's own books, once nothing is under way.
func (a *auditor) checkAtRest() {
	unsquared, uses := 0, map[string]int64{}
	usedCoupon := func(child *auditedChild) bool { return child.usedCoupon }
	for _, name := range a.names {
		if o := a.state().Order(a.ids[name]); o != nil {
			open := 0
			for payer := range a.orders[o.ID()].payers {
				open = max(open, a.checkPaid(o, payer))
			}
			unsquared += open
			if code := o.Quote.Plan.Coupon; code != "" && slices.ContainsFunc(a.orders[o.ID()].children, usedCoupon) {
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

// checkPaid returns 1 if a payer has a debt or a refund due.
func (a *auditor) checkPaid(o *order.Order, payer int) int {
	of := a.orders[o.ID()].payers[payer]
	books, owes := of.books, a.orders[o.ID()].owedBy(payer)
	held := cmp.Or(a.provider.payments[of.bill], &payment{Intent: order.Intent{Hold: order.HoldClosed}})
	recorded := cmp.Or(paymentOf(o, of.payer), &order.Payment{})
	kept := held.Captured - held.refunded() - recorded.Manual.ChargedBack
	accounted := kept + books[ledger.Debt] + books[ledger.Settled] + books[ledger.Waived] + books[ledger.WrittenOff] +
		books[ledger.Chargebacks] + books[ledger.FailedRefunds] + books[ledger.Bank]
	// A remainder that is too small, and a step for the capture and for a refund.
	mayWaive := held.gifts + a.provider.terms.Minimum + 2*(a.provider.terms.Step-1)
	failed := recorded.RefundsIn(order.RefundFailed) > 0
	for what, wrong := range map[string]bool{
		"a hold is left open":                          held.Hold != order.HoldClosed,
		"the ledger differs from the provider":         books[ledger.Provider] != kept,
		"what is owed is not accounted for":            accounted != owes || books[ledger.Customer] != 0,
		"more was waived than rounding explains":       books[ledger.Waived] < 0 || books[ledger.Waived] > mayWaive,
		"a debt although the card paid":                books[ledger.Debt] < 0 || books[ledger.Debt] > max(owes-held.Captured, 0),
		"the card paid too much, and no refund failed": kept > owes && kept >= a.provider.terms.Step && !failed,
		"a debt and a refund due at once":              books[ledger.Debt] != 0 && books[ledger.FailedRefunds] != 0,
	} {
		if wrong {
			a.t.Fatalf("%s: %s: %s owes %d; the provider has %+v, the ledger %v and the order %+v", o.ID(), what, of.payer, owes, held, books, o.Payments)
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
