package order

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

// reckoning is who pays and gets what when a child ends.
type reckoning struct {
	customerPays int64
	sale         bool // the restaurant gets its sale
	pay, tip     bool // the courier gets these
}

// reckon is the table of endings in docs/money.md.
func reckon(child *Child, from State, served money.Sums, refund rules.RefundPercent) reckoning {
	less := func(amount, percent int64) int64 { return amount - money.Percent(amount, percent) }
	cooked := of(Cooking, Ready, Collected).has(from)
	switch ending := child.Ending; {
	case undecided.has(from):
		return reckoning{}
	case ending == fulfilled:
		return reckoning{customerPays: served.Total, sale: true, pay: true, tip: true}
	case ending == byCustomer && from == Collected:
		return reckoning{customerPays: less(served.Total, refund.Collected), sale: true, pay: true, tip: true}
	case ending == byCustomer && from == Ready:
		return reckoning{customerPays: less(served.Food(), refund.Ready), sale: true}
	case ending == byCustomer && from == Cooking:
		return reckoning{customerPays: less(served.Food(), refund.Cooking), sale: true}
	case ending == byCustomer:
		return reckoning{customerPays: less(served.Food(), refund.Accepted)}
	case ending == byRestaurant:
		return reckoning{pay: child.CourierArrived}
	default: // the platform's fault, or lost with the courier
		return reckoning{sale: cooked}
	}
}

// served is a share's price without the lines that the kitchen did not have. Whoever gets nothing pays no fee.
func (o *Order) served(seq int, share Share) money.Sums {
	unavailable := func(line int) bool { return slices.Contains(o.Child(seq).Unavailable, line) }
	missing, missesSome := o.Quote.linesPaidBy(share.Payer, o.Part(seq), unavailable)
	sums := share.Sums
	if _, getsSome := o.Quote.linesPaidBy(share.Payer, o.Part(seq), func(line int) bool { return !unavailable(line) }); missesSome && !getsSome {
		sums.Fee = 0
	}
	sums.Subtotal, sums.Discount, sums.Tax = sums.Subtotal-missing.Subtotal, sums.Discount-missing.Discount, sums.Tax-missing.Tax
	return sums.Totalled(o.Quote.Plan.TaxIncluded)
}

// settleUp charges for a child that has just ended, and posts who gets what. The platform
// funds any gap between the two, and keeps any surplus.
func (c *Change) settleUp(seq int, from State) {
	o, child, entry := c.Order, c.Order.Child(seq), c.entry(ledger.Ending, seq)
	var served money.Sums
	var due reckoning // the same row for every share
	forgiven := o.owedShares(seq)
	for i, share := range o.Part(seq).Shares() {
		theirs := o.served(seq, share)
		served, due = served.Plus(theirs), reckon(child, from, theirs, c.Rules.CancelRefundPercent)
		pays := min(due.customerPays, forgiven[i])
		forgiven[i] -= pays
		entry.Debit(ledger.Customer, o.Quote.Member(share.Payer).CustomerID, 0, pays)
	}
	c.forgive(seq, forgiven, Event{})

	if restaurant := o.Part(seq).RestaurantID; due.sale {
		goods := served.Subtotal
		if o.Quote.Plan.TaxIncluded {
			goods -= served.Tax
		}
		entry.Credit(ledger.Restaurant, restaurant, ledger.Sale, goods)
		entry.Credit(ledger.Tax, restaurant, ledger.Sale, served.Tax)
		entry.Debit(ledger.Restaurant, restaurant, ledger.Commission, money.BasisPoints(served.Subtotal, c.Rules.CommissionBasisPoints))
		if o.Quote.Plan.RestaurantsCoupon {
			entry.Debit(ledger.Restaurant, restaurant, ledger.Coupon, served.Discount)
		}
	}
	if due.pay {
		entry.Credit(ledger.Courier, child.CourierID, ledger.Pay, c.Rules.PayFor(o.Part(seq).Meters, o.Part(seq).SurgePercent))
	}
	if due.tip {
		entry.Credit(ledger.Courier, child.CourierID, ledger.Tip, served.Tip)
	}
	entry.BalanceWith(ledger.Platform, "")
	c.post(entry)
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

// CouponUnused tells whether the order has come to nothing through no doing of the
// customer's after acceptance, so that its coupon may be used again.
func (o *Order) CouponUnused() bool {
	return !slices.ContainsFunc(o.Children, func(child Child) bool {
		accepted := child.ReadyAt != 0
		return child.Ending == notEnded || child.Ending == fulfilled || child.Ending == byCustomer && accepted
	})
}

func (c *Change) entry(kind ledger.Kind, seq int) *ledger.Entry {
	return &ledger.Entry{Kind: kind, At: c.Now, Order: uint64(c.Order.ID()), Child: seq}
}

func (c *Change) post(entry *ledger.Entry) {
	if len(entry.Postings) > 0 {
		c.Entries = append(c.Entries, entry)
	}
}
