package workload

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// Final is what the city holds of a run once it is over.
type Final struct {
	Customers int           `json:"customers"` // who came to order
	Orders    []FinalOrder  `json:"orders"`
	Prices    map[int]int64 `json:"prices"` // of the publisher's menus, by version

	Statements map[string]Statement `json:"statements"` // by restaurant or courier
	Balances   map[string]int64     `json:"balances"`   // of the city's books
	CouponUses map[string]int64     `json:"couponUses"` // by code
	Reports    *Reports             `json:"reports"`    // nil if the city is not the run's own, or is at version 1
}

// Statement is a restaurant's or courier's statement for the days of the run.
type Statement struct {
	Totals  *api.Earnings       `json:"totals"` // nil if there were more lines than a statement may have
	Lines   []api.StatementLine `json:"lines"`
	Balance int64               `json:"balance"`
}

// FinalOrder is an order as support sees it.
type FinalOrder struct {
	api.Order
	Events         []api.AuditEvent `json:"events"`
	Ledger         []api.Entry      `json:"ledger"`
	AwaitsProvider bool             `json:"moving"` // its payment still waits for the provider
}

// Reference is that of the purchase from which the order came.
func (o *FinalOrder) Reference() string {
	if o.Address == nil {
		return ""
	}
	return o.Address.Text
}

// Payers is who pays for the order. An ordinary one has a single share, which is all of it.
func (o *FinalOrder) Payers() []api.Share {
	if o.GroupID != "" {
		return slices.DeleteFunc(slices.Clone(o.Members), func(share api.Share) bool { return share.Total == 0 })
	}
	whole := api.Share{Sums: o.Sums, Payment: o.Payment}
	for _, child := range o.Children {
		whole.Refunded += child.Refunded
	}
	return []api.Share{whole}
}

// GroupOrders counts the group orders, and those of them that a declined card ended.
func (f *Final) GroupOrders() (all, declined int) {
	isDecline := func(event api.AuditEvent) bool { return event.Event == order.EventPaymentDeclined.String() }
	for i := range f.Orders {
		o := &f.Orders[i]
		if o.GroupID == "" {
			continue
		}
		all++
		if slices.ContainsFunc(o.Events, isDecline) {
			declined++
		}
	}
	return all, declined
}

// IsSettled tells whether the order has ended, and its money has stopped moving.
func (o *FinalOrder) IsSettled() bool { return HasEnded(o.Order) && !o.AwaitsProvider }
