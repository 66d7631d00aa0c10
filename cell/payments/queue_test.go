package payments

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// rush is a worker whose provider answers at once, and notes when each request came.
type rush struct {
	*city
	worker *Worker

	requestsMu sync.Mutex
	requests   []request
	instead    func(route string) (status int, body string) // answers in the provider's place, unless the status is 0
}

type request struct {
	at    time.Time
	route string // the method, the path and the idempotency key
}

func (r *rush) RoundTrip(sent *http.Request) (*http.Response, error) {
	r.requestsMu.Lock()
	defer r.requestsMu.Unlock()
	route := sent.Method + " " + sent.URL.Path + " " + sent.Header.Get("Idempotency-Key")
	r.requests = append(r.requests, request{time.Now(), route})
	status, body := r.instead(route)
	switch {
	case status != 0:
	case sent.Method == http.MethodGet:
		status, body = http.StatusOK, `{"id":"pi_1","status":"requires_action"}`
	case strings.Contains(route, "/cancel"):
		status, body = http.StatusOK, `{"id":"pi_1","status":"canceled"}`
	default:
		status, body = http.StatusOK, held
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func (r *rush) answer(instead func(route string) (int, string)) {
	r.requestsMu.Lock()
	defer r.requestsMu.Unlock()
	r.instead = instead
}

func asUsual(string) (int, string) { return 0, "" }

func inARush(t *testing.T, callsPerSecond int, test func(*rush)) {
	onFakeTime(t, func(c *city) {
		c.apply(&command.PatchRules{Patch: []byte(`{"maxUnpaidOrders":1000}`)})
		r := &rush{city: c, instead: asUsual}
		config := configs.Payments{URL: "http://provider.invalid", SecretKey: "sk_test_1", CallsPerSecond: callsPerSecond}
		adapter, err := gateway.New(gateway.Options{Config: config, Currency: "INR", Transport: r})
		if err != nil {
			t.Fatal(err)
		}
		r.worker = New(c, adapter, nil, slog.New(slog.DiscardHandler))
		test(r)
	})
}

// run starts the worker, and returns the function that stops it.
func (r *rush) run() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.worker.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (r *rush) tell(id order.ID) order.ID {
	r.worker.Add([]state.PaymentID{{Order: id}})
	return id
}

// awaitingBank places an order, and answers without the worker that it needs 3-D Secure.
func (r *rush) awaitingBank(customer string) order.ID {
	id := r.placeFor(customer)
	intent := order.Intent{ID: "pi_" + id.String(), Hold: order.HoldNeedsAction}
	result := order.CallResult{Key: fmt.Sprintf("tiffin-%s-1.1-authorise", id), Intent: intent}
	r.applyAs(order.Actor{}, &command.ConfirmCall{OrderID: id, Result: result})
	return id
}

// freezePolls lets the time pass after which each payment that waits for 3-D Secure is looked up.
func (r *rush) freezePolls() {
	time.Sleep(3 * time.Second)
	for range 4 {
		r.apply(&command.Tick{})
	}
}

// times lists when the requests came whose route contains a text.
func (r *rush) times(text string) (times []time.Time) {
	r.requestsMu.Lock()
	defer r.requestsMu.Unlock()
	for _, request := range r.requests {
		if strings.Contains(request.route, text) {
			times = append(times, request.at)
		}
	}
	return times
}

func (r *rush) wantCallWithin(span time.Duration, id order.ID, what string) {
	r.t.Helper()
	before := len(r.times(id.String()))
	time.Sleep(span)
	if len(r.times(id.String())) == before {
		r.t.Errorf("%s waited for more than %v", what, span)
	}
}

func TestPayingCustomersGoBeforePolls(t *testing.T) {
	// With so low a limit for the account, polls and payments compete for it.
	inARush(t, 20, func(r *rush) {
		const abandoned = 300
		for i := range abandoned {
			r.awaitingBank(fmt.Sprint("absent", i))
		}
		finished := r.awaitingBank("ravi")
		r.freezePolls()
		defer r.run()()
		time.Sleep(time.Second)
		if polls := r.worker.Polls(); polls < abandoned-30 {
			t.Fatalf("only %d polls are waiting", polls)
		}

		r.wantCallWithin(110*time.Millisecond, r.tell(r.placeFor("tara")), "a new order")
		ravi := order.Actor{Role: order.Customer, ID: "ravi"}
		r.applyAs(ravi, &command.HearNotice{ID: order.ChildID{Order: finished}, Notice: order.Notice{OfHold: true}})
		r.wantCallWithin(110*time.Millisecond, r.tell(finished), "a customer who has passed 3-D Secure")

		for i := range 200 {
			r.tell(r.placeFor(fmt.Sprint("paying", i)))
		}
		before := len(r.times("GET"))
		time.Sleep(5 * time.Second)
		if polls := len(r.times("GET")) - before; polls < 8 || polls > 11 {
			t.Errorf("%d of 100 calls were polls, want about one in ten", polls)
		}
	})
}

func TestOneCustomersCallsDoNotHoldUpAnothers(t *testing.T) {
	inARush(t, 100, func(r *rush) {
		for range 100 {
			r.awaitingBank("asha")
		}
		silent := r.awaitingBank("ravi")
		r.freezePolls()
		for range 100 {
			r.placeFor("asha")
		}
		defer r.run()()
		r.wantCallWithin(90*time.Millisecond, silent, "a poll")
		r.wantCallWithin(90*time.Millisecond, r.tell(r.placeFor("tara")), "a new order")
	})
}

func TestEachEndpointIsPacedByItself(t *testing.T) {
	for callsPerSecond, wantEach := range map[int]int{100: 100, 30: 60} {
		inARush(t, callsPerSecond, func(r *rush) {
			for range 150 {
				r.placeFor("ravi")
			}
			for range 150 {
				cancelled := r.awaitingBank("asha")
				r.apply(&command.Act{ID: order.ChildID{Order: cancelled}, Action: order.Cancel})
			}
			defer r.run()()
			time.Sleep(4*time.Second - time.Millisecond)
			for _, kind := range []string{"-authorise", "-void"} {
				if got := len(r.times(kind)); got < wantEach-1 || got > wantEach+2 {
					t.Errorf("at %d a second, there were %d of %s in 4 seconds, want %d", callsPerSecond, got, kind, wantEach)
				}
			}
		})
	}
}

func TestARejectionIsTroubleUntilSuchCallsSucceed(t *testing.T) {
	inARush(t, 100, func(r *rush) {
		r.answer(func(route string) (int, string) {
			if !strings.Contains(route, "-authorise") {
				return 0, ""
			}
			return http.StatusBadRequest, `{"error":{"type":"invalid_request_error","message":"Not eligible."}}`
		})
		id := r.placeFor("asha")
		r.awaitingBank("ravi")
		r.freezePolls()
		defer r.run()()
		time.Sleep(10 * time.Second)
		if trouble, tries := r.worker.Trouble(), len(r.times(id.String())); !strings.Contains(trouble.Reason, "Not eligible.") || tries > 15 {
			t.Errorf("after %d tries, the trouble is %+v", tries, trouble)
		}
		r.answer(asUsual)
		time.Sleep(2 * time.Second)
		r.View(func(s *state.View) {
			if status, trouble := s.Order(id).Status(), r.worker.Trouble(); status != order.StatusPlaced || trouble.Reason != "" {
				t.Errorf("the order is %s, and the trouble is %+v", status, trouble)
			}
		})
	})
}

func TestUnknownCardsAreTroubleOnlyIfManyCustomersHaveThem(t *testing.T) {
	inARush(t, 0, func(r *rush) {
		r.answer(func(string) (int, string) {
			return http.StatusBadRequest, `{"error":{"type":"invalid_request_error","code":"resource_missing","param":"payment_method"}}`
		})
		defer r.run()()
		isTroubleAfter := func(customer string) bool {
			r.tell(r.placeFor(customer))
			time.Sleep(time.Second)
			return r.worker.Trouble().Reason != ""
		}
		for range 2 * strangersForTrouble {
			if isTroubleAfter("asha") {
				t.Fatal("one customer made the city look broken")
			}
		}
		for others := 1; others < strangersForTrouble; others++ {
			if is := isTroubleAfter(fmt.Sprint("other", others)); is != (others == strangersForTrouble-1) {
				t.Errorf("after %d other customers, trouble is %t", others, is)
			}
		}
		r.answer(asUsual)
		if isTroubleAfter("asha") {
			t.Error("the trouble outlasted a hold")
		}
	})
}
