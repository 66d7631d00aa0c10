package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const (
	testKey       = "sk_test_tiffin"
	webhookSecret = "whsec_tiffin"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a sandbox with the real gateway in front of it.
type rig struct {
	*testing.T
	sandbox   *Sandbox
	gateway   *gateway.Gateway
	url       string
	transport http.RoundTripper
}

func openRig(t *testing.T, dir, currency string) *rig {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		server.Close()
	})
	// On a kept connection net/http would itself retry a call whose reply was dropped.
	r := &rig{T: t, sandbox: s, url: server.URL, transport: &http.Transport{DisableKeepAlives: true}}
	if dir == "" {
		r.transport = s.Transport()
	}
	r.connect(currency, configs.Payments{Multicapture: true}, r.transport)
	return r
}

// connect puts a new gateway in front of the sandbox.
func (r *rig) connect(currency string, config configs.Payments, transport http.RoundTripper) {
	r.Helper()
	config.URL = r.url
	config.SecretKey = testKey
	config.WebhookSecret = webhookSecret
	var err error
	r.gateway, err = gateway.New(gateway.Options{Config: config, Currency: currency, Transport: transport})
	if err != nil {
		r.Fatal(err)
	}
}

// onFakeTime runs a test in which a sleep only moves the clock.
func onFakeTime(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Open("")
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		r := &rig{T: t, sandbox: s, url: "http://sandbox.invalid", transport: s.Transport()}
		r.connect("INR", configs.Payments{Multicapture: true}, r.transport)
		test(r)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercept lets answer reply to each request in the sandbox's place. If it returns the status 0, the request goes
// on to the sandbox.
func (r *rig) intercept(answer func(route string) (status int, body string)) {
	r.connect("INR", configs.Payments{Multicapture: true}, roundTripper(func(request *http.Request) (*http.Response, error) {
		status, body := answer(request.Method + " " + request.URL.Path)
		if status == 0 {
			return r.transport.RoundTrip(request)
		}
		return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
	}))
}

// watch notes the route of each request from now on.
func (r *rig) watch() *[]string {
	var routes []string
	r.intercept(func(route string) (int, string) {
		routes = append(routes, route)
		return 0, ""
	})
	return &routes
}

func same[T any](r *rig, got, want T) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("got %+v, want %+v", got, want)
	}
}

func onDiskAndInMemory(t *testing.T, test func(*rig)) {
	t.Run("on disk over a socket", func(t *testing.T) { test(openRig(t, t.TempDir(), "INR")) })
	t.Run("in memory in process", func(t *testing.T) { test(openRig(t, "", "INR")) })
}

// expect makes a call that must get a final answer.
func (r *rig) expect(refusal string, request gateway.Request) order.CallResult {
	r.Helper()
	result, err := r.gateway.Do(r.Context(), request)
	if err != nil || result.Refusal != refusal || result.Key != request.Key {
		r.Fatalf("%+v gave %+v, %v; want the refusal %q", request, result, err, refusal)
	}
	return result
}

func (r *rig) expectError(mention string, request gateway.Request) {
	r.Helper()
	if result, err := r.gateway.Do(r.Context(), request); err == nil || !strings.Contains(err.Error(), mention) {
		r.Fatalf("%+v gave %+v, %v; want an error that mentions %q", request, result, err, mention)
	}
}

func (r *rig) hold(orderID, method string) order.Intent {
	r.Helper()
	return r.expect(done, holdOf(orderID, method)).Intent
}

func (r *rig) pay(orderID, method string) order.Intent {
	r.Helper()
	return r.expect(done, captureOf(r.hold(orderID, method), 1000)).Intent
}

// expectBooks checks that an order has exactly one payment.
func (r *rig) expectBooks(orderID string, authorised, captured, refunded int64, voided bool) {
	r.Helper()
	books, err := r.sandbox.Books(orderID)
	if err != nil || len(books.Payments) != 1 {
		r.Fatalf("order %s has %+v, %v; want one payment", orderID, books, err)
	}
	got := books.Payments[0]
	want := Payment{got.ID, orderID, got.Currency, authorised, captured, refunded, voided, got.ChargedBack}
	if !slices.Equal(books.Payments, []Payment{want}) {
		r.Fatalf("got %+v, want %+v", got, want)
	}
}

// holdOf asks for 1000 on a card.
func holdOf(orderID, method string) gateway.Request {
	call := order.Call{Kind: order.Authorise, Key: orderID + ":authorise", Amount: 1000}
	return gateway.Request{Call: call, OrderID: orderID, Card: order.Card{MethodID: method}}
}

// callOn gives the same key to the same call on an intent in the same state.
func callOn(intent order.Intent, kind order.CallKind, amount int64) gateway.Request {
	key := fmt.Sprintf("%s:%s:%d:%d", intent.ID, kind, intent.Captured, amount)
	return gateway.Request{Call: order.Call{Kind: kind, Key: key, Amount: amount}, OrderID: "1", Intent: intent}
}

func captureOf(intent order.Intent, amount int64) gateway.Request {
	return callOn(intent, order.Capture, amount)
}
func refundOf(intent order.Intent, amount int64) gateway.Request {
	return callOn(intent, order.Refund, amount)
}
func voidOf(intent order.Intent) gateway.Request   { return callOn(intent, order.Void, 0) }
func lookUpOf(intent order.Intent) gateway.Request { return callOn(intent, order.LookUp, 0) }

func partOf(intent order.Intent, amount int64) gateway.Request {
	request := captureOf(intent, amount)
	request.KeepHold = true
	return request
}

func underNewKey(request gateway.Request) gateway.Request {
	request.Key += ":again"
	return request
}

// wireReply is a reply as a client without the gateway sees it.
type wireReply struct {
	ID       string   `json:"id"`
	Status   string   `json:"status"`
	Error    apiError `json:"error"`
	code     int
	body     string
	replayed bool
}

// send takes a route such as "GET /livez", and headers as name and value in turn.
func (r *rig) send(route, body string, headers ...string) wireReply {
	r.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		r.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+testKey)
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	var got wireReply
	if err := json.Unmarshal(data, &got); err != nil {
		r.Fatalf("%s gave %q: %v", route, data, err)
	}
	got.code = response.StatusCode
	got.body = string(data)
	got.replayed = response.Header.Get("Idempotent-Replayed") == "true"
	return got
}
