package sandbox

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
)

func (r *rig) untilKeyIsFree(request gateway.Request) (order.CallResult, error) {
	for {
		result, err := r.gateway.Do(r.Context(), request)
		if err == nil || !strings.Contains(err.Error(), "idempotency_key_in_use") {
			return result, err
		}
	}
}

func TestAKeyReplaysItsFirstReply(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		for _, method := range []string{"pm_card_visa", "pm_card_chargeDeclined"} {
			first := r.send(createRoute, holdForm+method, "Idempotency-Key", method)
			if first.ID != "" {
				r.expect(done, voidOf(order.Intent{ID: first.ID}))
			}
			again := r.send(createRoute, holdForm+method, "Idempotency-Key", method)
			if first.replayed || !again.replayed || again.code != first.code || again.body != first.body {
				r.Errorf("first %+v, then %+v", first, again)
			}
		}
	})
}

func TestAKeyRefusesAnotherRequest(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		held := r.hold("1", "pm_card_visa")
		void := voidOf(held)
		void.Key = "1:authorise"
		r.expectError("idempotency_error", void)

		// As when a node with other settings repeats the call.
		changed := holdOf("1", "pm_card_visa")
		changed.Amount++
		same(r, r.expect(done, changed).Intent, held)
		r.expectBooks("1", 1000, 0, 0, false)
	})
}

func TestConcurrentDuplicatesHaveOneEffect(t *testing.T) {
	const orders, copies = 8, 4
	onDiskAndInMemory(t, func(r *rig) {
		var callers sync.WaitGroup
		for i := range orders * copies {
			callers.Go(func() {
				settle := func(request gateway.Request) order.Intent {
					result, err := r.untilKeyIsFree(request)
					if err != nil || result.Refusal != done {
						r.Errorf("%+v gave %+v, %v", request, result, err)
					}
					return result.Intent
				}
				intent := order.Intent{ID: settle(holdOf(strconv.Itoa(i/copies), "pm_card_visa")).ID}
				settle(refundOf(settle(captureOf(intent, 900)), 100))
			})
		}
		callers.Wait()
		for i := range orders {
			r.expectBooks(strconv.Itoa(i), 1000, 900, 100, false)
		}
	})
}

func TestBooksAndKeysSurviveARestart(t *testing.T) {
	dir := t.TempDir()
	before := openRig(t, dir, "INR")
	paid := before.expect(done, captureOf(before.hold("1", "pm_card_visa"), 900)).Intent
	before.expect(done, refundOf(paid, 100))
	before.expectError("", holdOf("2", "pm_sandbox_lost_reply"))
	if err := before.sandbox.Close(); err != nil {
		t.Fatal(err)
	}
	before.expectError("500", holdOf("3", "pm_card_visa"))

	r := openRig(t, dir, "INR")
	same(r, r.hold("1", "pm_card_visa"), paid)
	r.expect(done, refundOf(paid, 100))
	r.expect(done, holdOf("2", "pm_sandbox_lost_reply"))
	r.expect(done, holdOf("3", "pm_card_visa"))
	r.expectBooks("1", 1000, 900, 100, false)
	r.expectBooks("2", 1000, 0, 0, false)
	r.expectBooks("3", 1000, 0, 0, false)
}
