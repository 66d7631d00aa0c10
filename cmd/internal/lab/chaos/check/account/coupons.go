package account

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

// HoldsCoupon tells whether the order counts as a use of its coupon. The use is given back if
// nothing is delivered, unless the customer cancelled after acceptance.
func (o *Order) HoldsCoupon() bool {
	return slices.ContainsFunc(o.Children, func(child *Child) bool {
		byCustomerAfterAcceptance := child.Ending == ByCustomer && !slices.Contains(beforeAcceptance, child.EndedFrom)
		return child.Ending == "" || child.Ending == Delivered || byCustomerAfterAcceptance
	})
}

// givenBack is when the order stopped holding its use.
func (o *Order) givenBack() span {
	if o.HoldsCoupon() {
		return span{earliest: never, latest: never}
	}
	return o.lastEnded
}

// CouponUse is what the account knows of one coupon.
type CouponUse struct {
	history.Coupon
	orders     []*Order
	byCustomer map[string][]*Order
	// Known is false if an order with the coupon is not settled. The coupon cannot be checked then.
	Known bool
}

// Coupons gives each of the run's coupons, by code.
func (a *Account) Coupons(setup *history.Setup) map[string]*CouponUse {
	coupons := map[string]*CouponUse{}
	for code, terms := range setup.Coupons {
		coupons[code] = &CouponUse{Coupon: terms, byCustomer: map[string][]*Order{}, Known: true}
	}
	for _, o := range a.Orders {
		if o.Purchase == nil || o.Purchase.Coupon == "" {
			continue
		}
		coupon := coupons[o.Purchase.Coupon]
		coupon.orders = append(coupon.orders, o)
		coupon.byCustomer[o.CustomerID] = append(coupon.byCustomer[o.CustomerID], o)
		coupon.Known = coupon.Known && o.Settled()
	}
	return coupons
}

// Uses is how many orders hold the coupon at the end.
func (c *CouponUse) Uses() int64 {
	return count(c.orders, (*Order).HoldsCoupon)
}

// Overuses lists the orders that were placed although a limit had certainly been reached.
func (c *CouponUse) Overuses() []error {
	var found []error
	for _, o := range c.orders {
		// By then this order had been placed. The others counted here had been too, and all still held their use.
		moment := min(o.placed.latest, o.givenBack().earliest)
		heldThen := func(other *Order) bool {
			return other.placed.latest <= moment && moment <= other.givenBack().earliest
		}
		if c.MaxUses > 0 && count(c.orders, heldThen) > c.MaxUses {
			found = append(found, fmt.Errorf("with %s it had more than its %d uses", o.OrderID, c.MaxUses))
		}
		if c.MaxUsesPerCustomer > 0 && count(c.byCustomer[o.CustomerID], heldThen) > c.MaxUsesPerCustomer {
			err := fmt.Errorf("with %s, %s had more than their %d uses", o.OrderID, o.CustomerID, c.MaxUsesPerCustomer)
			found = append(found, err)
		}
	}
	return found
}

// IsCouponRefusal tells whether a call was refused because its coupon had been used up.
func IsCouponRefusal(call *history.Call) bool {
	return call.Code == refusal.CouponExhausted && call.Purchase != nil
}

// Justifies tells whether one of the coupon's limits may have been reached during a call that was refused.
func (c *CouponUse) Justifies(refused *history.Call) bool {
	mayHaveHeld := func(o *Order) bool {
		return o.placed.earliest <= refused.End && o.givenBack().latest >= refused.Start
	}
	_, customerID := splitActor(refused.Actor)
	usedUp := c.MaxUses > 0 && count(c.orders, mayHaveHeld) >= c.MaxUses
	usedUpByCustomer := c.MaxUsesPerCustomer > 0 && count(c.byCustomer[customerID], mayHaveHeld) >= c.MaxUsesPerCustomer
	return usedUp || usedUpByCustomer
}

func count(orders []*Order, counts func(*Order) bool) int64 {
	var total int64
	for _, o := range orders {
		if counts(o) {
			total++
		}
	}
	return total
}
