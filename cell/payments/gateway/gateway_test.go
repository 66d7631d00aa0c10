package gateway

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"
)

const testKey = "sk_test_0123456789abcdef"

var testCall = Call{Key: "7:step", OrderID: "7", Amount: 500, MethodID: "pm_1", IntentID: "pi_1"}

type step func(*Gateway, context.Context, Call) (Result, error)

var steps = map[string]step{
	"authorise": (*Gateway).Authorise,
	"capture":   (*Gateway).Capture,
	"void":      (*Gateway).Void,
	"refund":    (*Gateway).Refund,
}

type cannedReply struct {
	status int
	body   string
	header http.Header
}

func intentIs(status string) cannedReply {
	return cannedReply{status: 200, body: fmt.Sprintf(`{"id":"pi_1","status":%q}`, status)}
}

func captured(amount int64) cannedReply {
	return cannedReply{status: 200, body: fmt.Sprintf(`{"id":"pi_1","status":"succeeded","amount_received":%d}`, amount)}
}

func invalid(status int, code, param string) cannedReply {
	return cannedReply{status: status, body: fmt.Sprintf(
		`{"error":{"type":"invalid_request_error","code":%q,"param":%q}}`, code, param)}
}

type seenRequest struct {
	route  string
	header http.Header
	form   url.Values
}

// scripted gives a gateway whose provider expects exactly one request per reply.
func scripted(t *testing.T, currency string, replies ...cannedReply) (*Gateway, func() []seenRequest) {
	t.Helper()
	var mu sync.Mutex
	var seen []seenRequest
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if err := r.ParseForm(); err != nil {
			t.Error(err)
		}
		seen = append(seen, seenRequest{r.Method + " " + r.URL.Path, r.Header, r.Form})
		if len(seen) > len(replies) {
			w.WriteHeader(http.StatusTeapot)
			return
		}
		reply := replies[len(seen)-1]
		for name := range reply.header {
			w.Header().Set(name, reply.header.Get(name))
		}
		w.Header().Set("Request-Id", "req_1")
		w.WriteHeader(reply.status)
		_, _ = w.Write([]byte(reply.body))
	}))
	g, err := New(Options{URL: server.URL, SecretKey: testKey, Currency: currency})
	if err != nil {
		t.Fatal(err)
	}
	requests := func() []seenRequest {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
	t.Cleanup(func() {
		g.Close()
		server.Close()
		if got := requests(); len(got) != len(replies) {
			t.Errorf("the provider got %d requests, want %d: %v", len(got), len(replies), got)
		}
	})
	return g, requests
}

func TestNewRefusesBadOptions(t *testing.T) {
	const address = "http://127.0.0.1"
	for want, options := range map[string]Options{
		"URL":                           {SecretKey: testKey, Currency: "INR"},
		"http://":                       {URL: "127.0.0.1:80", SecretKey: testKey, Currency: "INR"},
		"secret key":                    {URL: address, Currency: "INR"},
		"upper-case ISO 4217":           {URL: address, SecretKey: testKey, Currency: "inr"},
		"MGA cannot be charged exactly": {URL: address, SecretKey: testKey, Currency: "MGA"},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that mentions %q", err, want)
		}
	}
}

func TestRequestShapes(t *testing.T) {
	refunded := cannedReply{status: 200, body: `{"id":"re_1","status":"succeeded"}`}
	g, requests := scripted(t, "INR", intentIs("requires_capture"), captured(500), intentIs("canceled"), refunded)
	for i, want := range []struct{ step, route, form string }{
		{"authorise", "POST /v1/payment_intents", "amount=500&currency=inr&payment_method=pm_1&payment_method_types[0]=card" +
			"&capture_method=manual&confirm=true&error_on_requires_action=true&metadata[order_id]=7&metadata[authorise_key]=7:step"},
		{"capture", "POST /v1/payment_intents/pi_1/capture", "amount_to_capture=500&metadata[order_id]=7&metadata[capture_key]=7:step"},
		{"void", "POST /v1/payment_intents/pi_1/cancel", ""},
		{"refund", "POST /v1/refunds", "payment_intent=pi_1&amount=500&metadata[order_id]=7&metadata[refund_key]=7:step"},
	} {
		if result, err := steps[want.step](g, t.Context(), testCall); err != nil || result != (Result{IntentID: "pi_1"}) {
			t.Fatalf("%s gave %+v, %v", want.step, result, err)
		}
		got := requests()[i]
		form, _ := url.ParseQuery(want.form)
		if got.route != want.route || !reflect.DeepEqual(got.form, form) {
			t.Errorf("%s sent %s %v, want %s %v", want.step, got.route, got.form, want.route, form)
		}
		if got.header.Get("Idempotency-Key") != testCall.Key || got.header.Get("Authorization") != "Bearer "+testKey ||
			got.header.Get("X-Stripe-Client-Telemetry") != "" {
			t.Errorf("%s sent the headers %v", want.step, got.header)
		}
	}
}

func TestAmountsAreSentInStripesUnit(t *testing.T) {
	for _, c := range []struct {
		currency string
		amount   int64
		want     string
	}{
		{"USD", 1250, "1250"}, {"JPY", 1250, "1250"}, {"KWD", 1250, "1250"},
		{"ISK", 1250, "125000"}, {"UGX", 1250, "125000"},
		{"ISK", math.MaxInt64/50 + 1, "9223372036854775807"},
	} {
		g, requests := scripted(t, c.currency, intentIs("requires_capture"))
		call := testCall
		call.Amount = c.amount
		if _, err := g.Authorise(t.Context(), call); err != nil {
			t.Fatal(err)
		}
		if got := requests()[0].form.Get("amount"); got != c.want {
			t.Errorf("%d %s was sent as %s, want %s", c.amount, c.currency, got, c.want)
		}
	}
}

func TestMalformedCallsAreNeverSent(t *testing.T) {
	g, _ := scripted(t, "INR")
	for _, c := range []struct {
		step string
		call Call
	}{
		{"authorise", Call{Amount: 1, MethodID: "pm_1"}},
		{"authorise", Call{Key: strings.Repeat("k", 255), Amount: 1, MethodID: "pm_1"}},
		{"authorise", Call{Key: "k", MethodID: "pm_1"}},
		{"capture", Call{Key: "k", Amount: 1}},
		{"capture", Call{Key: "k", IntentID: "pi_1"}},
		{"void", Call{Key: " ", IntentID: "pi_1"}},
		{"refund", Call{Key: "k", Amount: 1}},
		{"refund", Call{Key: "k", Amount: -1, IntentID: "pi_1"}},
	} {
		if _, err := steps[c.step](g, t.Context(), c.call); err == nil {
			t.Errorf("%s took %+v", c.step, c.call)
		}
	}
}

func TestAnEndedContextIsRecognisable(t *testing.T) {
	g, _ := scripted(t, "INR")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Authorise(ctx, testCall); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
