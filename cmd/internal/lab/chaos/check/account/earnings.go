package account

import (
	"cmp"
	"fmt"
	"strings"

	"tiffin/cmd/internal/lab/chaos/history"
)

// Earnings is what a restaurant or a courier gets, in the columns of a statement. Deductions are below 0.
type Earnings struct {
	Sales, Tax, Commission, Coupons, Pay, Tips int64
}

// Plus adds two earnings, column by column.
func (e Earnings) Plus(other Earnings) Earnings {
	return Earnings{
		Sales:      e.Sales + other.Sales,
		Tax:        e.Tax + other.Tax,
		Commission: e.Commission + other.Commission,
		Coupons:    e.Coupons + other.Coupons,
		Pay:        e.Pay + other.Pay,
		Tips:       e.Tips + other.Tips,
	}
}

// Total adds up the columns.
func (e Earnings) Total() int64 { return e.Sales + e.Tax + e.Commission + e.Coupons + e.Pay + e.Tips }

// String names the columns that are not 0.
func (e Earnings) String() string {
	names := []string{"sales", "tax", "commission", "coupons", "pay", "tips"}
	var columns []string
	for i, amount := range []int64{e.Sales, e.Tax, e.Commission, e.Coupons, e.Pay, e.Tips} {
		if amount != 0 {
			columns = append(columns, fmt.Sprint(names[i], " ", amount))
		}
	}
	return cmp.Or(strings.Join(columns, " + "), "nothing")
}

func sale(served Price, rules *history.Rules, coupon history.Coupon) Earnings {
	earnings := Earnings{
		Sales:      served.Subtotal,
		Tax:        served.Tax,
		Commission: -(served.Subtotal * rules.CommissionBasisPoints / wholeInBasisPoints),
	}
	if rules.PricesIncludeTax {
		earnings.Sales -= served.Tax
	}
	// The platform funds every coupon but a restaurant's own.
	if coupon.RestaurantID != "" {
		earnings.Coupons = -served.Discount
	}
	return earnings
}

// courierPay has no part for distance, since the workload's customers live at its restaurants' door.
func courierPay(rules *history.Rules, surgePercent int64) int64 {
	return withSurge(rules.CourierPay, surgePercent)
}
