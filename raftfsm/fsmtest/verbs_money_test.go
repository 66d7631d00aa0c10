package fsmtest

import (
	"cmp"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

var refundStatuses = map[string]order.RefundStatus{
	"pending":   order.RefundPending,
	"succeeded": order.RefundSucceeded,
	"failed":    order.RefundFailed,
}

var _ = declare("terms", setTerms)

// terms MINIMUM STEP is a new leader whose provider has those.
func setTerms(s *script, w words) raftfsm.Request {
	s.provider.terms = order.Terms{Minimum: s.number(w.args[0]), Step: s.number(w.args[1])}
	return newLeader(s, w)
}

// bill reads ORDER [payer=], where the payer is whoever placed it unless named.
func (s *script) bill(w words) bill {
	id := s.id(w.args[0]).Order
	payer := w.take("payer")
	if o := s.state().Order(id); o != nil {
		payer = cmp.Or(payer, o.Quote.CustomerID)
	}
	return bill{id, payer}
}

var _ = declare("provider", callProvider)

// provider ORDER [payer=] [refuse=CODE] [refund=STATUS] [reply=lost] makes the frozen call.
// provider ORDER again=NUMBER-KIND repeats an old answer, as a deposed leader may.
func callProvider(s *script, w words) raftfsm.Request {
	id := s.bill(w)
	cmd := &command.ConfirmCall{OrderID: id.order}
	if named := w.take("again"); named != "" {
		cmd.Result = s.provider.answers["tiffin-"+id.order.String()+"-1."+named].result
		return raftfsm.Request{Command: cmd}
	}
	asked := paymentOf(s.state().Order(id.order), id.payer)
	if asked == nil || asked.Call == nil {
		s.t.Fatalf("%s has no frozen call for %s", w.args[0], id.payer)
	}
	cmd.Result = s.provider.answer(id, asked, w.take("refuse"), refundStatuses[cmp.Or(w.take("refund"), "succeeded")])
	if w.take("reply") == "lost" {
		return raftfsm.Request{}
	}
	return raftfsm.Request{Command: cmd}
}

var _ = declare("meanwhile", meanwhile)

// meanwhile ORDER authenticated|unauthenticated|lapsed|refund STATUS|gift AMOUNT [payer=] is what
// happens at the provider without a call. Tiffin is not told.
func meanwhile(s *script, w words) raftfsm.Request {
	held := s.provider.payments[s.bill(w)]
	switch what := w.args[1]; {
	case held == nil:
	case what == "authenticated" && held.Hold == order.HoldNeedsAction:
		held.Hold = order.HoldOpen
		held.Authorised = held.amount
	case what == "unauthenticated":
		held.failedAuth = true
	case what == "lapsed":
		held.Hold = order.HoldClosed
	case what == "refund" && len(held.refunds) > 0:
		last := &held.refunds[len(held.refunds)-1]
		last.Status = max(last.Status, refundStatuses[w.args[2]])
	case what == "gift" && held.refunded()+s.number(w.args[2]) <= held.Captured:
		held.gifts += held.addRefund(s.number(w.args[2]), order.RefundSucceeded).Amount
	}
	return raftfsm.Request{}
}

var _ = declare("webhook", webhook)

// webhook ORDER [payer=]
func webhook(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Command: &command.HearNotice{ID: s.id(w.args[0]), Notice: order.Notice{IntentID: s.bill(w).intentID()}}}
}

var _ = declare("check", check)

// check ORDER [payer=] is the customer's app saying that 3-D Secure is over.
func check(s *script, w words) raftfsm.Request {
	payer := order.Actor{Role: order.Customer, ID: customerOf(s.bill(w).payer)}
	return raftfsm.Request{Actor: payer, Command: &command.HearNotice{ID: s.id(w.args[0]), Notice: order.Notice{OfHold: true}}}
}

var _ = declare("coupon", putCoupon)

// coupon CODE amount=|percent= [at=RESTAURANT] [uses=] [each=] [seconds=]
func putCoupon(s *script, w words) raftfsm.Request {
	terms := catalog.Coupon{
		Amount: s.number(w.take("amount")), Percent: s.number(w.take("percent")),
		MaxUses: s.number(w.take("uses")), MaxUsesPerCustomer: s.number(w.take("each")),
	}
	if at := w.take("at"); at != "" {
		terms.RestaurantID = "blr." + at
	}
	if seconds := s.number(w.take("seconds")); seconds != 0 {
		terms.ExpiresAt = s.now.Plus(seconds)
	}
	return raftfsm.Request{Actor: operator, Command: &command.PutCoupon{Code: w.args[0], Terms: terms}}
}

var _ = declare("refund", refund)

// refund CHILD AMOUNT [for=CUSTOMER] [chargeTo=restaurant]
func refund(s *script, w words) raftfsm.Request {
	cmd := &command.Refund{ID: s.id(w.args[0]), Amount: s.number(w.args[1]), Reason: "cold", CustomerID: w.take("for")}
	cmd.ChargeRestaurant = w.take("chargeTo") == "restaurant"
	return raftfsm.Request{Actor: support, Command: cmd}
}

var (
	_ = declare("settle", adjust(order.SettleDebt))
	_ = declare("write-off", adjust(order.WriteOffDebt))
	_ = declare("repay", adjust(order.RepayRefund))
	_ = declare("chargeback", adjust(order.ChargeBack))
)

// adjust makes the verb `VERB ORDER [amount=] [payer=]`.
func adjust(kind order.Adjustment) verb {
	return func(s *script, w words) raftfsm.Request {
		cmd := &command.Adjust{ID: s.id(w.args[0]), Kind: kind, Amount: s.number(w.take("amount")), CustomerID: customerOf(w.take("payer"))}
		return raftfsm.Request{Actor: support, Command: cmd}
	}
}

var _ = declare("arrive", arrive)

// arrive COURIER is their position reaching the restaurant.
func arrive(s *script, w words) raftfsm.Request {
	courier := s.state().Courier("blr." + w.args[0])
	return raftfsm.Request{Command: &command.Arrive{CourierID: courier.ID, Children: courier.Jobs}}
}
