package audit

import "math"

// examineLostPayments checks that the ledger has each lost order's money exactly once.
// posted is what the entries without an order have put in the provider's book.
func (e *examiner) examineLostPayments(posted int64) {
	var booked int64
	payments, _ := e.view.LostPayments(0, math.MaxInt)
	for _, p := range payments {
		booked += p.Captured - p.Refunded - p.ChargedBack
		e.require(e.view.StoredOrder(p.OrderID) == nil, Ledger, "%s is booked as lost, and the city has it", p.OrderID)
	}
	e.require(posted == booked, Ledger, "lost orders have %d at the provider, and %d posted there", amount(booked), amount(posted))
}
