package account

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

const (
	wholeInBasisPoints = 10_000
	wholeInMillionths  = 1_000_000
)

// Price is what a child, a payer's share of it or a line costs.
type Price struct {
	Subtotal, Discount, Tax, Fee, Tip, Total int64
}

func (p Price) plus(other Price) Price {
	return Price{
		Subtotal: p.Subtotal + other.Subtotal,
		Discount: p.Discount + other.Discount,
		Tax:      p.Tax + other.Tax,
		Fee:      p.Fee + other.Fee,
		Tip:      p.Tip + other.Tip,
		Total:    p.Total + other.Total,
	}
}

func (p Price) food() int64 { return p.Total - p.Fee - p.Tip }

func extras(fee, tip int64) Price { return Price{Fee: fee, Tip: tip, Total: fee + tip} }

type pricedLine struct {
	Price
	payer string
}

// share is one payer's part of a child's fee and tip.
type share struct {
	payer    string
	fee, tip int64
}

// price makes the order's children, each with its price and with what each payer owes for it at first.
func (o *Order) price(setup *history.Setup) error {
	if err := o.checkContents(); err != nil {
		return err
	}
	coupon := setup.Coupons[o.Purchase.Coupon]
	subtotals := make([]int64, len(o.Contents))
	covered := make([]int64, len(o.Contents))
	for i := range o.Contents {
		contents := &o.Contents[i]
		subtotals[i] = sum(lineAmounts(contents, setup))
		if coupon.RestaurantID == "" || coupon.RestaurantID == contents.RestaurantID {
			covered[i] = subtotals[i]
		}
	}
	discounts := spreadWithin(discountOn(sum(covered), coupon), covered)
	fees := o.fees(setup, subtotals)
	tips := spread(o.Purchase.Tip, subtotals)

	for i := range o.Contents {
		child := &Child{ChildContents: &o.Contents[i], Owed: map[string]int64{}, state: Created, since: map[State]time.Time{}}
		child.lines = o.priceLines(child.ChildContents, discounts[i], setup)
		child.shares = o.shareOut(child.lines, fees[i], tips[i])
		for _, share := range child.shares {
			price := child.served(share)
			child.Owed[share.payer] = price.Total
			child.Price = child.Price.plus(price)
		}
		o.Children = append(o.Children, child)
	}
	return nil
}

// checkContents checks that the children hold exactly the items that were asked for, however the city divided them.
func (o *Order) checkContents() error {
	asked := map[string]int64{}
	for i, member := range o.Purchase.Members {
		for _, item := range member.Items {
			asked[fmt.Sprint(item.RestaurantID, "/", item.ItemID, " for member ", i+1)] += item.Quantity
		}
	}
	packed := map[string]int64{}
	for _, contents := range o.Contents {
		for _, line := range contents.Lines {
			packed[fmt.Sprint(contents.RestaurantID, "/", line.ItemID, " for member ", line.Member)] += line.Quantity
		}
	}
	if !maps.Equal(asked, packed) {
		return fmt.Errorf("it has %v, and its customers asked for %v", packed, asked)
	}
	return nil
}

func lineAmounts(contents *ChildContents, setup *history.Setup) []int64 {
	var amounts []int64
	for _, line := range contents.Lines {
		amounts = append(amounts, line.Quantity*setup.Menus[contents.RestaurantID][line.ItemID].Price)
	}
	return amounts
}

func discountOn(subtotal int64, coupon history.Coupon) int64 {
	return min(coupon.Amount+subtotal*coupon.Percent/100, subtotal)
}

// fees gives each child its share of the fixed fee, its own distance and its own surge.
func (o *Order) fees(setup *history.Setup, subtotals []int64) []int64 {
	if o.pricedInVersion1 {
		return o.feesInVersion1(setup, subtotals)
	}
	fees := spread(setup.Rules.DeliveryFee, subtotals)
	for i, child := range o.Contents {
		forDistance := setup.Rules.DeliveryFeePerKm * setup.Meters[child.RestaurantID] / 1000
		fees[i] = withSurge(fees[i]+forDistance, child.SurgePercent)
	}
	return fees
}

// feesInVersion1 spreads one fee, for all the distances and the highest surge.
func (o *Order) feesInVersion1(setup *history.Setup, subtotals []int64) []int64 {
	var meters, surgePercent int64
	for _, child := range o.Contents {
		meters += setup.Meters[child.RestaurantID]
		surgePercent = max(surgePercent, child.SurgePercent)
	}
	fee := setup.Rules.DeliveryFee + setup.Rules.DeliveryFeePerKm*meters/1000
	return spread(withSurge(fee, surgePercent), subtotals)
}

func withSurge(amount, percent int64) int64 { return amount + amount*percent/100 }

func (o *Order) priceLines(contents *ChildContents, discount int64, setup *history.Setup) []pricedLine {
	amounts := lineAmounts(contents, setup)
	discounts := spreadWithin(discount, amounts)
	var lines []pricedLine
	for i, line := range contents.Lines {
		net := amounts[i] - discounts[i]
		dish := setup.Menus[contents.RestaurantID][line.ItemID]
		rate := 100*dish.TaxBasisPoints + dish.TaxPartsPerMillion
		price := Price{Subtotal: amounts[i], Discount: discounts[i], Total: net}
		if setup.Rules.PricesIncludeTax {
			price.Tax = roundHalfUp(net*rate, wholeInMillionths+rate)
		} else {
			price.Tax = roundHalfUp(net*rate, wholeInMillionths)
			price.Total += price.Tax
		}
		lines = append(lines, pricedLine{Price: price, payer: o.payerFor(o.Purchase.Members[line.Member-1])})
	}
	return lines
}

func roundHalfUp(numerator, denominator int64) int64 {
	return (2*numerator + denominator) / (2 * denominator)
}

// payerFor is the member if they gave a card, and otherwise the host.
func (o *Order) payerFor(member history.Member) string {
	if member.Card == "" {
		return o.CustomerID
	}
	return member.CustomerID
}

// shareOut gives each payer the fee in proportion to their lines. The tip is the host's.
func (o *Order) shareOut(lines []pricedLine, fee, tip int64) []share {
	subtotalOf := map[string]int64{}
	for _, line := range lines {
		subtotalOf[line.payer] += line.Subtotal
	}
	var shares []share
	var subtotals []int64
	for _, member := range o.Purchase.Members {
		if member.Card != "" {
			shares = append(shares, share{payer: member.CustomerID})
			subtotals = append(subtotals, subtotalOf[member.CustomerID])
		}
	}
	for i, part := range spread(fee, subtotals) {
		shares[i].fee = part
	}
	shares[0].tip = tip
	return shares
}

// served is the price of a share without the lines that the kitchen did not have. A payer who gets nothing pays no fee.
func (c *Child) served(share share) Price {
	var food Price
	for i, line := range c.lines {
		if line.payer == share.payer && !slices.Contains(c.MissingLines, i+1) {
			food = food.plus(line.Price)
		}
	}
	if food.Subtotal == 0 {
		return extras(0, share.tip)
	}
	return food.plus(extras(share.fee, share.tip))
}
