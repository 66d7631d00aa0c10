package command

import (
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

var errNoCash = refusal.New(refusal.CashNotTaken, "paymentMethodId: this city takes no cash")

// withinCashLimit tells whether a courier may be offered a trip. If it adds cash to their jobs, then all its
// cash and what they owe must be within the limit that the added order was placed under.
func (t *txn) withinCashLimit(courier *state.Courier, trip []order.ChildID) bool {
	var cash int64
	limit, addsCash := int64(money.Max), false
	for _, id := range trip {
		t.NoteWorkingOn(id.Order)
		o := t.Order(id.Order)
		cash += o.CashFor(id.Seq)
		if o.CashFor(id.Seq) > 0 && o.Child(id.Seq).CourierID == "" {
			limit, addsCash = min(limit, t.RulesOf(o).CourierCashLimit()), true
		}
	}
	return !addsCash || t.CashOwedBy(courier.ID)+cash <= limit
}
