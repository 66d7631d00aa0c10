package rules

import (
	"cmp"

	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// CourierCashLimit is the most cash that a new job may leave a courier answerable for.
func (r *Rules) CourierCashLimit() int64 {
	const usualOrders = 5
	return cmp.Or(r.MaxCourierCash, min(usualOrders*r.CashLimit, money.Max))
}

func (r *Rules) checkCash(c *refusal.Checker) {
	c.AmountRange("cashLimit", r.CashLimit, 0, money.Max)
	c.AmountRange("maxCourierCash", r.MaxCourierCash, 0, money.Max)
	r.checkCashFits(c)
}

// CheckTogether refuses rules that are each in range, but do not go together. Two patches that are good alone can make those.
func (r *Rules) CheckTogether() error {
	var c refusal.Checker
	r.checkCashFits(&c)
	return c.Err()
}

func (r *Rules) checkCashFits(c *refusal.Checker) {
	if r.MaxCourierCash > 0 && r.MaxCourierCash < r.CashLimit {
		c.Fail("maxCourierCash", "must be 0 or at least cashLimit, or no courier could carry the largest cash order")
	}
}
