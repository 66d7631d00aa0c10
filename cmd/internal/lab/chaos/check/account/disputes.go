package account

// chargedBack is what the customer's bank has kept of the order's payment.
func (o *Order) chargedBack() int64 {
	if o.Dispute == nil || !o.Dispute.Lost {
		return 0
	}
	return o.Dispute.Amount
}

// AfterChargeback follows "Disputes" in docs/money.md for a payer whose card the provider has kept an amount from.
// What the bank has returned counts as given back. Only what they have paid beyond that and no longer owe is due to
// them, and what they still owe of it is the platform's loss.
func (p Payer) AfterChargeback(kept int64) (refundDue, loss int64) {
	overpaid := kept - p.ChargedBack - p.Left()
	return max(overpaid, 0), min(max(-overpaid, 0), p.ChargedBack)
}
