package fsmtest

import (
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// checkCall checks the call that has just been frozen, or that none was due.
func (a *auditor) checkCall(o *order.Order, payer int) {
	ours := a.orders[o.ID()].payers[payer]
	p := paymentOf(o, ours.payer)
	if p == nil {
		return
	}
	var call order.Call
	if p.Call != nil {
		call = *p.Call
	}
	if ours.openCall != "" {
		if call.Key == ours.openCall {
			return
		}
		if answer, is := a.last.Command.(*command.ConfirmCall); !is || answer.Result.Key != ours.openCall {
			a.t.Fatalf("%s was closed without its answer, by %+v", ours.openCall, a.last.Command)
		}
	}
	ours.openCall = call.Key

	var got, want capture
	if call.Kind == order.Capture {
		got = capture{call.Amount, call.KeepHold}
	}
	if p.Intent.Hold == order.HoldOpen && !ours.captureRefused {
		want = a.captureDue(o, payer)
	}
	if got != want {
		a.t.Fatalf("%s has the call %+v, want the capture %+v; the provider has %+v",
			o.ID(), call, want, a.provider.payments[ours.bill])
	}
	if owes := a.orders[o.ID()].owedBy(payer); call.Kind == order.Authorise && call.Amount != owes-owes%a.provider.terms.Step {
		a.t.Fatalf("%s asks %s for %d, who owes %d", o.ID(), ours.payer, call.Amount, owes)
	}
	if call.Kind == order.Refund {
		a.checkRefund(o, payer, call.Amount)
	}
}

type capture struct {
	amount     int64
	moreToCome bool
}

// captureDue is the table of captures in docs/money.md.
func (a *auditor) captureDue(o *order.Order, payer int) capture {
	held := a.provider.payments[a.orders[o.ID()].payers[payer].bill]
	terms := a.provider.terms
	onDelivery := a.state().RulesOf(o).Capture == rules.CaptureOnDelivery
	var due int64
	waiting := false
	for _, child := range a.orders[o.ID()].children {
		if child.state == order.Created || child.state == order.PendingAccept || onDelivery && child.state.Live() {
			waiting = true
		} else {
			due += child.shares[payer].owes
		}
	}
	amount := due/terms.Step*terms.Step - held.Captured
	switch {
	case amount < terms.Minimum || (waiting && held.Captures != order.CaptureSeveral):
		return capture{}
	case held.Captures == order.CaptureWhole:
		return capture{amount: held.Authorised}
	default:
		return capture{amount, waiting}
	}
}

// checkRefund lets each minor unit that is due back be sent to the card once, whether or not it arrives.
func (a *auditor) checkRefund(o *order.Order, payer int, amount int64) {
	ours := a.orders[o.ID()].payers[payer]
	held := a.provider.payments[ours.bill]
	dueBack := held.Captured + ours.books[ledger.Settled] - a.orders[o.ID()].owedBy(payer)
	rounding := (a.provider.terms.Step - 1) * int64(len(held.sentBack)+1)
	if sumOf(held.sentBack)+amount > dueBack+rounding {
		a.t.Fatalf("%s sends back %d after %v, and only %d was ever due", o.ID(), amount, held.sentBack, dueBack)
	}
	if paymentOf(o, ours.payer).DisputeStage() == order.DisputeOpen {
		a.t.Fatalf("%s sends back %d while it knows that a bank is deciding", o.ID(), amount)
	}
	onCard := ours.books[ledger.Provider]
	for _, try := range debtBills(o, ours.payer) {
		other := paymentOf(o, try.payer)
		onCard -= other.Intent.Captured - other.Refunded() - other.Manual.ChargedBack
	}
	if amount > onCard {
		a.t.Fatalf("%s sends back %d, and refunds and chargebacks have left only %d", o.ID(), amount, onCard)
	}
}
