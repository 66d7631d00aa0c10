package fsmtest

import (
	"fmt"
	"slices"
	"testing"

	"tiffin/raftfsm/order"
)

// provider is a model of the payment provider, with books of its own. It fails the test
// if it is asked for anything that the real one would not do, or should never be asked.
type provider struct {
	t        *testing.T
	terms    order.Terms
	payments map[bill]*payment
	answers  map[string]answered // by key
}

// bill is one payer's part of an order or, for a payer such as asha#2, one of their tries at paying its debt.
type bill struct {
	order order.ID
	payer string
}

func billOf(o *order.Order, p *order.Payment) bill {
	payer := o.Quote.Member(p.Payer).CustomerID
	try := 0
	for i := 0; &o.Payments[i] != p; i++ {
		if o.Payments[i].Payer == p.Payer {
			try++
		}
	}
	if try > 0 {
		payer += fmt.Sprint("#", try)
	}
	return bill{o.ID(), payer}
}

// paymentOf is nil for somebody who had nothing to pay.
func paymentOf(o *order.Order, payer string) *order.Payment {
	for i := range o.Payments {
		if billOf(o, &o.Payments[i]).payer == payer {
			return &o.Payments[i]
		}
	}
	return nil
}

func (b bill) intentID() string { return "intent-" + b.payer }

type payment struct {
	order.Intent
	amount     int64
	refunds    []order.CardRefund
	saved      *order.Card
	failedAuth bool
	gifts      int64   // refunded at the provider, without a call from Tiffin
	sentBack   []int64 // the refunds that Tiffin asked for, even those that were refused or failed
	dispute    *dispute
}

type answered struct {
	call   order.Call
	result order.CallResult
}

// captures says how each card may be captured, by method id. Any other card allows one partial capture.
var captures = map[string]order.Captures{"several": order.CaptureSeveral, "whole": order.CaptureWhole}

const card3DS = "3ds"

func newProvider(t *testing.T, terms order.Terms) *provider {
	return &provider{t: t, terms: terms, payments: map[bill]*payment{}, answers: map[string]answered{}}
}

func (p *payment) refunded() (sum int64) {
	for _, refund := range p.refunds {
		if refund.Status != order.RefundFailed {
			sum += refund.Amount
		}
	}
	return sum
}

func (p *provider) require(holds bool, id bill, call order.Call, why string) {
	if !holds {
		p.t.Fatalf("%s: %+v on %+v", why, call, p.payments[id])
	}
}

// answer makes a call once, and gives the same answer to every repeat. A refund starts in the given status.
func (p *provider) answer(id bill, asked *order.Payment, refusal string, status order.RefundStatus) order.CallResult {
	call := *asked.Call
	if first, seen := p.answers[call.Key]; seen {
		p.require(first.call == call, id, call, "a key was used for two requests")
		if call.Kind != order.LookUp {
			return first.result
		}
	}
	p.require(call.Amount%p.terms.Step == 0, id, call, "the amount is not a whole step")
	p.require(call.Amount > 0 || call.Kind == order.Void || call.Kind == order.LookUp, id, call, "there is no amount")
	result := order.CallResult{Key: call.Key}
	switch held := p.payments[id]; call.Kind {
	case order.Authorise:
		p.require(held == nil, id, call, "a second authorisation")
		result.Refusal = p.authorise(id, asked, refusal)
	case order.Capture:
		result.Refusal = p.capture(id, call, refusal)
	case order.Void:
		held.Hold = order.HoldClosed
	case order.Refund:
		if held.isChargedBack() {
			result = held.refuseDisputedRefund(asked)
		} else {
			result.Refusal, result.Refunds = p.refund(id, call, refusal, status)
		}
	case order.LookUp:
		result.Refunds = slices.Clone(held.refunds)
		result.Disputes = held.shownDisputes()
		if held.failedAuth && held.Hold == order.HoldNeedsAction {
			result.Refusal = "authentication_failed"
		}
	}
	if call.Kind != order.Refund {
		result.Intent = p.payments[id].Intent
		result.Saved = p.payments[id].saved
	}
	p.answers[call.Key] = answered{call, result}
	return result
}

func (p *provider) authorise(id bill, asked *order.Payment, refusal string) string {
	p.require(asked.Call.Amount >= p.terms.Minimum, id, *asked.Call, "below the minimum")
	held := &payment{Intent: order.Intent{ID: id.intentID(), Captures: captures[asked.Card.MethodID]}, amount: asked.Call.Amount}
	p.payments[id] = held
	if asked.SaveCard {
		held.saved = &order.Card{MethodID: "saved-" + asked.Card.MethodID, OwnerID: "owner", Last4: "4242"}
	}
	switch {
	case refusal != "":
		held.Hold = order.HoldClosed
	case asked.Card.MethodID == card3DS:
		held.Hold = order.HoldNeedsAction
		held.ClientSecret = "secret"
	default:
		held.Hold = order.HoldOpen
		held.Authorised = held.amount
	}
	return refusal
}

func (p *provider) capture(id bill, call order.Call, refusal string) string {
	held := p.payments[id]
	p.require(call.Amount >= p.terms.Minimum, id, call, "below the minimum")
	p.require(held.Captured+call.Amount <= held.Authorised, id, call, "more than is held")
	isOnlyCapture := held.Captured == 0 && !call.KeepHold
	p.require(held.Captures == order.CaptureSeveral || isOnlyCapture, id, call, "several captures of a card that allows one")
	isWhole := call.Amount == held.Authorised
	p.require(held.Captures != order.CaptureWhole || isWhole, id, call, "part of a card that allows only all")
	if held.Hold != order.HoldOpen {
		return "expired"
	} else if refusal != "" {
		return refusal
	}
	held.Captured += call.Amount
	if !call.KeepHold || held.Captured == held.Authorised {
		held.Hold = order.HoldClosed
	}
	return ""
}

func (p *provider) refund(id bill, call order.Call, refusal string, status order.RefundStatus) (string, []order.CardRefund) {
	held := p.payments[id]
	p.require(held.refunded()-held.gifts+call.Amount <= held.Captured, id, call, "more than was captured")
	if held.refunded()+call.Amount > held.Captured {
		return "", slices.Clone(held.refunds)
	}
	held.sentBack = append(held.sentBack, call.Amount)
	if refusal != "" {
		return refusal, nil
	}
	return "", []order.CardRefund{held.addRefund(call.Amount, status)}
}

func (p *payment) addRefund(amount int64, status order.RefundStatus) order.CardRefund {
	refund := order.CardRefund{ID: fmt.Sprint("refund", len(p.refunds)+1), Amount: amount, Status: status}
	p.refunds = append(p.refunds, refund)
	return refund
}
