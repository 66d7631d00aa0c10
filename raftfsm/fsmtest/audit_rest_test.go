package fsmtest

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// checkAtRest compares the ledger with the provider's own books, once nothing is under way.
func (a *auditor) checkAtRest() {
	withBalanceDue := 0
	uses := map[string]int64{}
	usedCoupon := func(child *auditedChild) bool { return child.usedCoupon }
	for _, name := range a.names {
		if o := a.state().Order(a.ids[name]); o != nil {
			if a.checkPayers(o) {
				withBalanceDue++
			}
			if code := o.Quote.Plan.Coupon; code != "" && slices.ContainsFunc(a.orders[o.ID()].children, usedCoupon) {
				uses[code]++
			}
		}
	}
	if listed := a.state().OrdersWithBalanceDue(0, len(a.names)); len(listed) != withBalanceDue {
		a.t.Fatalf("%d orders are listed with a debt or a refund due, want %d", len(listed), withBalanceDue)
	}
	for _, code := range couponCodes {
		coupon := a.state().Coupon(code)
		overused := coupon.Terms.MaxUses != 0 && coupon.Uses > coupon.Terms.MaxUses
		if coupon.Uses != uses[code] || overused {
			a.t.Fatalf("%+v is held by %d orders", coupon, uses[code])
		}
	}
	a.checkCouponUsesByCustomer()
	a.checkSales()
	for _, id := range restaurants {
		a.checkStatement(order.Actor{Role: order.Restaurant, ID: id}, ledger.Restaurant, ledger.Tax)
	}
	for _, id := range couriers {
		a.checkStatement(order.Actor{Role: order.Courier, ID: id}, ledger.Courier)
	}
}

// checkPayers checks each payer of an order, and tells whether any has a debt or a refund due.
func (a *auditor) checkPayers(o *order.Order) (hasBalanceDue bool) {
	for i, payer := range a.orders[o.ID()].payers {
		a.checkPaid(o, i)
		if payer.books[ledger.Debt] != 0 || payer.books[ledger.FailedRefunds] != 0 {
			hasBalanceDue = true
		}
	}
	return hasBalanceDue
}

// checkPaid checks that what a payer owes is all accounted for.
func (a *auditor) checkPaid(o *order.Order, payer int) {
	ours := a.orders[o.ID()].payers[payer]
	books := ours.books
	owes := a.orders[o.ID()].owedBy(payer)
	held := cmp.Or(a.provider.payments[ours.bill], &payment{Intent: order.Intent{Hold: order.HoldClosed}})
	recorded := cmp.Or(paymentOf(o, ours.payer), &order.Payment{})
	forDebt := a.checkDebtCardsAtRest(o, ours, owes)
	kept := held.Captured - held.refunded() - held.chargedBack(recorded) + forDebt.kept
	accounted := kept + books[ledger.Debt] + books[ledger.Settled] + books[ledger.Waived] + books[ledger.WrittenOff] +
		books[ledger.Chargebacks] + books[ledger.FailedRefunds] + books[ledger.Bank]
	// Besides gifts, Tiffin may waive a remainder that is too small to charge, and the rounding of a capture and of a refund.
	mayWaive := held.gifts + a.provider.terms.Minimum + 2*(a.provider.terms.Step-1) + forDebt.mayWaive
	failed := recorded.RefundsIn(order.RefundFailed) > 0 || forDebt.refundFailed
	for what, wrong := range map[string]bool{
		"a hold is left open":                          held.Hold != order.HoldClosed,
		"the ledger differs from the provider":         books[ledger.Provider] != kept,
		"what is owed is not accounted for":            accounted != owes || books[ledger.Customer] != 0,
		"more was waived than rounding explains":       books[ledger.Waived] < 0 || books[ledger.Waived] > mayWaive,
		"a debt although the card paid":                books[ledger.Debt] < 0 || books[ledger.Debt] > max(owes-held.Captured, 0),
		"the card paid too much, and no refund failed": kept > owes && kept >= a.provider.terms.Step && !failed,
		"money that the bank has returned is due too":  -books[ledger.FailedRefunds] > max(kept+books[ledger.Settled]-owes+forDebt.lost, 0),
		"a chargeback's loss and a refund due at once": books[ledger.Chargebacks] != 0 && books[ledger.FailedRefunds] != 0,
		"a debt and a refund due at once":              books[ledger.Debt] != 0 && books[ledger.FailedRefunds] != 0,
	} {
		if wrong {
			a.t.Fatalf("%s: %s: %s owes %d; the provider has %+v, the ledger %v and the order %+v",
				o.ID(), what, ours.payer, owes, held, books, o.Payments)
		}
	}
	for book, sum := range books {
		if sum != 0 {
			a.seen["at rest: "+book.String()]++
		}
	}
}
