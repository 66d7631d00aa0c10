package gateway

import (
	"cmp"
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

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const testKey = "sk_test_0123456789abcdef"

var writes = []order.CallKind{order.Authorise, order.Capture, order.Void, order.Refund}

func requestOf(kind order.CallKind) Request {
	request := Request{Call: order.Call{Kind: kind, Key: "7:step", Amount: 500}, OrderID: "7", Card: order.Card{MethodID: "pm_1"}}
	if kind != order.Authorise {
		request.Intent.ID = "pi_1"
	}
	return request
}

func open(t *testing.T, options Options) *Gateway {
	t.Helper()
	options.Config.URL = cmp.Or(options.Config.URL, "http://provider.invalid")
	options.Config.SecretKey, options.Currency = testKey, cmp.Or(options.Currency, "INR")
	g, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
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
	g := open(t, Options{Config: configs.Payments{URL: server.URL}, Currency: currency})
	requests := func() []seenRequest {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
	t.Cleanup(func() {
		server.Close()
		if got := requests(); len(got) != len(replies) {
			t.Errorf("the provider got %d requests, want %d: %v", len(got), len(replies), got)
		}
	})
	return g, requests
}

func TestNewRefusesBadOptions(t *testing.T) {
	good := configs.Payments{URL: "http://provider.invalid", SecretKey: testKey}
	for want, options := range map[string]Options{
		"URL":                           {Config: configs.Payments{SecretKey: testKey}, Currency: "INR"},
		"http://":                       {Config: configs.Payments{URL: "provider.invalid:80", SecretKey: testKey}, Currency: "INR"},
		"secret key":                    {Config: configs.Payments{URL: good.URL}, Currency: "INR"},
		"upper-case ISO 4217":           {Config: good, Currency: "inr"},
		"LYD cannot be charged exactly": {Config: good, Currency: "LYD"},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that mentions %q", err, want)
		}
	}
}

func TestRequestShapes(t *testing.T) {
	refunded := cannedReply{status: 200, body: `{"id":"re_1","status":"succeeded"}`}
	g, requests := scripted(t, "INR", intentIs("requires_capture"), captured(500), intentIs("canceled"), refunded)
	const expand = "expand[0]=latest_charge"
	for i, want := range []struct{ route, form string }{
		{"POST /v1/payment_intents", expand + "&amount=500&currency=inr&payment_method=pm_1&payment_method_types[0]=card" +
			"&capture_method=manual&confirm=true" +
			"&metadata[order_id]=7&metadata[authorise_key]=7:step"},
		{"POST /v1/payment_intents/pi_1/capture", expand + "&amount_to_capture=500&metadata[capture_key]=7:step"},
		{"POST /v1/payment_intents/pi_1/cancel", expand},
		{"POST /v1/refunds", "payment_intent=pi_1&amount=500&metadata[order_id]=7&metadata[refund_key]=7:step"},
	} {
		if result, err := g.Do(t.Context(), requestOf(writes[i])); err != nil || result.Refusal != "" {
			t.Fatalf("%s gave %+v, %v", writes[i], result, err)
		}
		got := requests()[i]
		form, _ := url.ParseQuery(want.form)
		if got.route != want.route || !reflect.DeepEqual(got.form, form) {
			t.Errorf("%s sent %s %v, want %s %v", writes[i], got.route, got.form, want.route, form)
		}
		if got.header.Get("Idempotency-Key") != "7:step" || got.header.Get("Authorization") != "Bearer "+testKey ||
			got.header.Get("X-Stripe-Client-Telemetry") != "" {
			t.Errorf("%s sent the headers %v", writes[i], got.header)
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
		{"ISK", 1250, "125000"}, {"UGX", 1250, "125000"}, {"MGA", 125000, "1250"},
		{"ISK", math.MaxInt64/50 + 1, "9223372036854775807"},
	} {
		g, requests := scripted(t, c.currency, intentIs("requires_capture"))
		call := requestOf(order.Authorise)
		call.Amount = c.amount
		if _, err := g.Do(t.Context(), call); err != nil {
			t.Fatal(err)
		}
		if got := requests()[0].form.Get("amount"); got != c.want {
			t.Errorf("%d %s was sent as %s, want %s", c.amount, c.currency, got, c.want)
		}
	}
}

func TestMalformedCallsAreNeverSent(t *testing.T) {
	g, _ := scripted(t, "MGA")
	for name, spoil := range map[string]func(*Request){
		"a blank key":           func(r *Request) { r.Key = " " },
		"a long key":            func(r *Request) { r.Key = strings.Repeat("k", 255) },
		"no amount":             func(r *Request) { r.Amount = 0 },
		"a negative amount":     func(r *Request) { r.Amount = -100 },
		"an amount out of step": func(r *Request) { r.Amount = 150 },
		"no intent":             func(r *Request) { r.Intent.ID = "" },
		"an unknown kind":       func(r *Request) { r.Kind = 99 },
	} {
		request := requestOf(order.Refund)
		spoil(&request)
		if _, err := g.Do(t.Context(), request); err == nil {
			t.Errorf("a call with %s was taken", name)
		}
	}
}

func TestAnEndedContextIsRecognisable(t *testing.T) {
	g, _ := scripted(t, "INR")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Do(ctx, requestOf(order.Authorise)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
