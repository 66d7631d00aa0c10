package client

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const secret = "a secret of at least thirty-two bytes"

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c := New(server.URL+"/", secret)
	t.Cleanup(c.Close)
	return c
}

func errorOf[Reply any](_ Reply, err error) error { return err }

func TestCallsMakeTheRightRequests(t *testing.T) {
	requests := make(chan string, 1)
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get(api.HeaderIdempotencyKey), string(body))), " ")
		fmt.Fprint(w, `{"aNewerField": 1}`)
	}).Anyone()
	cart := api.Cart{Items: []api.CartItem{{ItemID: "i", Quantity: 1, Options: map[string][]string{"c": {"z"}, "a": {"x"}, "b": {"y"}}}}}

	for want, call := range map[string]func() error{
		`PUT /restaurants/blr.a {"name":"A","lat":1,"lng":0}`: func() error {
			return c.PutRestaurant("blr.a", api.RestaurantBody{Name: "A", Point: api.At(1, 0)})
		},
		`PUT /restaurants/blr.a/menu {"items":[{"id":"i","name":"I","price":0}]}`: func() error {
			return errorOf(c.PutMenu("blr.a", []catalog.Item{{ID: "i", Name: "I"}}))
		},
		`POST /quotes {"items":[{"itemId":"i","quantity":1,"options":{"a":["x"],"b":["y"],"c":["z"]}}]}`: func() error {
			return errorOf(c.Quote(cart))
		},
		`GET /restaurants?lat=12.5&lng=-0.0000001`:  func() error { return errorOf(c.Browse(12.5, -1e-7, "")) },
		`GET /restaurants?cursor=a%26b&lat=1&lng=2`: func() error { return errorOf(c.Browse(1, 2, "a&b")) },
		`GET /restaurants/blr.a/menus/3`:            func() error { return errorOf(c.Menu("blr.a", 3)) },
		`PATCH /cities/blr/rules {"offerSeconds":5}`: func() error {
			return c.PatchRules("blr", map[string]any{"offerSeconds": 5})
		},
		`POST /cities/blr/clock {"now":"1970-01-01T00:00:01.000Z"}`: func() error { return errorOf(c.StepClock("blr", api.Clock{Now: 1000})) },
		`POST /orders key {"quoteId":"7"}`:                          func() error { return errorOf(c.Place("key", api.Checkout{QuoteID: "7"})) },
		`GET /orders/7%2F8%3F`:                                      func() error { return errorOf(c.Order("7/8?")) },
		`GET /orders/7/history`:                                     func() error { return errorOf(c.History("7")) },
		`POST /orders/7-1/ready {}`: func() error {
			return errorOf(c.Act("7-1", order.MarkReady, api.ActionBody{}))
		},
		`GET /restaurants/blr.a/orders`:    func() error { return errorOf(c.RestaurantOrders("blr.a")) },
		`PUT /couriers/blr.c {"name":"C"}`: func() error { return c.PutCourier("blr.c", "C") },
		`POST /couriers/blr.c/position {"lat":1,"lng":2}`: func() error {
			return c.ReportPosition("blr.c", api.Position{Point: api.At(1, 2)})
		},
		`GET /couriers/blr.c`:                   func() error { return errorOf(c.Courier("blr.c")) },
		`POST /couriers/blr.c/offers/9/accept`:  func() error { return c.AnswerOffer("blr.c", "9", true) },
		`POST /couriers/blr.c/offers/9/decline`: func() error { return c.AnswerOffer("blr.c", "9", false) },
		`POST /quotes {broken`: func() error {
			return c.Do(http.MethodPost, "/quotes", "", []byte("{broken"), nil)
		},
	} {
		if err := call(); err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		if got := <-requests; got != want {
			t.Errorf("sent %s\nwant %s", got, want)
		}
	}
}

func TestCallersAreWhoTheySay(t *testing.T) {
	inElevenMonths := func() time.Time { return time.Now().AddDate(0, 11, 0) }
	verifier, err := auth.NewVerifier(configs.Auth{Secret: secret}, inElevenMonths, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		who := "nobody"
		if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
			caller, err := verifier.Verify(token)
			who = fmt.Sprint(caller.Actor, " ", err)
		}
		fmt.Fprintf(w, `{"customerId": %q}`, who)
	})
	for want, caller := range map[string]*Caller{"nobody": c.Anyone(), "courier:blr.c <nil>": c.As(order.Courier, "blr.c")} {
		if seen, err := caller.Order("7"); err != nil || seen.CustomerID != want {
			t.Errorf("the server saw %q (%v), want %q", seen.CustomerID, err, want)
		}
	}
	if _, err := c.As(order.Courier, "no-city").Order("7"); err == nil || !strings.Contains(err.Error(), "no-city") {
		t.Errorf("a caller without a valid id got %v", err)
	}
}

func TestFailuresAreProblems(t *testing.T) {
	for _, want := range []struct {
		body    string
		problem api.Problem
	}{
		{
			`{"status":409,"code":"quote_used","detail":"used","orderId":"7"}`,
			api.Problem{Status: 409, Code: refusal.QuoteUsed, Detail: "used", OrderID: "7"},
		},
		{`<h1>bad gateway</h1>`, api.Problem{Status: 502, Detail: "<h1>bad gateway</h1>"}},
		{``, api.Problem{Status: 304}},
	} {
		c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(want.problem.Status)
			fmt.Fprint(w, want.body)
		}).Anyone()
		for _, err := range []error{errorOf(c.Order("7")), errorOf(c.Stream(t.Context(), "/orders/7/events", 0))} {
			got, ok := errors.AsType[*api.Problem](err)
			if !ok || got.Error() != want.problem.Error() || got.OrderID != want.problem.OrderID {
				t.Errorf("got %v, want %v", err, &want.problem)
			}
			if code := CodeOf(fmt.Errorf("wrapped: %w", err)); code != want.problem.Code {
				t.Errorf("CodeOf = %q, want %q", code, want.problem.Code)
			}
		}
	}
}

func TestALostReplyIsNotRetried(t *testing.T) {
	var calls atomic.Int64
	c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1)%2 == 0 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "{}")
	}).Anyone()
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost} {
		// The first call leaves a connection in the pool, whose loss is what tempts a client to retry.
		if err := c.Do(method, "/", "", nil, nil); err != nil {
			t.Fatal(err)
		}
		if err := c.Do(method, "/", "", nil, nil); err == nil || CodeOf(err) != "" {
			t.Errorf("%s: got %v, want a transport error", method, err)
		}
	}
	if calls.Load() != 6 {
		t.Errorf("the server had %d calls, want 6", calls.Load())
	}
}

func TestOverATransport(t *testing.T) {
	c := Over(func(request *fasthttp.Request, response *fasthttp.Response) error {
		response.SetBodyString(fmt.Sprintf(`{"orderId": %q}`, request.URI().Path()))
		return nil
	}, secret)
	defer c.Close()
	if seen, err := c.Anyone().Order("7"); err != nil || seen.OrderID != "/orders/7" {
		t.Errorf("got %q, %v", seen.OrderID, err)
	}
	if _, err := c.Anyone().Stream(t.Context(), "/orders/7/events", 0); err == nil {
		t.Error("a stream was opened")
	}
}
