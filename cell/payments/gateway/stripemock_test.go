package gateway

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-mock/embedded"
	"github.com/stripe/stripe-mock/server"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

// specChecker is Stripe's own mock, which holds requests against the API's specification.
// It keeps no state, so its replies mean nothing beyond their status.
type specChecker struct {
	mock *server.StubServer

	mu       sync.Mutex
	routes   map[string]bool
	refusals []string
}

var intentInPath = regexp.MustCompile(`pi_\w+`)

func newSpecChecker(t *testing.T) *specChecker {
	t.Helper()
	spec, err := server.LoadSpec(embedded.OpenAPISpec, "")
	if err != nil {
		t.Fatal(err)
	}
	fixtures, err := server.LoadFixtures(embedded.OpenAPIFixtures, "")
	if err != nil {
		t.Fatal(err)
	}
	mock, err := server.NewStubServer(fixtures, spec, false, false)
	if err != nil {
		t.Fatal(err)
	}
	return &specChecker{mock: mock, routes: map[string]bool{}}
}

func (c *specChecker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := httptest.NewRecorder()
	c.mock.HandleRequest(reply, r)
	route := r.Method + " " + intentInPath.ReplaceAllString(r.URL.Path, "{id}")
	c.routes[route] = true
	if reply.Code != http.StatusOK {
		c.refusals = append(c.refusals, route+": "+reply.Body.String())
	}
	if route == "GET /v1/payment_intents/search" {
		// The search is denied after it has been checked, so that the list that replaces it is checked too.
		http.Error(w, invalid(http.StatusBadRequest, "", "").body, http.StatusBadRequest)
		return
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (c *specChecker) seen() (routes, refusals []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.routes)), slices.Clone(c.refusals)
}

func everyKindOfRequest() (requests []Request) {
	for _, vary := range []func(*Request){
		func(*Request) {},
		func(r *Request) { r.SaveCard, r.KeepHold = true, true },
		func(r *Request) { r.Card.OwnerID, r.OffSession, r.Intent.Captured = "cus_1", true, 100 },
		func(r *Request) { r.Age = 2 * keyLife },
		func(r *Request) { r.RecordsDisputes = true },
	} {
		for _, kind := range append(writes, order.LookUp) {
			request := requestOf(kind)
			vary(&request)
			requests = append(requests, request)
		}
	}
	return requests
}

func TestStripesMockTakesEveryRequest(t *testing.T) {
	checker := newSpecChecker(t)
	provider := httptest.NewServer(checker)
	defer provider.Close()
	var g *Gateway
	for _, partial := range []bool{true, false} {
		g = open(t, Options{Config: configs.Payments{URL: provider.URL, PartialCapture: &partial, Multicapture: partial}})
		for _, request := range everyKindOfRequest() {
			_, _ = g.Do(t.Context(), request)
		}
	}
	_, _, err := g.Record(t.Context(), "pi_1")
	for _, since := range []time.Time{{}, time.Now()} {
		err = errors.Join(err, g.Records(t.Context(), since, func(Record) {}))
	}
	routes, refusals := checker.seen()
	if err != nil || len(refusals) > 0 {
		t.Fatalf("got %v, and the refusals %q", err, refusals)
	}
	want := []string{
		"GET /v1/disputes", "GET /v1/payment_intents", "GET /v1/payment_intents/search",
		"GET /v1/payment_intents/{id}", "GET /v1/refunds",
		"POST /v1/customers", "POST /v1/payment_intents", "POST /v1/payment_intents/{id}/cancel",
		"POST /v1/payment_intents/{id}/capture", "POST /v1/refunds",
	}
	if !slices.Equal(routes, want) {
		t.Errorf("checked %q, want %q", routes, want)
	}

	for name, spoil := range map[string]func(*stripe.PaymentIntentCreateParams){
		"an unknown parameter": func(p *stripe.PaymentIntentCreateParams) { p.AddExtra("colour", "red") },
		"a wrong nested value": func(p *stripe.PaymentIntentCreateParams) {
			p.AddExtra("payment_method_options[card][request_multicapture]", "always")
		},
		"no currency": func(p *stripe.PaymentIntentCreateParams) { p.Currency = nil },
	} {
		params, err := g.authoriseParams(t.Context(), requestOf(order.Authorise))
		if err != nil {
			t.Fatal(err)
		}
		spoil(params)
		_, _ = g.provider.V1PaymentIntents.Create(t.Context(), params)
		before := len(refusals)
		_, refusals = checker.seen()
		if len(refusals) != before+1 {
			t.Errorf("the mock took a request with %s", name)
		}
	}
}
