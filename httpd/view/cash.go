package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// cashFor shows what is paid at the door for a child. It is nil unless the order is paid in cash.
func cashFor(o *order.Order, seq int) *int64 {
	if !o.IsCash() {
		return nil
	}
	return new(o.CashFor(seq))
}

// cashOf adds up what is to be taken for some children.
func (v Viewer) cashOf(children []order.ChildID) (sum int64) {
	for _, id := range children {
		// A broken order must not break the whole list of couriers.
		state.Guard(func() { sum += v.State.Order(id.Order).CashFor(id.Seq) })
	}
	return sum
}

// courierCash shows the cash that a courier is answerable for. It is nil if they have none, and the city takes none.
func (v Viewer) courierCash(courier *state.Courier) *api.CourierCash {
	shown := api.CourierCash{Owed: v.State.CashOwedBy(courier.ID), ToCollect: v.cashOf(courier.Jobs)}
	if cityRules := v.State.Rules(); cityRules.CashLimit > 0 {
		shown.Limit = cityRules.CourierCashLimit()
	}
	if shown == (api.CourierCash{}) {
		return nil
	}
	return &shown
}
