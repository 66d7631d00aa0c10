package account

import (
	"cmp"
	"fmt"
	"strings"

	"tiffin/cmd/internal/lab/chaos/history"
)

// Earnings is what a restaurant or a courier gets, in the columns of a statement. Deductions are below 0.
type Earnings struct {
	Sales, Tax, Commission, Coupons, Pay, Tips, Refunds, Adjustments int64
	// These two move money that has been earned, or is held for the platform.
	Cash, Payouts int64
}

// Plus adds two earnings, column by column.
func (e Earnings) Plus(other Earnings) Earnings {
	return Earnings{
		Sales:       e.Sales + other.Sales,
		Tax:         e.Tax + other.Tax,
		Commission:  e.Commission + other.Commission,
		Coupons:     e.Coupons + other.Coupons,
		Pay:         e.Pay + other.Pay,
		Tips:        e.Tips + other.Tips,
		Refunds:     e.Refunds + other.Refunds,
		Adjustments: e.Adjustments + other.Adjustments,
		Cash:        e.Cash + other.Cash,
		Payouts:     e.Payouts + other.Payouts,
	}
}

// Total adds up the columns.
func (e Earnings) Total() int64 { return sum(e.columns()) }

// Earned is the part of Total that the platform bears.
func (e Earnings) Earned() int64 { return e.Total() - e.Cash - e.Payouts }

func (e Earnings) columns() []int64 {
	return []int64{e.Sales, e.Tax, e.Commission, e.Coupons, e.Pay, e.Tips, e.Refunds, e.Adjustments, e.Cash, e.Payouts}
}

// String names the columns that are not 0.
func (e Earnings) String() string {
	names := []string{"sales", "tax", "commission", "coupons", "pay", "tips", "refunds", "adjustments", "cash", "payouts"}
	var columns []string
	for i, amount := range e.columns() {
		if amount != 0 {
			columns = append(columns, fmt.Sprint(names[i], " ", amount))
		}
	}
	return cmp.Or(strings.Join(columns, " + "), "nothing")
}

func (o *Order) sale(served Price, setup *history.Setup) Earnings {
	earnings := Earnings{Sales: served.Subtotal, Tax: served.Tax}
	if setup.Rules.PricesIncludeTax {
		earnings.Sales -= served.Tax
	}
	// The platform funds every coupon but a restaurant's own.
	if setup.Coupons[o.Purchase.Coupon].RestaurantID != "" {
		earnings.Coupons = -served.Discount
	}
	base := earnings.Sales + earnings.Coupons
	if o.pricedInVersion1 {
		base = served.Subtotal
	}
	earnings.Commission = -(base * setup.Rules.CommissionBasisPoints / wholeInBasisPoints)
	return earnings
}

func courierPay(setup *history.Setup, child *ChildContents) int64 {
	forDistance := setup.Rules.CourierPayPerKm * setup.Meters[child.RestaurantID] / 1000
	return withSurge(setup.Rules.CourierPay+forDistance, child.SurgePercent)
}
