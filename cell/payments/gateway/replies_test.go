package gateway

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"tiffin/raftfsm/order"
)

func TestAnUnknownOutcomeIsNeverARefusal(t *testing.T) {
	advisedRetry := invalid(400, "processing_error", "")
	advisedRetry.header = http.Header{"Stripe-Should-Retry": {"true"}}
	for name, reply := range map[string]cannedReply{
		"wrong key":            invalid(401, "", ""),
		"restricted key":       invalid(403, "", ""),
		"account not live":     invalid(400, "testmode_charges_only", ""),
		"another account":      invalid(404, "resource_missing", "intent"),
		"wrong base URL":       invalid(404, "", ""),
		"another API version":  invalid(400, "parameter_unknown", "confirm"),
		"key still running":    invalid(409, "idempotency_key_in_use", ""),
		"rate limit":           invalid(429, "rate_limit", ""),
		"rate limit as a 400":  invalid(400, "rate_limit", ""),
		"lock timeout":         invalid(429, "lock_timeout", ""),
		"advised to retry":     advisedRetry,
		"a proxy's error page": {status: 400, body: "<html>Bad Request</html>"},
		"a proxy's JSON":       {status: 402, body: `{"message":"pay up"}`},
		"a proxy's success":    {status: 200, body: "<html>Welcome</html>"},
		"half a reply":         {status: 200, body: `{"id":"pi_1","status":"requires_cap`},
		"redirect":             {status: 302, header: http.Header{"Location": {"/v1/elsewhere"}}},
	} {
		for _, kind := range append(writes, order.LookUp) {
			t.Run(name+"/"+kind.String(), func(t *testing.T) {
				g, _ := scripted(t, "INR", reply)
				if result, err := g.Do(t.Context(), requestOf(kind)); err == nil || result.Key != "" {
					t.Errorf("got %+v, %v; want only an error", result, err)
				}
			})
		}
	}
}

func TestTheStatusDecides(t *testing.T) {
	const done, unknown, wrongState = "", "?", "payment_intent_unexpected_state"
	type script = []cannedReply
	var (
		held, cancelled = intentIs("requires_capture"), intentIs("canceled")
		processing      = intentIs("processing")
		needsAction     = intentIs("requires_action")
		unexpected      = invalid(400, wrongState, "")
		outage          = cannedReply{status: 503}
		fault           = cannedReply{status: 500, body: `{"error":{"type":"api_error"}}`}
		nothing         = cannedReply{status: 200, body: `{"data":[]}`}
		failedAttempt   = cannedReply{status: 200, body: `{"id":"pi_1","status":"requires_payment_method",
			"last_payment_error":{"type":"card_error","code":"expired_card"}}`}
	)
	declined := func(status string) cannedReply {
		return cannedReply{status: 402, body: `{"error":{"type":"card_error","code":"card_declined",
			"payment_intent":{"id":"pi_1","status":"` + status + `"}}}`}
	}
	replayed := func(reply cannedReply) cannedReply {
		reply.header = http.Header{"Idempotent-Replayed": {"true"}}
		return reply
	}
	refundIs := func(status string) cannedReply {
		return cannedReply{status: 200, body: `{"id":"re_1","status":"` + status + `"}`}
	}
	for _, c := range []struct {
		kind    order.CallKind
		name    string
		replies script
		want    string
	}{
		{order.Authorise, "declined", script{declined("requires_payment_method")}, "card_declined"},
		{order.Authorise, "declined in a 200", script{failedAttempt}, "expired_card"},
		{order.Authorise, "declined yet processing", script{declined("processing"), processing}, unknown},
		{order.Authorise, "unknown card", script{invalid(400, "resource_missing", "payment_method")}, "resource_missing"},
		{order.Authorise, "unknown card in a 404", script{invalid(404, "resource_missing", "payment_method")}, "resource_missing"},
		{order.Authorise, "refused with no code", script{invalid(400, "", "")}, unknown},
		{order.Authorise, "still processing", script{processing}, unknown},
		{order.Authorise, "a stale replay", script{replayed(processing), held}, done},
		{order.Authorise, "needs action", script{needsAction}, done},
		{order.Authorise, "an empty object", script{{status: 200, body: "{}"}}, unknown},
		{order.Authorise, "a fault and nothing to find", script{fault, nothing}, unknown},
		{order.Authorise, "a fault and a busy search", script{fault, invalid(429, "rate_limit", "")}, unknown},

		{order.Capture, "done earlier", script{unexpected, captured(500)}, done},
		{order.Capture, "less taken earlier", script{unexpected, captured(400)}, wrongState},
		{order.Capture, "less taken now", script{captured(400)}, refusedLapsed},
		{order.Capture, "the hold has expired", script{unexpected, cancelled}, wrongState},
		{order.Capture, "the look-up fails", script{unexpected, outage}, unknown},
		{order.Capture, "still processing", script{processing}, unknown},
		{order.Capture, "refused while processing", script{unexpected, processing}, unknown},
		{order.Capture, "a stale replay", script{replayed(processing), captured(500)}, done},
		{order.Capture, "declined", script{declined("requires_capture"), held}, "card_declined"},
		{order.Capture, "invalid and still held", script{invalid(400, "amount_too_small", ""), held}, unknown},
		{order.Capture, "a fault and still held", script{fault, held}, unknown},
		{order.Capture, "a fault and expired", script{fault, cancelled}, refusedLapsed},

		{order.Void, "done earlier", script{unexpected, cancelled}, done},
		{order.Void, "already captured", script{unexpected, captured(500)}, done},
		{order.Void, "processing", script{unexpected, processing}, unknown},
		{order.Void, "refused and still held", script{invalid(400, "", ""), held}, unknown},
		{order.Void, "a 200 that changed nothing", script{held}, unknown},
		{order.Void, "a fault and still held", script{fault, held}, unknown},

		{order.Refund, "pending", script{refundIs("pending")}, done},
		{order.Refund, "needs action", script{refundIs("requires_action")}, done},
		{order.Refund, "cancelled", script{refundIs("canceled")}, "canceled"},
		{order.Refund, "disputed", script{invalid(400, "charge_disputed", ""), nothing}, unknown},
		{order.Refund, "invalid", script{invalid(400, "balance_insufficient", ""), nothing}, unknown},
		{order.Refund, "never possible", script{invalid(400, "charge_not_refundable", ""), nothing}, "charge_not_refundable"},
		{order.Refund, "refused and the look-up fails", script{invalid(400, "", ""), outage}, unknown},
		{order.Refund, "a fault and nothing to find", script{fault, nothing}, unknown},
		{order.Refund, "an empty object", script{{status: 200, body: "{}"}}, unknown},

		{order.LookUp, "processing", script{processing}, done},
	} {
		t.Run(c.kind.String()+"/"+c.name, func(t *testing.T) {
			g, _ := scripted(t, "INR", c.replies...)
			result, err := g.Do(t.Context(), requestOf(c.kind))
			got := result.Refusal
			if err != nil {
				got = unknown
			}
			if got != c.want {
				t.Errorf("got %+v, %v; want %q", result, err, c.want)
			}
		})
	}
}

