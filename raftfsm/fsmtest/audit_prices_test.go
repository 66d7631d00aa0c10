package fsmtest

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
)

// checkQuote compares a new quote with the price in docs/orders.md, and starts the account of its order.
func (a *auditor) checkQuote(quote *order.Quote, cart *order.Cart) {
	if quote == nil || a.orders[quote.ID] != nil {
		return
	}
	cityRules := a.state().Rules()
	parts := quote.Plan.Parts
	var coupon catalog.Coupon
	if cart.Coupon != "" {
		coupon = a.state().Coupon(cart.Coupon).Terms
	}
	ours := &audited{couponFunder: coupon.RestaurantID, taxIncluded: cityRules.PricesIncludeTax}
	a.orders[quote.ID] = ours
	a.notePayers(quote)

	subtotals := make([]int64, len(parts))
	covered := make([]int64, len(parts))
	for i, part := range parts {
		subtotals[i] = sumOf(amountsOf(part.Lines))
		if coupon.RestaurantID == "" || coupon.RestaurantID == part.RestaurantID {
			covered[i] = subtotals[i]
		}
	}
	discount := min(coupon.Amount+sumOf(covered)*coupon.Percent/100, sumOf(covered))
	discounts := shareWithin(discount, covered)
	fees := share(cityRules.DeliveryFee, subtotals)
	tips := share(cart.Tip, subtotals)
	for i := range parts {
		want := money.Sums{Subtotal: subtotals[i], Discount: discounts[i], Fee: a.feeOf(&parts[i], fees[i]), Tip: tips[i]}
		want.Tax = a.checkLines(&parts[i], discounts[i], ours.taxIncluded)
		want.Total = want.Subtotal - want.Discount + want.Fee + want.Tip
		if !ours.taxIncluded {
			want.Total += want.Tax
		}
		if parts[i].Sums != want {
			a.t.Fatalf("part %d of %+v costs %+v, want %+v", i+1, cart, parts[i].Sums, want)
		}
		child := &auditedChild{restaurant: parts[i].RestaurantID, state: order.Created, shares: a.checkShares(quote, i+1)}
		ours.children = append(ours.children, child)
	}
}

// feeOf adds a part's own distance to its share of the fixed fee, and then its own surge.
func (a *auditor) feeOf(part *order.Part, fixed int64) int64 {
	reach := cmp.Or(a.measured[part.RestaurantID], *a.last.Survey.Reach(part.RestaurantID))
	if part.Meters != reach.Meters || part.SurgePercent != reach.SurgePercent {
		a.t.Fatalf("%+v was measured as %+v", part, reach)
	}
	forDistance := a.state().Rules().DeliveryFeePerKm * reach.Meters / 1000
	if forDistance > 0 && reach.SurgePercent > 0 {
		a.seen["a fee with distance and surge"]++
	}
	return (fixed + forDistance) * (100 + reach.SurgePercent) / 100
}

// checkLines checks each line's discount and tax, and returns the tax on the whole part.
func (a *auditor) checkLines(part *order.Part, discount int64, taxIncluded bool) (sum int64) {
	menu := a.state().Menu(part.RestaurantID, part.MenuVersion).Items
	amounts := amountsOf(part.Lines)
	for i, off := range shareWithin(discount, amounts) {
		line := part.Lines[i]
		item := slices.IndexFunc(menu, func(item catalog.Item) bool { return item.ID == line.ItemID })
		rate := 100*menu[item].TaxBasisPoints + menu[item].TaxPartsPerMillion
		if rate%100 != 0 {
			a.seen["a tax rate finer than basis points"]++
		}
		whole := int64(1_000_000)
		if taxIncluded {
			whole += rate
		}
		tax := (2*(amounts[i]-off)*rate + whole) / (2 * whole) // rounded half up
		sum += tax
		if line.Discount != off || line.Tax != tax {
			a.t.Fatalf("%+v should have %d off, and then %d of tax", line, off, tax)
		}
	}
	return sum
}

func amountsOf(lines []order.Line) (amounts []int64) {
	for _, line := range lines {
		amounts = append(amounts, line.UnitPrice*line.Quantity)
	}
	return amounts
}

func sumOf(amounts []int64) (sum int64) {
	for _, amount := range amounts {
		sum += amount
	}
	return sum
}

// share splits an amount by weights. It rounds down, and gives the remainder to the largest.
func share(amount int64, weights []int64) (shares []int64) {
	if sumOf(weights) == 0 {
		weights = slices.Repeat([]int64{1}, len(weights))
	}
	for _, weight := range weights {
		shares = append(shares, amount*weight/sumOf(weights))
	}
	shares[slices.Index(weights, slices.Max(weights))] += amount - sumOf(shares)
	return shares
}

// shareWithin is share where no share may exceed its weight.
// It hands out the remainder a unit at a time, to the largest that has room.
func shareWithin(amount int64, weights []int64) (shares []int64) {
	for _, weight := range weights {
		shares = append(shares, amount*weight/max(sumOf(weights), 1))
	}
	for sumOf(shares) < amount {
		largest := -1
		for i, weight := range weights {
			if shares[i] < weight && (largest < 0 || weight > weights[largest]) {
				largest = i
			}
		}
		shares[largest]++
	}
	return shares
}

// serving is the price of a child's lines, which checkQuote has checked.
type serving struct {
	lines                   int
	subtotal, discount, tax int64
	goods, food             int64 // the subtotal without tax, and what the customer pays for it
}

// everybody stands for all of an order's payers.
const everybody = ""

// served adds up a payer's lines of a child, without those that are unavailable.
func (a *auditor) served(o *order.Order, seq int, unavailable []int, payer string) (s serving) {
	for i, line := range o.Part(seq).Lines {
		theirs := payer == everybody || a.orders[o.ID()].paidBy[o.Quote.Member(line.Member).CustomerID] == payer
		if theirs && !slices.Contains(unavailable, i+1) {
			s.lines++
			s.subtotal += line.UnitPrice * line.Quantity
			s.discount += line.Discount
			s.tax += line.Tax
		}
	}
	s.goods = s.subtotal
	if a.orders[o.ID()].taxIncluded {
		s.goods -= s.tax
	}
	s.food = s.goods + s.tax - s.discount
	return s
}
