package check

import (
	"fmt"

	"tiffin/cmd/internal/sandbox"
	"tiffin/raftfsm/audit"
)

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
		theirs := atProvider[o.OrderID]
		for _, payment := range theirs {
			payments, kept = payments+1, kept+payment.Captured-payment.Refunded
			r.require(payment.Authorised == 0 || payment.Captured > 0 || payment.Voided, "%s has a hold of %d left open", o.OrderID, payment.Authorised)
		}
		r.require(len(theirs) <= 1, "%s was sent for authorisation %d times", o.OrderID, len(theirs))
		r.require(kept+o.Payment.Debt+o.Payment.Waived == owed,
			"%s owes %d, and the provider has kept %d beside a debt of %d", o.OrderID, owed, kept, o.Payment.Debt)
	}
	for _, d := range c.Reconcile.Differences {
		r.Fail("%s differs in %s: Tiffin has %d, and the provider %d", d.OrderID, d.Kind, d.Tiffin, d.Provider)
	}
	c.audited(r, audit.Payments, audit.Ledger)
	return fmt.Sprintf("%d payments", payments)
}
