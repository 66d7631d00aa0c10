package check

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/sandbox"
)

// books compares what each order owes with what the provider has kept for it.
func (c *checker) books(r *Result) string {
	atProvider := map[string][]sandbox.Payment{}
	for _, payment := range c.Books.Payments {
		atProvider[payment.OrderID] = append(atProvider[payment.OrderID], payment)
	}
	payments := 0
	for _, o := range c.Final.Orders {
		var owed, kept int64
		for _, child := range o.Children {
			owed += child.Total - child.Refunded
		}
		actual := atProvider[o.OrderID]
		for _, payment := range actual {
			payments++
			kept += payment.Captured - payment.Refunded
			isClosed := payment.Authorised == 0 || payment.Captured > 0 || payment.Voided
			r.require(isClosed, "%s has a hold of %d left open", o.OrderID, payment.Authorised)
		}
		cards := cardsOf(&o)
		if c.mayBeCash(o.OrderID) {
			cards--
			owed -= cashTakenFor(&o)
		}
		// What a chargeback has taken is either a loss, or in place of a refund.
		kept -= o.Payment.ChargedBack - postedTo(&o, "chargebacks")
		owed += o.Payment.RefundDue
		r.require(len(actual) <= cards, "%s was sent for authorisation %d times, for %d cards", o.OrderID, len(actual), cards)
		r.require(kept+o.Payment.Debt+o.Payment.Waived == owed,
			"%s owes %d, and the provider has kept %d beside a debt of %d", o.OrderID, owed, kept, o.Payment.Debt)
		if o.GroupID != "" {
			eachPaidTheirShare(r, &o, actual)
		}
	}
	return fmt.Sprintf("%d payments", payments)
}

// cardsOf counts an order's payers, and their tries at paying a debt.
func cardsOf(o *workload.FinalOrder) int {
	cards := len(o.Payers())
	for _, event := range o.Events {
		if event.Event == "DEBT_PAYMENT_STARTED" {
			cards++
		}
	}
	return cards
}

func cashTakenFor(o *workload.FinalOrder) (taken int64) {
	for _, child := range o.Children {
		for _, earnings := range postedFor(child.ChildID, o) {
			taken -= earnings.Cash
		}
	}
	return taken
}

func (c *checker) reconciled(r *Result) string {
	for _, d := range c.Reconcile.Differences {
		r.Fail("%s differs in %s: Tiffin has %d, and the provider %d", d.OrderID, d.Kind, d.Tiffin, d.Provider)
	}
	return ""
}

// eachPaidTheirShare compares amounts alone, since the provider's books do not name a payer.
func eachPaidTheirShare(r *Result, o *workload.FinalOrder, actual []sandbox.Payment) {
	var due, kept []int64
	for _, payer := range o.Payers() {
		if amount := payer.Total - payer.Refunded - payer.Payment.Debt - payer.Payment.Waived; amount != 0 {
			due = append(due, amount)
		}
	}
	for _, payment := range actual {
		if amount := payment.Captured - payment.Refunded; amount != 0 {
			kept = append(kept, amount)
		}
	}
	slices.Sort(due)
	slices.Sort(kept)
	r.require(slices.Equal(due, kept),
		"the payers of %s should have paid %v, and the provider has kept %v", o.OrderID, due, kept)
}