func TestOnlyADisputeThatWithdrawsFundsIsAChargeback(t *testing.T) {
	for status, want := range map[string]int64{
		"needs_response": 5, "under_review": 5, "lost": 5,
		"won": 0, "prevented": 0, "warning_needs_response": 0, "warning_under_review": 0, "warning_closed": 0,
	} {
		disputes := `{"data":[{"id":"dp_1","amount":500,"payment_intent":"pi_1","status":"` + status + `"},` +
			`{"id":"dp_2","amount":100,"status":"lost"}]}`
		g, _ := scripted(t, "ISK", captured(500), cannedReply{status: 200, body: `{"data":[]}`}, cannedReply{status: 200, body: disputes})
		if record, _, err := g.Record(t.Context(), "pi_1"); err != nil || record.ChargedBack != want {
			t.Errorf("%s: got %+v, %v; want %d charged back", status, record, err, want)
		}
	}
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	for name, reply := range map[string]cannedReply{
		"quoted":          {status: 401, body: `{"error":{"type":"invalid_request_error","message":"Bad key ` + testKey + `"}}`},
		"echoed":          {status: 502, body: `{"authorization":"Bearer ` + testKey + `"}`},
		"echoed in part":  {status: 502, body: "Bearer " + testKey[:len(testKey)-2]},
		"a client secret": {status: 200, body: `{"client_secret":"pi_1_secret_0123456789",`},
	} {
		g, _ := scripted(t, "INR", reply, reply, reply)
		_, callErr := g.Do(t.Context(), requestOf(order.Authorise))
		_, _, recordErr := g.Record(t.Context(), "pi_1")
		for _, err := range []error{callErr, recordErr, g.Records(t.Context(), time.Time{}, func(Record) {})} {
			if err == nil || strings.Contains(err.Error(), "0123456789") {
				t.Errorf("%s: got %v, want an error without the secret", name, err)
			}
		}
	}
}
