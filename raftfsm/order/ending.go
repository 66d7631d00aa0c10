package order

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

// settlement is who pays and who gets what when a child ends.
type settlement struct {
	customerPays       int64
	restaurantGetsSale bool
	courierGetsPay     bool
	courierGetsTip     bool
}

// settlementFor is the table of endings in docs/money.md. The child has just ended, from is the state that
// it was in before, and served is the price of what the kitchen had. The customer is refunded the rest
// of the child's total. Food is the price without the fee and the tip.
func settlementFor(child *Child, from State, served money.Sums, refund rules.RefundPercent) settlement {
	switch ending := child.Ending; {
	case undecided.has(from): // it ended before the restaurant accepted it
		return settlement{}
	case ending == fulfilled:
		return settlement{customerPays: served.Total, restaurantGetsSale: true, courierGetsPay: true, courierGetsTip: true}
	case ending == byCustomer && from == Collected:
		pays := afterRefund(served.Total, refund.Collected)
		return settlement{customerPays: pays, restaurantGetsSale: true, courierGetsPay: true, courierGetsTip: true}
	case ending == byCustomer && from == Ready:
		return settlement{customerPays: afterRefund(served.Food(), refund.Ready), restaurantGetsSale: true}
	case ending == byCustomer && from == Cooking:
		return settlement{customerPays: afterRefund(served.Food(), refund.Cooking), restaurantGetsSale: true}
	case ending == byCustomer:
		return settlement{customerPays: afterRefund(served.Food(), refund.Accepted)}
	case ending == byRestaurant:
		return settlement{courierGetsPay: child.CourierArrived}
	default: // the platform's fault, or lost with the courier
		cooked := of(Cooking, Ready, Collected).has(from)
		return settlement{restaurantGetsSale: cooked}
	}
}

// afterRefund is what is left of an amount once a percentage of it, rounded down, is refunded.
func afterRefund(amount, percent int64) int64 {
	return amount - money.Percent(amount, percent)
}

// settleEnding charges for a child that has just ended, refunds what is not charged, and posts who gets what.
// The platform funds any gap between what is charged and what is paid out, and keeps any surplus.
func (c *Change) settleEnding(seq int, from State) {
	o := c.Order
	child, part := o.Child(seq), o.Part(seq)
	entry := c.entry(ledger.Ending, seq)

	var served money.Sums
	var due settlement // every share gets the same row of the table
	refunds := o.owedShares(seq)
	for i, share := range part.Shares() {
		price := o.servedPrice(seq, share)
		served = served.Plus(price)
		due = settlementFor(child, from, price, c.Rules.CancelRefundPercent)
		// Earlier refunds are never taken back, so nobody pays more than they still owe.
		pays := min(due.customerPays, refunds[i])
		refunds[i] -= pays
		entry.Debit(ledger.Customer, o.Quote.Member(share.Payer).CustomerID, 0, pays)
	}
	c.reduceOwed(seq, refunds, Event{})

	if due.restaurantGetsSale {
		c.postSale(entry, seq, served)
	}
	if child.CourierID == "" && due.courierGetsTip {
		// Nobody knows who delivered a restored child. The platform keeps the tip apart, to pass on.
		entry.Credit(ledger.Platform, "", ledger.Unattributed, served.Tip)
		due.courierGetsPay = false
		due.courierGetsTip = false
	}
	if due.courierGetsPay {
		entry.Credit(ledger.Courier, child.CourierID, ledger.Pay, c.Rules.PayFor(part.Meters, part.SurgePercent))
	}
	if due.courierGetsTip {
		entry.Credit(ledger.Courier, child.CourierID, ledger.Tip, served.Tip)
	}
	entry.BalanceWith(ledger.Platform, "")
	c.post(entry)
	c.postChargedRefunds(entry, 0)
}

// postSale credits a restaurant with what it served and the tax on that, less commission and its own coupon.
func (c *Change) postSale(entry *ledger.Entry, seq int, served money.Sums) {
	restaurantID := c.Order.Part(seq).RestaurantID
	plan := &c.Order.Quote.Plan
	goods := served.Subtotal
	if plan.TaxIncluded {
		goods -= served.Tax
	}
	commission := money.BasisPoints(c.Order.commissionBase(seq), c.Rules.CommissionBasisPoints)
	entry.Credit(ledger.Restaurant, restaurantID, ledger.Sale, goods)
	entry.Credit(ledger.Tax, restaurantID, ledger.Sale, served.Tax)
	entry.Debit(ledger.Restaurant, restaurantID, ledger.Commission, commission)
	if plan.RestaurantsCoupon {
		entry.Debit(ledger.Restaurant, restaurantID, ledger.Coupon, served.Discount)
	}
}

// commissionBase adds up what the plan says bears commission, in the lines that the kitchen had.
func (o *Order) commissionBase(seq int) (base int64) {
	for i := range o.Part(seq).Lines {
		line := o.servedLine(seq, i+1)
		base += line.amount() - line.CommissionFree
	}
	return base
}

func (c *Child) failedByKitchen() bool {
	return c.Ending == refused || c.Ending == unanswered || c.Ending == byRestaurant
}

func (o *Order) wasFailedBy(restaurantID string) bool {
	for id, child := range o.All {
		if child.failedByKitchen() && o.Part(id.Seq).RestaurantID == restaurantID {
			return true
		}
	}
	return false
}

// CouponUnused tells whether the order's coupon may be used again. It may if every child has ended undelivered,
// unless the customer ended one after it was accepted.
func (o *Order) CouponUnused() bool {
	return !slices.ContainsFunc(o.Children, func(child Child) bool {
		accepted := child.ReadyAt != 0
		return child.Ending == notEnded || child.Ending == fulfilled || child.Ending == byCustomer && accepted
	})
}
