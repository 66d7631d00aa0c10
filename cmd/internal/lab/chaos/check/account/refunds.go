package account

import (
	"fmt"

	"tiffin/cmd/internal/lab/chaos/history"
)

// leaveOut refunds the lines that the kitchen does not have, each to whoever paid for it.
func (c *Child) leaveOut(lines []int) {
	before := make([]int64, len(c.shares))
	for i, share := range c.shares {
		before[i] = c.served(share).Total
	}
	c.MissingLines = lines
	for i, share := range c.shares {
		refund := before[i] - c.served(share).Total
		c.Owed[share.payer] = max(c.Owed[share.payer]-refund, 0)
	}
}

// refund gives back what support asked for: to one member's payer, or else to all in proportion to what they still owe.
func (o *Order) refund(child *Child, call *history.Call) error {
	onlyTo := ""
	for _, member := range o.Purchase.Members {
		if member.CustomerID == call.Beneficiary {
			onlyTo = o.payerFor(member)
		}
	}
	refundable := make([]int64, len(child.shares))
	for i, share := range child.shares {
		if onlyTo == "" || onlyTo == share.payer {
			refundable[i] = child.Owed[share.payer]
		}
	}
	if call.Amount > sum(refundable) {
		return fmt.Errorf("%d was refunded, and only %d was owed", call.Amount, sum(refundable))
	}
	for i, amount := range spreadWithin(call.Amount, refundable) {
		child.Owed[child.shares[i].payer] -= amount
	}
	child.SupportRefund += call.Amount
	if call.ChargeTo == "restaurant" {
		child.chargedRefunds += call.Amount
	}
	return nil
}

// chargeRefunds undoes as much of the sale as support has charged to the restaurant, with its tax and commission.
func (c *Child) chargeRefunds() {
	earnings := &c.Restaurant
	sold := earnings.Sales + earnings.Tax + earnings.Coupons
	undone := min(c.chargedRefunds, sold)
	if undone <= 0 {
		return
	}
	commission := -earnings.Commission
	earnings.Commission += commission * undone / sold
	c.TaxUndone = earnings.Tax * undone / sold
	earnings.Tax -= c.TaxUndone
	earnings.Refunds = c.TaxUndone - undone
}
