package command

import (
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

var errNoCash = refusal.New(refusal.CashNotTaken, "paymentMethodId: this city takes no cash")

// checkCashTaken refuses a quote that cannot be paid for in cash under some rules.
func checkCashTaken(quote *order.Quote, cityRules *rules.Rules) error {
	total := quote.Plan.Sums().Total
	switch {
	case cityRules.CashLimit == 0:
		return errNoCash
	case quote.Plan.ShareOf(quote.Members()[0].Number).Total != total:
		return refusal.New(refusal.CashNotTaken, "paymentMethodId: a group can pay in cash only if its host pays for everybody")
	case total > cityRules.CashLimit:
		return refusal.New(refusal.CashNotTaken, "paymentMethodId: cash is taken for up to %d, and the total is %d",
			refusal.Amount(cityRules.CashLimit), refusal.Amount(total))
	}
	return nil
}

// meansCash tells whether a payment method is cash. To the first release it is one more card's id.
func (t *txn) meansCash(methodID string) bool {
	return methodID == order.CashMethod && t.Version() != state.Version1
}

// checkMethod refuses a quote that cannot be paid for with the method that its customer has chosen.
func (t *txn) checkMethod(quote *order.Quote, methodID string) error {
	hasNothingToPay := quote.Plan.ShareOf(quote.Members()[0].Number).Total == 0
	if hasNothingToPay || !t.meansCash(methodID) {
		return t.checkChargeable(quote)
	}
	if err := checkCashTaken(quote, t.Rules()); err != nil {
		return err
	}
	// A debt that is too small for a card stops no other checkout, so it could be run up again and again.
	if t.HasDebt(quote.CustomerID) {
		return refusal.New(refusal.CashNotTaken, "paymentMethodId: something is still owed for an earlier order, so you must pay by card")
	}
	if most := t.Rules().MaxUnpaidOrders; t.CashOrdersBy(quote.CustomerID) >= most {
		return refusal.New(refusal.CashNotTaken,
			"paymentMethodId: you have the most cash orders under way that a customer may have, which is %d", most)
	}
	return t.checkShare(quote, refusal.CashNotTaken, "paymentMethodId")
}

// checkPayable refuses a quote that can be paid for neither in cash nor by card.
func (t *txn) checkPayable(quote *order.Quote) error {
	if checkCashTaken(quote, t.Rules()) == nil {
		return nil
	}
	return t.checkChargeable(quote)
}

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
