package check

import (
	"tiffin/cmd/internal/lab/chaos/check/account"
)

// reports compares the list of balances and the report of sales with the account.
func (c *checker) reports(r *Result) string {
	if c.Final.Reports == nil || len(c.unsettledParties()) > 0 {
		return "none, since they need a city of the run's own, at version 2, in which every order has settled"
	}
	due := c.dueToPayees()
	for _, id := range c.payees() {
		listed := c.Final.Reports.Owed[id]
		r.require(listed == due[id].Total(), "%s is listed with a balance of %d, and is owed %d", id, listed, due[id].Total())
	}

	var sales account.Sales
	for expected, actual := range c.settled {
		var pay int64
		for _, child := range expected.Children {
			pay += dueFor(child, actual)[child.CourierID].Pay
		}
		sales.AddOrder(expected, pay)
	}
	for _, earnings := range due {
		sales.AddAdjustment(earnings.Adjustments)
	}
	totals := c.Final.Reports.Sales
	shown := account.Sales{
		Orders: totals.Orders, Gross: totals.Gross, Discounts: totals.Discounts, Tax: totals.Tax, Fees: totals.Fees, Tips: totals.Tips,
		CancellationCharges: totals.CancellationCharges, Refunds: totals.Refunds, Charged: totals.Charged,
		Commission: totals.Commission, Restaurants: totals.Restaurants, Pay: totals.Pay, Adjustments: totals.Adjustments, Kept: totals.Kept,
	}
	r.require(shown == sales, "the sales come to %+v, and should come to %+v", shown, sales)
	// The account only bounds what is waived, order by order.
	losses := c.Final.Balances["waived"] + c.Final.Balances["chargebacks"]
	r.require(totals.Losses == losses, "the sales show losses of %d, and %d was waived or lost to chargebacks", totals.Losses, losses)
	return "the balances and the sales"
}
