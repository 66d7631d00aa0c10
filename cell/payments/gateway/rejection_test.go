package gateway

import (
	"errors"
	"net/http"
	"testing"

	"tiffin/raftfsm/order"
)

func TestWhoseFaultAnInvalidAuthorisationIs(t *testing.T) {
	const operators, nobodys = "the operator's", "nobody's"
	inWords := func(message string) cannedReply {
		return cannedReply{status: 400, body: `{"error":{"type":"invalid_request_error","message":"` + message + `"}}`}
	}
	leftBehind := cannedReply{status: 400, body: `{"error":{"type":"invalid_request_error","code":"payment_intent_invalid_parameter",
		"payment_intent":{"id":"pi_1","status":"requires_payment_method"}}}`}
	for name, c := range map[string]struct {
		reply cannedReply
		want  string
	}{
		"no multicapture":       {invalid(400, "payment_intent_invalid_parameter", ""), operators},
		"with an intent":        {leftBehind, operators},
		"a wrong key":           {invalid(401, "", ""), operators},
		"a restricted key":      {invalid(403, "", ""), operators},
		"cards are not enabled": {invalid(400, "payment_method_unactivated", "payment_method_types"), operators},
		"a wrong minimum":       {invalid(400, "amount_too_small", "amount"), operators},
		"a closed account":      {inWords("This account cannot make live charges."), operators},
		"too fast":              {invalid(429, "rate_limit", ""), nobodys},
		"still running":         {invalid(409, "idempotency_key_in_use", ""), nobodys},
		"no such card":          {invalid(400, "resource_missing", "payment_method"), "resource_missing"},
		"somebody else's card":  {invalid(400, "", "payment_method"), refusedUnusable},
		"a used card":           {inWords("That PaymentMethod has been used before."), refusedUnusable},
		"a test card":           {invalid(400, "livemode_mismatch", "payment_method"), "livemode_mismatch"},
		"no card at all":        {invalid(400, "payment_method_unsupported_type", ""), "payment_method_unsupported_type"},
		"a vast cart":           {invalid(400, "amount_too_large", "amount"), "amount_too_large"},
	} {
		g, _ := scripted(t, "INR", c.reply)
		result, err := g.Do(t.Context(), requestOf(order.Authorise))
		got := result.Refusal
		if _, isRejected := errors.AsType[*RejectedError](err); isRejected {
			got = operators
		} else if err != nil {
			got = nobodys
		}
		if got != c.want {
			t.Errorf("%s: got %+v, %v; want %s", name, result, err, c.want)
		}
	}
}

func TestAKeyIsSpentOnlyByARejectionThatIsStoredUnderIt(t *testing.T) {
	followUps := map[order.CallKind][]cannedReply{
		order.Capture: {intentIs("requires_capture")},
		order.Void:    {intentIs("requires_capture")},
		order.Refund:  {{status: 200, body: `{"data":[]}`}},
	}
	for _, kind := range writes {
		for _, isStored := range []bool{false, true} {
			reply := invalid(400, "", "")
			if isStored {
				reply.header = http.Header{"Idempotent-Replayed": {"true"}}
			}
			g, requests := scripted(t, "INR", append([]cannedReply{reply}, followUps[kind]...)...)
			request := requestOf(kind)
			request.Renewals = 2
			_, err := g.Do(t.Context(), request)
			if rejected, ok := errors.AsType[*RejectedError](err); !ok || rejected.KeySpent != isStored {
				t.Errorf("%s gave %#v, want a rejection whose KeySpent is %t", kind, err, isStored)
			}
			if key := requests()[0].header.Get("Idempotency-Key"); key != "7:step:2" {
				t.Errorf("%s was sent under the key %q", kind, key)
			}
		}
	}
}

func TestAnIntentThatARejectionLeftBehindIsNoDecline(t *testing.T) {
	const rejected = `{"id":"pi_0","status":"requires_payment_method","metadata":{"authorise_key":"7:step"},
		"last_payment_error":{"type":"invalid_request_error","code":"payment_intent_invalid_parameter"}}`
	g, _ := scripted(t, "INR",
		cannedReply{status: 200, body: rejected}, cannedReply{status: 200, body: `{"data":[` + rejected + `]}`}, intentIs("requires_capture"))
	request := requestOf(order.Authorise)
	request.Intent.ID = "pi_0" // from a webhook
	if result, err := g.Do(t.Context(), request); err != nil || result.Intent.Hold != order.HoldOpen {
		t.Errorf("got %+v, %v; want a hold", result, err)
	}
}

func TestADisputeThatIsWonInPartWithdrawsTheRest(t *testing.T) {
	const lost = `{"data":[{"amount":500,"payment_intent":"pi_1","status":"lost","balance_transactions":[{"amount":-50},{"amount":20}]}]}`
	g, _ := scripted(t, "INR", captured(500), cannedReply{status: 200, body: `{"data":[]}`}, cannedReply{status: 200, body: lost})
	if record, _, err := g.Record(t.Context(), "pi_1"); err != nil || record.ChargedBack != 300 {
		t.Errorf("got %+v, %v; want 300 charged back", record, err)
	}
}
