package gateway

import (
	"net/http"
	"strings"
	"testing"
)

func TestDoubtIsNeverARefusal(t *testing.T) {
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
		"key reused":           {status: 400, body: `{"error":{"type":"idempotency_error"}}`},
		"server error":         {status: 500, body: `{"error":{"type":"api_error"}}`},
		"a proxy's error page": {status: 400, body: "<html>Bad Request</html>"},
		"a proxy's JSON":       {status: 402, body: `{"message":"pay up"}`},
		"a proxy's success":    {status: 200, body: "<html>Welcome</html>"},
		"half a reply":         {status: 200, body: `{"id":"pi_1","status":"requires_cap`},
		"redirect":             {status: 302, header: http.Header{"Location": {"/v1/elsewhere"}}},
	} {
		for stepName, step := range steps {
			t.Run(name+"/"+stepName, func(t *testing.T) {
				g, _ := scripted(t, "INR", reply)
				if result, err := step(g, t.Context(), testCall); err == nil || result != (Result{}) {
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
		failedAttempt   = cannedReply{status: 200, body: `{"id":"pi_1","status":"requires_payment_method",
			"last_payment_error":{"type":"card_error","code":"expired_card"}}`}
	)
	declined := func(status string) cannedReply {
		return cannedReply{status: 402, body: `{"error":{"type":"card_error","code":"card_declined",
			"payment_intent":{"id":"pi_1","status":"` + status + `"}}}`}
	}
	refundIs := func(status string) cannedReply {
		return cannedReply{status: 200, body: `{"id":"re_1","status":"` + status + `"}`}
	}
	for _, c := range []struct {
		step, name string
		replies    script
		want       string
	}{
		{"authorise", "declined", script{declined("requires_payment_method")}, "card_declined"},
		{"authorise", "declined in a 200", script{failedAttempt}, "expired_card"},
		{"authorise", "declined yet processing", script{declined("processing"), processing}, unknown},
		{"authorise", "unknown card", script{invalid(400, "resource_missing", "payment_method")}, "resource_missing"},
		{"authorise", "unknown card in a 404", script{invalid(404, "resource_missing", "payment_method")}, "resource_missing"},
		{"authorise", "refused with no code", script{invalid(400, "", "")}, "invalid_request_error"},
		{"authorise", "still processing", script{processing, processing}, unknown},
		{"authorise", "a stale replay", script{processing, held}, done},
		{"authorise", "needs action", script{needsAction, needsAction, cancelled}, "authentication_required"},
		{"authorise", "needs action and will not cancel", script{needsAction, needsAction, outage}, unknown},
		{"authorise", "taken at once", script{captured(500), captured(500)}, unknown},
		{"authorise", "an empty object", script{{status: 200, body: "{}"}}, unknown},

		{"capture", "done earlier", script{unexpected, captured(500)}, done},
		{"capture", "another amount taken earlier", script{unexpected, captured(400)}, wrongState},
		{"capture", "another amount taken now", script{captured(400)}, unknown},
		{"capture", "the hold has expired", script{unexpected, cancelled}, wrongState},
		{"capture", "the look-up fails", script{unexpected, outage}, unknown},
		{"capture", "still processing", script{processing, processing}, unknown},
		{"capture", "a stale replay", script{processing, captured(500)}, done},
		{"capture", "declined", script{declined("requires_capture"), held, cancelled}, "card_declined"},
		{"capture", "declined and still held", script{declined("requires_capture"), held, outage}, unknown},
		{"capture", "declined and then taken", script{declined("requires_capture"), held, unexpected, captured(500)}, unknown},

		{"void", "done earlier", script{unexpected, cancelled}, done},
		{"void", "already captured", script{unexpected, captured(500)}, wrongState},
		{"void", "processing", script{unexpected, processing}, unknown},
		{"void", "refused and still held", script{invalid(400, "", ""), held}, unknown},
		{"void", "a 200 that changed nothing", script{held, held}, unknown},

		{"refund", "pending", script{refundIs("pending")}, done},
		{"refund", "failed", script{refundIs("failed")}, "failed"},
		{"refund", "needs action", script{refundIs("requires_action")}, unknown},
		{"refund", "disputed", script{invalid(400, "charge_disputed", "")}, "charge_disputed"},
	} {
		t.Run(c.step+"/"+c.name, func(t *testing.T) {
			g, _ := scripted(t, "INR", c.replies...)
			result, err := steps[c.step](g, t.Context(), testCall)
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

func TestErrorsHoldNoSecrets(t *testing.T) {
	for name, reply := range map[string]cannedReply{
		"quoted":          {status: 401, body: `{"error":{"type":"invalid_request_error","message":"Bad key ` + testKey + `"}}`},
		"echoed":          {status: 502, body: `{"authorization":"Bearer ` + testKey + `"}`},
		"echoed in part":  {status: 502, body: "Bearer " + testKey[:len(testKey)-2]},
		"a client secret": {status: 200, body: `{"client_secret":"pi_1_secret_0123456789",`},
	} {
		g, _ := scripted(t, "INR", reply)
		if _, err := g.Authorise(t.Context(), testCall); err == nil || strings.Contains(err.Error(), "0123456789") {
			t.Errorf("%s: got %v, want an error without the secret", name, err)
		}
	}
}
