package check

import (
	"fmt"

	"tiffin/cmd/internal/lab/chaos/check/account"
)

// disputes compares what each order says of its dispute with the account. Above all, support must not be told to
// repay what the customer's bank has already returned.
func (c *checker) disputes(r *Result) string {
	kept := map[string]int64{}
	for _, payment := range c.Books.Payments {
		kept[payment.OrderID] += payment.Captured - payment.Refunded
	}
	disputes, lost := 0, 0
	for expected, actual := range c.settled {
		id := expected.OrderID
		posted := postedTo(actual, "chargebacks")
		if expected.Dispute == nil {
			r.require(posted == 0, "the ledger has lost %d of %s to a chargeback, and nobody disputed it", posted, id)
			continue
		}
		disputes++
		payer := expected.Payers(c.Terms)[0]
		var refundDue, loss int64
		if payer.ChargedBack > 0 {
			lost++
			refundDue, loss = payer.AfterChargeback(kept[id])
		}
		shown := actual.Payment
		r.require(shown.RefundDue == refundDue && -postedTo(actual, "failed_refunds") == refundDue,
			"%s has a refund of %d due, and should have %d, since the bank has returned %d", id, shown.RefundDue, refundDue, payer.ChargedBack)
		r.require(shown.ChargedBack == payer.ChargedBack,
			"%s shows %d as charged back, and the bank has kept %d", id, shown.ChargedBack, payer.ChargedBack)
		r.require(posted == loss, "the ledger has lost %d of %s to a chargeback, and should have lost %d", posted, id, loss)
		r.require(!shown.DisputeOpen, "%s shows an open dispute, which the bank has decided", id)
	}
	return fmt.Sprintf("%d disputes, %d of them lost", disputes, lost)
}

func chargedBackFrom(payers []account.Payer) (total int64) {
	for _, payer := range payers {
		total += payer.ChargedBack
	}
	return total
}
