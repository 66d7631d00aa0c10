package account

import (
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
)

// holding is an order that was placed at one moment and, unless until is never, came to nothing at another.
func holding(customerID string, from, until history.Moment) *Order {
	ending := Rejected
	if until == never {
		ending = Delivered
	}
	return &Order{
		Facts:     &Facts{CustomerID: customerID},
		Purchase:  &history.Purchase{Coupon: "TEN"},
		Children:  []*Child{{Ending: ending}},
		placed:    span{from, from + 1},
		lastEnded: span{until, until + 1},
	}
}

func TestACouponsLimitsHoldAtEveryMoment(t *testing.T) {
	once, onceEach := history.Coupon{MaxUses: 1}, history.Coupon{MaxUsesPerCustomer: 1}
	refused := &history.Call{Actor: customer, Start: 50, End: 51}
	for name, test := range map[string]struct {
		terms               history.Coupon
		orders              []*Order
		uses                int64
		overused, justified bool
	}{
		"used up":                      {once, []*Order{holding(ben, 10, never)}, 1, false, true},
		"used twice":                   {once, []*Order{holding(ben, 10, never), holding(asha, 20, never)}, 2, true, true},
		"used twice for a while":       {once, []*Order{holding(ben, 10, 30), holding(asha, 20, 40)}, 0, true, false},
		"given back, and used again":   {once, []*Order{holding(ben, 10, 30), holding(asha, 60, never)}, 1, false, false},
		"given back during a refusal":  {once, []*Order{holding(ben, 10, 50)}, 0, false, true},
		"used by other customers":      {onceEach, []*Order{holding(ben, 10, never), holding(chitra, 20, never)}, 2, false, false},
		"used twice by one customer":   {onceEach, []*Order{holding(asha, 10, never), holding(asha, 20, never)}, 2, true, true},
		"a customer's use, given back": {onceEach, []*Order{holding(asha, 10, 30)}, 0, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			account := Account{Orders: test.orders}
			coupon := account.Coupons(&history.Setup{Coupons: map[string]history.Coupon{"TEN": test.terms}})["TEN"]
			overused := len(coupon.Overuses()) > 0
			if coupon.Uses() != test.uses || overused != test.overused || coupon.Justifies(refused) != test.justified {
				t.Errorf("%d uses; overused: %v; the refusal is justified: %v",
					coupon.Uses(), overused, coupon.Justifies(refused))
			}
		})
	}
}
