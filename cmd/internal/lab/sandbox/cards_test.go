package sandbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/raftfsm/order"
)

const (
	done       = ""
	wrongState = "payment_intent_unexpected_state"
)

func TestOneCaptureThenRefunds(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		held := r.hold("1", "pm_card_visa")
		same(r, held, order.Intent{ID: held.ID, Hold: order.HoldOpen, Authorised: 1000})
		r.expectError(wrongState, refundOf(held, 1))
		r.expectBooks("1", 1000, 0, 0, false)

		paid := r.expect(done, captureOf(held, 800)).Intent
		same(r, paid, order.Intent{ID: held.ID, Hold: order.HoldClosed, Authorised: 1000, Captured: 800})
		same(r, r.expect(done, underNewKey(captureOf(held, 800))).Intent, paid)
		same(r, r.expect(wrongState, captureOf(paid, 200)).Intent, paid)
		same(r, r.expect(done, voidOf(paid)).Intent, paid)
		same(r, r.expect(done, voidOf(held)).Intent, paid)

		r.expectError("amount_too_large", refundOf(paid, 801))
		first := r.expect(done, refundOf(paid, 500)).Refunds
		same(r, first, []order.CardRefund{{ID: first[0].ID, Amount: 500, Status: order.RefundSucceeded}})
		second := r.expect(done, refundOf(paid, 300)).Refunds
		same(r, r.expect(done, lookUpOf(paid)).Refunds, append(first, second...))
		r.expectBooks("1", 1000, 800, 800, false)
	})
}

func TestVoid(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		held := r.hold("1", "pm_card_visa")
		closed := order.Intent{ID: held.ID, Hold: order.HoldClosed, Authorised: 1000}
		same(r, r.expect(done, voidOf(held)).Intent, closed)
		same(r, r.expect(done, underNewKey(voidOf(held))).Intent, closed)
		same(r, r.expect(wrongState, captureOf(held, 1000)).Intent, closed)
		same(r, r.expect("hold_lapsed", holdOf("1", "pm_card_visa")).Intent, closed)
		r.expectBooks("1", 1000, 0, 0, true)
	})
}

func TestRefusedAuthorisations(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		for range 2 {
			declined := r.expect("card_declined", holdOf("1", "pm_card_chargeDeclined")).Intent
			same(r, declined, order.Intent{ID: declined.ID, Hold: order.HoldClosed})
			same(r, r.expect("resource_missing", holdOf("2", "pm_nonsense")).Intent, order.Intent{Hold: order.HoldClosed})
			r.expect("parameter_invalid_empty", holdOf("3", ""))
		}
		r.expectBooks("1", 0, 0, 0, false)
		if books, err := r.sandbox.Books(""); err != nil || len(books.Payments) != 1 {
			r.Errorf("got %+v, %v; want only the decline", books, err)
		}
	})
}

func TestARefusedCaptureLeavesTheHold(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		held := r.hold("1", "pm_sandbox_capture_fails")
		for range 2 {
			same(r, r.expect("card_declined", captureOf(held, 1000)).Intent, held)
			r.expectBooks("1", 1000, 0, 0, false)
		}
		r.expect(done, voidOf(held))
		r.expectBooks("1", 1000, 0, 0, true)
		r.expectError("amount_too_large", captureOf(r.hold("2", "pm_card_visa"), 1001))
	})
}

func TestSeveralCapturesThenAVoid(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		intent := r.hold("1", "pm_sandbox_multicapture")
		for _, total := range []int64{300, 600} {
			intent = r.expect(done, partOf(intent, 300)).Intent
			same(r, intent, order.Intent{
				ID:         intent.ID,
				Hold:       order.HoldOpen,
				Authorised: 1000,
				Captured:   total,
				Captures:   order.CaptureSeveral,
			})
		}
		same(r, r.expect(done, voidOf(intent)).Intent.Hold, order.HoldClosed)
		r.expectBooks("1", 1000, 600, 0, false)
	})
}

func TestCapturesMadeInTheDashboard(t *testing.T) {
	r := openRig(t, "", "INR")
	held := r.hold("1", "pm_card_visa")
	r.send(createRoute+"/"+held.ID+"/capture", "amount_to_capture=600")
	same(r, r.expect(wrongState, captureOf(held, 700)).Intent.Captured, 600)
	same(r, r.expect(done, captureOf(held, 500)).Intent.Captured, 600)

	held = r.hold("2", "pm_sandbox_multicapture")
	r.send(createRoute+"/"+held.ID+"/capture", "amount_to_capture=600&final_capture=false")
	same(r, r.expect(done, voidOf(held)).Intent.Hold, order.HoldClosed)
	r.expectBooks("2", 1000, 600, 0, false)
}

func TestWithoutPartialCapture(t *testing.T) {
	r := openRig(t, "", "INR")
	r.connect("INR", configs.Payments{PartialCapture: new(false)}, r.transport)
	held := r.hold("1", "pm_sandbox_multicapture")
	same(r, held.Captures, order.CaptureWhole)
	r.expectError("invalid_request_error", partOf(held, 500))
}

func TestLostRepliesHaveOneEffect(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		loseThenRetry := func(orderID string, request gateway.Request, captured, refunded int64, voided bool) order.Intent {
			r.expectError("", request)
			r.expectBooks(orderID, 1000, captured, refunded, voided)
			result := r.expect(done, request)
			r.expectBooks(orderID, 1000, captured, refunded, voided)
			return result.Intent
		}
		intent := loseThenRetry("1", holdOf("1", "pm_sandbox_lost_reply"), 0, 0, false)
		intent = loseThenRetry("1", captureOf(intent, 900), 900, 0, false)
		loseThenRetry("1", refundOf(intent, 100), 900, 100, false)

		intent = loseThenRetry("2", holdOf("2", "pm_sandbox_lost_reply"), 0, 0, false)
		loseThenRetry("2", voidOf(intent), 0, 0, true)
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

func (r *rig) authoriseInBackground(ctx context.Context, call gateway.Request) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := r.gateway.Do(ctx, call)
		ended <- err
	}()
	return ended
}

func TestASlowCallDelaysOnlyItself(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		started, elapsed := r.holdSlowCalls()
		call := holdOf("1", "pm_sandbox_slow")
		ended := r.authoriseInBackground(r.Context(), call)
		if delay := <-started; delay != 3*time.Second {
			r.Errorf("the delay is %v", delay)
		}
		r.expectBooks("1", 1000, 0, 0, false)
		r.expectError("409", call)
		r.expect(done, holdOf("2", "pm_card_visa"))

		close(elapsed)
		if err := <-ended; err != nil {
			r.Fatal(err)
		}
		r.expect(done, captureOf(r.expect(done, call).Intent, 1000))
		if len(started) != 0 {
			r.Error("the replay or the capture was delayed too")
		}
		r.expectBooks("1", 1000, 1000, 0, false)
	})
}

func TestASlowCallOutlivesItsCaller(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		started, elapsed := r.holdSlowCalls()
		call := holdOf("1", "pm_sandbox_slow")
		ctx, giveUp := context.WithCancel(r.Context())
		ended := r.authoriseInBackground(ctx, call)
		<-started
		giveUp()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			r.Fatalf("got %v, want context.Canceled", err)
		}
		r.expectError("409", call)

		close(elapsed)
		if _, err := r.untilKeyIsFree(call); err != nil {
			r.Fatal(err)
		}
		r.expectBooks("1", 1000, 0, 0, false)
	})
}
