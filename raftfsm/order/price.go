package order

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

func (l *Line) amount() int64 { return l.UnitPrice * l.Quantity }

func (b *bag) seller() *Seller { return b.menuLines[0].seller }

// feeRule gives each bag its delivery fee.
type feeRule func(bags []*bag, subtotals []int64, cityRules *rules.Rules) []int64

// ownFees shares out only the fixed part of the fee. Each bag pays for its own distance
// and its own surge, so that a child which fails takes them with it.
func ownFees(bags []*bag, subtotals []int64, cityRules *rules.Rules) []int64 {
	fees := money.Spread(cityRules.DeliveryFee, subtotals)
	for i, bag := range bags {
		fees[i] = cityRules.FeeFor(fees[i], bag.seller().Meters, bag.seller().SurgePercent)
	}
	return fees
}

// markCommissionFree notes in each line what the restaurant does not earn: tax that the price includes, and a discount
// that it funds itself. It goes by line so that the commission is still right when the kitchen does not have some.
func (p *Plan) markCommissionFree() {
	for i := range p.Parts {
		for j := range p.Parts[i].Lines {
			line := &p.Parts[i].Lines[j]
			line.CommissionFree = p.commissionFreeOf(line)
		}
	}
}

func (p *Plan) commissionFreeOf(line *Line) (amount int64) {
	if p.TaxIncluded {
		amount += line.Tax
	}
	if p.RestaurantsCoupon {
		amount += line.Discount
	}
	return amount
}

// price turns bags into parts. coupon may be nil.
func price(bags []*bag, feesOf feeRule, tip int64, coupon *catalog.Coupon, cityRules *rules.Rules) []Part {
	parts := make([]Part, len(bags))
	subtotals := make([]int64, len(bags))
	for i, bag := range bags {
		for j := range bag.menuLines {
			subtotals[i] += bag.menuLines[j].amount()
		}
	}
	discounts := discountsOf(bags, subtotals, coupon)
	fees := feesOf(bags, subtotals, cityRules)
	tips := money.Spread(tip, subtotals)
	for i, bag := range bags {
		seller := bag.seller()
		sums := money.Sums{Subtotal: subtotals[i], Discount: discounts[i], Fee: fees[i], Tip: tips[i]}
		lines := priceLines(bag, sums.Discount, cityRules.PricesIncludeTax)
		for j := range lines {
			sums.Tax += lines[j].Tax
		}
		parts[i] = Part{
			RestaurantID: seller.Restaurant.ID,
			MenuVersion:  seller.Menu.Version,
			Meters:       seller.Meters,
			PrepSeconds:  seller.Restaurant.Profile.PrepSeconds,
			BusySeconds:  seller.BusySeconds,
			SurgePercent: seller.SurgePercent,
			Lines:        lines,
			Load:         bag.load(cityRules.KeepApart),
			Sums:         sums.Totalled(cityRules.PricesIncludeTax),
		}
	}
	return parts
}

// discountsOf spreads a coupon over the bags that it applies to.
func discountsOf(bags []*bag, subtotals []int64, coupon *catalog.Coupon) []int64 {
	covered := make([]int64, len(bags))
	if coupon == nil {
		return covered
	}
	var sum int64
	for i, bag := range bags {
		if coupon.Covers(bag.seller().Restaurant.ID) {
			covered[i] = subtotals[i]
			sum += subtotals[i]
		}
	}
	return money.SpreadWithin(coupon.Off(sum), covered)
}

// priceLines spreads a bag's discount over its lines, and taxes what is left of each.
func priceLines(bag *bag, discount int64, pricesIncludeTax bool) []Line {
	lines, amounts := make([]Line, len(bag.menuLines)), make([]int64, len(bag.menuLines))
	for i := range bag.menuLines {
		lines[i], amounts[i] = bag.menuLines[i].Line, bag.menuLines[i].amount()
	}
	for i, off := range money.SpreadWithin(discount, amounts) {
		lines[i].Discount = off
		lines[i].Tax = money.Tax(amounts[i]-off, bag.menuLines[i].item.TaxRate(), pricesIncludeTax)
	}
	return lines
}
