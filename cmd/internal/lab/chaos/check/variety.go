package check

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/raftfsm/refusal"
)

// enoughForVariety is a number of orders so large that chance alone will leave no feature out.
const enoughForVariety = 400

// The features that a run has to exercise.
const (
	platformsCoupon   = "a platform's coupon"
	restaurantsCoupon = "a restaurant's coupon"
	totalLimit        = "a coupon's limit in total"
	customersLimit    = "a coupon's limit for a customer"
	tip               = "a tip"
	tax               = "tax"
	supportRefund     = "a partial refund"
	missingLine       = "a missing line"
	scheduled         = "a scheduled order"
	backingOut        = "a restaurant backing out"
	undeliverable     = "an undeliverable order"

	disputedRefund  = "a refund of a charge that was taken back"
	wrongCode       = "a wrong hand-over code"
	suspension      = "a suspended customer"
	supersededOrder = "the limit on unpaid orders"
	droppedQuote    = "the limit on open quotes"
)

var features = []string{
	platformsCoupon, restaurantsCoupon, totalLimit, customersLimit, tip, tax,
	supportRefund, missingLine, scheduled, backingOut, undeliverable,
}

// laterFeatures need a city of the run's own, at version 2. Some are rare, so they also need twice as many orders.
var laterFeatures = []string{disputedRefund, wrongCode, suspension, supersededOrder, droppedQuote}

// variety fails a long run that never used some feature, because the account cannot find a bug in what a run never did.
func (c *checker) variety(r *Result) string {
	counts := c.countFeatures()
	orders := len(c.Final.Orders)
	required := features
	if !c.Attached && c.Log.Upgrade.OldUntil == 0 && orders >= 2*enoughForVariety {
		required = slices.Concat(features, laterFeatures)
	}
	rarest := required[0]
	for _, feature := range required {
		if counts[feature] < counts[rarest] {
			rarest = feature
		}
		r.require(counts[feature] > 0 || orders < enoughForVariety, "%d orders never exercised %s", orders, feature)
	}
	return fmt.Sprintf("the rarest feature, %s, came up %d times", rarest, counts[rarest])
}

// countFeatures counts what took effect, and not what was only asked for.
func (c *checker) countFeatures() map[string]int {
	counts := map[string]int{}
	note := func(feature string, happened bool) {
		if happened {
			counts[feature]++
		}
	}
	for o := range c.settled {
		note(scheduled, o.Waited)
		note(supersededOrder, o.Superseded())
		note(disputedRefund, o.Payers(c.Terms)[0].MayBeUnrefunded > 0)
		for _, child := range o.Children {
			restaurantPaidNoCoupon := child.Restaurant.Sales > 0 && child.Restaurant.Coupons == 0
			note(platformsCoupon, child.Price.Discount > 0 && restaurantPaidNoCoupon)
			note(restaurantsCoupon, child.Restaurant.Coupons != 0)
			note(tip, child.Courier.Tips > 0)
			note(tax, child.Restaurant.Tax > 0)
			note(supportRefund, child.SupportRefund > 0 && child.SupportRefund < child.Price.Total)
			note(missingLine, len(child.MissingLines) > 0)
			endedByRestaurant := child.Ending == account.ByRestaurant && child.EndedBy == "restaurant"
			note(backingOut, endedByRestaurant && child.EndedFrom != account.PendingAccept)
			note(undeliverable, child.Ending != account.Delivered && child.EndedBy == "courier")
		}
	}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		note(wrongCode, call.Code == refusal.WrongCode)
		note(suspension, call.Code == refusal.Forbidden && call.Purchase != nil)
		note(droppedQuote, call.Code == refusal.QuoteExpired && call.Purchase != nil && call.Purchase.QuoteIsDropped())
		if account.IsCouponRefusal(call) {
			coupon := c.Log.Setup.Coupons[call.Purchase.Coupon]
			note(totalLimit, coupon.MaxUses > 0)
			note(customersLimit, coupon.MaxUsesPerCustomer > 0)
		}
	}
	return counts
}
