package rules

import (
	"cmp"

	"tiffin/raftfsm/money"
)

// CourierCashLimit is the most cash that a new job may leave a courier answerable for.
func (r *Rules) CourierCashLimit() int64 {
	const usualOrders = 5
	return cmp.Or(r.MaxCourierCash, min(usualOrders*r.CashLimit, money.Max))
}
