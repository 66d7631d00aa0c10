package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
)

// earnings compares each child's postings with the account.
func (c *checker) earnings(r *Result) string {
	children, uncertain := 0, 0
	for expected, actual := range c.settled {
		var tax int64
		for _, child := range expected.Children {
			children++
			tax += child.Restaurant.Tax
			if child.PayIsUncertain {
				uncertain++
			}
			compareCredits(r, child, actual)
		}
		postedTax := -postedTo(actual, "tax")
		r.require(postedTax == tax, "the ledger leaves a tax of %d on %s, and should leave %d", postedTax, expected.OrderID, tax)
		share := platformsShare(expected, actual)
		posted := -postedTo(actual, "platform")
		r.require(posted == share,
			"the ledger leaves the platform %d of %s, and should leave it %d", posted, expected.OrderID, share)
	}
	return fmt.Sprintf("%d children, %d with a courier's arrival in doubt", children, uncertain)
}

func compareCredits(r *Result, child *account.Child, o *workload.FinalOrder) {
	due := dueFor(child, o)
	posted := postedFor(child.ChildID, o)
	parties := maps.Clone(due)
	maps.Copy(parties, posted)
	for _, id := range slices.Sorted(maps.Keys(parties)) {
		r.require(posted[id] == due[id],
			"for %s, %s is credited %s, and should get %s", describe(child), id, posted[id], due[id])
	}
}

// dueFor returns what a child earns its restaurant and its courier, by id. If the account cannot tell whether the
// courier had arrived, it accepts the ledger's choice of whether to pay them.
func dueFor(child *account.Child, o *workload.FinalOrder) map[string]account.Earnings {
	due := map[string]account.Earnings{child.RestaurantID: child.Restaurant, child.CourierID: child.Courier}
	_, courierWasPaid := postedFor(child.ChildID, o)[child.CourierID]
	if child.PayIsUncertain && !courierWasPaid {
		delete(due, child.CourierID)
	}
	maps.DeleteFunc(due, func(_ string, earnings account.Earnings) bool { return earnings == account.Earnings{} })
	return due
}

// postedFor is what the ledger credits to restaurants and couriers for a child, by id.
func postedFor(childID string, o *workload.FinalOrder) map[string]account.Earnings {
	posted := map[string]account.Earnings{}
	for _, entry := range o.Ledger {
		for _, posting := range entry.Postings {
			if entry.ChildID == childID && slices.Contains([]string{"restaurant", "tax", "courier"}, posting.Book) {
				posted[posting.Owner] = posted[posting.Owner].Plus(earningsOf(posting))
			}
		}
	}
	return posted
}

// earningsOf puts a posting in its column of a statement. A posting with no column is left out, so the check of the
// platform's share catches it.
func earningsOf(posting api.Posting) account.Earnings {
	credit := -posting.Amount
	columns := map[string]account.Earnings{
		"restaurant sale":       {Sales: credit},
		"tax sale":              {Tax: credit},
		"restaurant commission": {Commission: credit},
		"restaurant coupon":     {Coupons: credit},
		"courier pay":           {Pay: credit},
		"courier tip":           {Tips: credit},
		"courier cash":          {Cash: credit},
		"restaurant refund":     {Refunds: credit},
		"tax refund":            {Tax: credit},
	}
	return columns[posting.Book+" "+posting.Purpose]
}

// platformsShare is what an order's customers owe, less what its restaurants and couriers get.
func platformsShare(expected *account.Order, actual *workload.FinalOrder) int64 {
	var share int64
	for _, child := range expected.Children {
		share += child.TotalOwed()
		for _, earnings := range dueFor(child, actual) {
			share -= earnings.Earned()
		}
	}
	return share
}

// dueToPayees is all that each restaurant's and courier's statement should hold, by id.
func (c *checker) dueToPayees() map[string]account.Earnings {
	due := c.outsideOrders()
	for expected, actual := range c.settled {
		for _, child := range expected.Children {
			for id, earnings := range dueFor(child, actual) {
				due[id] = due[id].Plus(earnings)
			}
		}
	}
	return due
}

// statements compares each restaurant's and courier's statement with all that the account gives them.
func (c *checker) statements(r *Result) string {
	due := c.dueToPayees()
	unsettled := c.unsettledParties()
	compared := 0
	for _, id := range c.payees() {
		if unsettled[id] {
			continue
		}
		compared++
		statement := c.Final.Statements[id]
		r.require(statement.Balance == due[id].Total(),
			"%s has a balance of %d, and is owed %d", id, statement.Balance, due[id].Total())
		if statement.Totals != nil {
			shown := columnsOf(statement.Totals)
			r.require(shown == due[id], "the statement of %s comes to %s, and should come to %s", id, shown, due[id])
		}
	}
	return fmt.Sprintf("%d statements", compared)
}

func columnsOf(totals *api.Earnings) account.Earnings {
	return account.Earnings{
		Sales: totals.Sales, Tax: totals.Tax, Commission: totals.Commission,
		Coupons: totals.Coupons, Pay: totals.Pay, Tips: totals.Tips,
		Refunds: totals.Refunds, Adjustments: totals.Adjustments, Cash: totals.Cash, Payouts: totals.Payouts,
	}
}

// unsettledParties are the restaurants and couriers of the orders whose money cannot be compared.
func (c *checker) unsettledParties() map[string]bool {
	parties := map[string]bool{}
	for i, expected := range c.account().Orders {
		actual := &c.Final.Orders[i]
		if expected.Settled() && actual.IsSettled() {
			continue
		}
		for _, child := range actual.Children {
			parties[child.RestaurantID] = true
			if child.CourierID != nil {
				parties[*child.CourierID] = true
			}
		}
	}
	return parties
}

// balances compares the city's books with the account. It needs a city in which nobody else has ordered.
func (c *checker) balances(r *Result) string {
	if c.Attached || len(c.unsettledParties()) > 0 {
		return "not the city's balances, which take in orders that the account does not"
	}
	// How money divides among the books of each group is checked for each order.
	const fromCustomers, toRestaurants = "provider, debt, failed_refunds, chargebacks and waived", "restaurant and tax"
	groups := map[string]string{
		"provider": fromCustomers, "debt": fromCustomers, "failed_refunds": fromCustomers, "waived": fromCustomers,
		"chargebacks": fromCustomers,
		"restaurant":  toRestaurants, "tax": toRestaurants,
	}
	due := map[string]int64{}
	for expected, actual := range c.settled {
		due["platform"] -= platformsShare(expected, actual)
		for _, child := range expected.Children {
			due[fromCustomers] += child.TotalOwed() + child.Courier.Cash
		}
	}
	for _, added := range c.outsideOrders() {
		due["platform"] += added.Adjustments
		due["bank"] += added.Cash + added.Payouts
	}
	for id, earnings := range c.dueToPayees() {
		if slices.Contains(c.Log.Setup.Couriers, id) {
			due["courier"] -= earnings.Total()
		} else {
			due[toRestaurants] -= earnings.Total()
		}
	}
	shown := map[string]int64{}
	for book, balance := range c.Final.Balances {
		shown[cmp.Or(groups[book], book)] += balance
	}
	isZero := func(_ string, balance int64) bool { return balance == 0 }
	maps.DeleteFunc(due, isZero)
	maps.DeleteFunc(shown, isZero)
	r.require(maps.Equal(shown, due), "the city's books stand at %v, and should stand at %v", shown, due)
	return fmt.Sprintf("%d books", len(c.Final.Balances))
}
