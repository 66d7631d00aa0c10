package check

import (
	"fmt"
	"maps"
	"slices"

	"tiffin/cmd/internal/lab/chaos/check/account"
)

// couponLimits fails if a coupon was used beyond a limit, or was refused as used up before it was.
func (c *checker) couponLimits(r *Result) string {
	coupons := c.account().Coupons(&c.Log.Setup)
	for _, code := range slices.Sorted(maps.Keys(coupons)) {
		if !coupons[code].Known {
			continue
		}
		for _, overuse := range coupons[code].Overuses() {
			r.Fail("the coupon %s: %v", code, overuse)
		}
	}
	refusals := 0
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if !account.IsCouponRefusal(call) {
			continue
		}
		code := call.Purchase.Coupon
		coupon, exists := coupons[code]
		if exists && !coupon.Known {
			continue
		}
		refusals++
		justified := exists && coupon.Justifies(call)
		r.require(justified,
			"%s was told at %s that the coupon %q was used up, and it was not", call.Actor, at(call.End), code)
	}
	return fmt.Sprintf("%d refusals", refusals)
}

// couponUses compares the city's count of each coupon's uses with the orders that hold one.
func (c *checker) couponUses(r *Result) string {
	coupons := c.account().Coupons(&c.Log.Setup)
	var uses int64
	for _, code := range slices.Sorted(maps.Keys(coupons)) {
		if !coupons[code].Known {
			continue
		}
		held := coupons[code].Uses()
		counted := c.Final.CouponUses[code]
		uses += held
		r.require(counted == held, "the coupon %s counts %d uses, and %d orders hold it", code, counted, held)
	}
	return fmt.Sprintf("%d uses", uses)
}
