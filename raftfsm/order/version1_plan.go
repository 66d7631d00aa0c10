package order

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/rules"
)

// A cell of version 1 prices in the apply, so every replica must get the plan that the first release gets.
// This file has what that release does differently. The rest is shared with NewPlan, and a test pins its
// results: before you change what the shared code gives, copy it here.

// NewPlanInVersion1 is NewPlan as the first release has it. Every line bears commission in full.
func NewPlanInVersion1(cart *Cart, sellers map[string]*Seller, coupon *catalog.Coupon, cityRules *rules.Rules) (Plan, error) {
	return planWith(feesInVersion1, cart, sellers, coupon, cityRules)
}

// feesInVersion1 makes one fee of all the distances and the highest surge, and spreads it by subtotal.
func feesInVersion1(bags []*bag, subtotals []int64, cityRules *rules.Rules) []int64 {
	var meters, surge int64
	for _, bag := range bags {
		meters += bag.seller().Meters
		surge = max(surge, bag.seller().SurgePercent)
	}
	fee := cityRules.DeliveryFee + cityRules.DeliveryFeePerKm*meters/1000
	return money.Spread(fee+fee*surge/100, subtotals)
}
