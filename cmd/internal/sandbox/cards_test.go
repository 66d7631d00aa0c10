package sandbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"tiffin/cell/payments/gateway"
)

const (
	done       = ""
	wrongState = "payment_intent_unexpected_state"
)

func TestOneCaptureThenRefunds(t *testing.T) {
	bothWays(t, func(r *rig) {
		g := r.gateway
		id := r.expect(done, g.Authorise, holdOf("1", "pm_card_visa"))
		r.expect(wrongState, g.Refund, callOn(id, "early", 1))
		r.expectBooks("1", 1000, 0, 0, false)

		r.expect(done, g.Capture, callOn(id, "capture", 800))
		r.expect(done, g.Capture, callOn(id, "the same under a new key", 800))
		r.expect(wrongState, g.Capture, callOn(id, "the rest", 200))
		r.expect(wrongState, g.Void, callOn(id, "void", 0))

		r.expect(done, g.Refund, callOn(id, "refund 1", 500))
		r.expect("amount_too_large", g.Refund, callOn(id, "refund 2", 301))
		r.expect(done, g.Refund, callOn(id, "refund 3", 300))
		r.expect("charge_already_refunded", g.Refund, callOn(id, "refund 4", 1))
		r.expectBooks("1", 1000, 800, 800, false)
	})
}

func TestVoid(t *testing.T) {
	bothWays(t, func(r *rig) {
		id := r.expect(done, r.gateway.Authorise, holdOf("1", "pm_card_visa"))
		r.expect(done, r.gateway.Void, callOn(id, "void", 0))
		r.expect(done, r.gateway.Void, callOn(id, "the same under a new key", 0))
		r.expect(wrongState, r.gateway.Capture, callOn(id, "capture", 1000))
		r.expectBooks("1", 1000, 0, 0, true)
	})
}

func TestRefusedAuthorisations(t *testing.T) {
	bothWays(t, func(r *rig) {
		for range 2 {
			r.expect("card_declined", r.gateway.Authorise, holdOf("1", "pm_card_chargeDeclined"))
			r.expect("authentication_required", r.gateway.Authorise, holdOf("2", "pm_card_authenticationRequired"))
			r.expect("resource_missing", r.gateway.Authorise, holdOf("3", "pm_nonsense"))
			r.expect("parameter_invalid_empty", r.gateway.Authorise, holdOf("4", ""))
		}
		r.expectBooks("1", 0, 0, 0, false)
		r.expectBooks("2", 0, 0, 0, false)
		if books, err := r.sandbox.Books(""); err != nil || len(books.Payments) != 2 {
			r.Errorf("got %+v, %v; want only the two declines", books, err)
		}
	})
}

func TestARefusedCaptureLeavesNoHold(t *testing.T) {
	bothWays(t, func(r *rig) {
		id := r.expect(done, r.gateway.Authorise, holdOf("1", "pm_sandbox_capture_fails"))
		for range 2 {
			r.expect("card_declined", r.gateway.Capture, callOn(id, "capture", 1000))
			r.expectBooks("1", 1000, 0, 0, true)
		}
		r.expect(done, r.gateway.Void, callOn(id, "void", 0))

		id = r.expect(done, r.gateway.Authorise, holdOf("2", "pm_card_visa"))
		r.expect("amount_too_large", r.gateway.Capture, callOn(id, "capture", 1001))
		r.expectBooks("2", 1000, 0, 0, true)
	})
}

