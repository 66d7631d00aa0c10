package sandbox

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"testing"

	"tiffin/cell/payments/gateway"
)

func untilKeyIsFree(ctx context.Context, step step, call gateway.Call) (gateway.Result, error) {
	for {
		result, err := step(ctx, call)
		if err == nil || !strings.Contains(err.Error(), "idempotency_key_in_use") {
			return result, err
		}
	}
}

func TestAKeyReplaysItsFirstReply(t *testing.T) {
	bothWays(t, func(r *rig) {
		for _, method := range []string{"pm_card_visa", "pm_card_chargeDeclined"} {
			first := r.send(createRoute, holdForm+method, "Idempotency-Key", method)
			if first.ID != "" {
				r.expect(done, r.gateway.Void, callOn(first.ID, "void", 0))
			}
			again := r.send(createRoute, holdForm+method, "Idempotency-Key", method)
			if first.replayed || !again.replayed || again.code != first.code || again.body != first.body {
				r.Errorf("first %+v, then %+v", first, again)
			}
		}
	})
}

func TestAKeyRefusesAnotherRequest(t *testing.T) {
	bothWays(t, func(r *rig) {
		call := holdOf("1", "pm_card_visa")
		call.IntentID = r.expect(done, r.gateway.Authorise, call)
		r.expectError("idempotency_error", r.gateway.Void, call)
		call.Amount++
		r.expectError("idempotency_error", r.gateway.Authorise, call)
		r.expectBooks("1", 1000, 0, 0, false)
	})
}

func TestConcurrentDuplicatesHaveOneEffect(t *testing.T) {
	const orders, copies = 8, 4
	bothWays(t, func(r *rig) {
		var callers sync.WaitGroup
		for i := range orders * copies {
			callers.Go(func() {
				settle := func(step step, call gateway.Call) string {
					result, err := untilKeyIsFree(r.Context(), step, call)
					if err != nil || result.Refusal != done {
						r.Errorf("%+v gave %+v, %v", call, result, err)
					}
					return result.IntentID
				}
				id := settle(r.gateway.Authorise, holdOf(strconv.Itoa(i/copies), "pm_card_visa"))
				settle(r.gateway.Capture, callOn(id, "capture", 900))
				settle(r.gateway.Refund, callOn(id, "refund", 100))
			})
		}
		callers.Wait()
		for order := range orders {
			r.expectBooks(strconv.Itoa(order), 1000, 900, 100, false)
		}
	})
}

func TestBooksAndKeysSurviveARestart(t *testing.T) {
	dir := t.TempDir()
	before := openRig(t, dir, "INR")
	id := before.expect(done, before.gateway.Authorise, holdOf("1", "pm_card_visa"))
	before.expect(done, before.gateway.Capture, callOn(id, "capture", 900))
	before.expect(done, before.gateway.Refund, callOn(id, "refund", 100))
	before.expectError("", before.gateway.Authorise, holdOf("2", "pm_sandbox_lost_reply"))
	if err := before.sandbox.Close(); err != nil {
		t.Fatal(err)
	}
	before.expectError("500", before.gateway.Authorise, holdOf("3", "pm_card_visa"))

	r := openRig(t, dir, "INR")
	if got := r.expect(done, r.gateway.Authorise, holdOf("1", "pm_card_visa")); got != id {
		t.Errorf("the replay names %s, want %s", got, id)
	}
	r.expect(done, r.gateway.Refund, callOn(id, "refund", 100))
	r.expect(done, r.gateway.Authorise, holdOf("2", "pm_sandbox_lost_reply"))
	r.expect(done, r.gateway.Authorise, holdOf("3", "pm_card_visa"))
	r.expectBooks("1", 1000, 900, 100, false)
	r.expectBooks("2", 1000, 0, 0, false)
	r.expectBooks("3", 1000, 0, 0, false)
}