func TestLostRepliesHaveOneEffect(t *testing.T) {
	bothWays(t, func(r *rig) {
		loseThenRetry := func(order string, step step, call gateway.Call, captured, refunded int64, voided bool) string {
			r.expectError("", step, call)
			r.expectBooks(order, 1000, captured, refunded, voided)
			id := r.expect(done, step, call)
			r.expectBooks(order, 1000, captured, refunded, voided)
			return id
		}
		id := loseThenRetry("1", r.gateway.Authorise, holdOf("1", "pm_sandbox_lost_reply"), 0, 0, false)
		loseThenRetry("1", r.gateway.Capture, callOn(id, "capture", 900), 900, 0, false)
		loseThenRetry("1", r.gateway.Refund, callOn(id, "refund", 100), 900, 100, false)

		id = loseThenRetry("2", r.gateway.Authorise, holdOf("2", "pm_sandbox_lost_reply"), 0, 0, false)
		loseThenRetry("2", r.gateway.Void, callOn(id, "void", 0), 0, 0, true)
	})
}

// holdSlowCalls tells the test of each delay as it starts, and lets the test end it.
func (r *rig) holdSlowCalls() (started chan time.Duration, elapsed chan time.Time) {
	started, elapsed = make(chan time.Duration, 1), make(chan time.Time, 1)
	r.sandbox.after = func(delay time.Duration) <-chan time.Time {
		started <- delay
		return elapsed
	}
	return started, elapsed
}

func (r *rig) authoriseInBackground(ctx context.Context, call gateway.Call) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := r.gateway.Authorise(ctx, call)
		ended <- err
	}()
	return ended
}

func TestASlowCallDelaysOnlyItself(t *testing.T) {
	bothWays(t, func(r *rig) {
		started, elapsed := r.holdSlowCalls()
		call := holdOf("1", "pm_sandbox_slow")
		ended := r.authoriseInBackground(r.Context(), call)
		if delay := <-started; delay != 3*time.Second {
			r.Errorf("the delay is %v", delay)
		}
		r.expectBooks("1", 1000, 0, 0, false)
		r.expectError("409", r.gateway.Authorise, call)
		r.expect(done, r.gateway.Authorise, holdOf("2", "pm_card_visa"))

		close(elapsed)
		if err := <-ended; err != nil {
			r.Fatal(err)
		}
		id := r.expect(done, r.gateway.Authorise, call)
		r.expect(done, r.gateway.Capture, callOn(id, "capture", 1000))
		if len(started) != 0 {
			r.Error("the replay or the capture was delayed too")
		}
		r.expectBooks("1", 1000, 1000, 0, false)
	})
}

func TestASlowCallOutlivesItsCaller(t *testing.T) {
	bothWays(t, func(r *rig) {
		started, elapsed := r.holdSlowCalls()
		call := holdOf("1", "pm_sandbox_slow")
		ctx, hangUp := context.WithCancel(r.Context())
		ended := r.authoriseInBackground(ctx, call)
		<-started
		hangUp()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			r.Fatalf("got %v, want context.Canceled", err)
		}
		r.expectError("409", r.gateway.Authorise, call)

		close(elapsed)
		if _, err := untilKeyIsFree(r.Context(), r.gateway.Authorise, call); err != nil {
			r.Fatal(err)
		}
		r.expectBooks("1", 1000, 0, 0, false)
	})
}

func TestBooksAreInISOMinorUnits(t *testing.T) {
	for _, currency := range []string{"INR", "JPY", "KWD", "ISK", "UGX"} {
		r := openRig(t, "", currency)
		id := r.expect(done, r.gateway.Authorise, holdOf("1", "pm_card_visa"))
		r.expect(done, r.gateway.Capture, callOn(id, "capture", 750))
		r.expect(done, r.gateway.Refund, callOn(id, "refund", 10))
		want := `{"payments":[{"id":"` + id + `","orderId":"1","currency":"` + currency +
			`","authorised":1000,"captured":750,"refunded":10,"voided":false}]}`
		for _, route := range []string{"GET /sandbox/payments", "GET /sandbox/payments?order=1"} {
			if got := r.send(route, "", "Authorization", "").body; got != want {
				t.Errorf("%s gave %s, want %s", route, got, want)
			}
		}
		if got := r.send("GET /sandbox/payments?order=2", "").body; got != `{"payments":[]}` {
			t.Errorf("an unknown order gave %s", got)
		}
	}
}
