package fsmtest

import (
	"flag"
	"fmt"
	"testing"
)

var steps = flag.Int("steps", 16_000, "how many random commands the model test runs")

// Each city has a seed of its own, so that a failure is found again with -seed=N -steps=1.
func TestMoneyIsRightAfterEveryRandomStep(t *testing.T) {
	const stepsPerCity = 2000
	seen := map[string]int{}
	for city := range uint64((*steps + stepsPerCity - 1) / stepsPerCity) {
		t.Run(fmt.Sprint("seed=", *seed+city), func(t *testing.T) {
			w := newWorkload(t, *seed+city)
			auditor := newAuditor(w.script, seen)
			w.afterStep = auditor.checkStep
			w.leaveDebt()
			w.play(stepsPerCity)
			w.mustPassAudit()
			w.windDown()
			w.mustPassAudit()
			auditor.checkAtRest()
			empty := fmt.Sprintf("{0 0 0 0 0 %d} 1970-01-01T00:00:00.000Z false map[]\n", w.state().Counts().Placed)
			if got := w.indexes(); got != empty {
				t.Errorf("left over: %s", got)
			}
		})
	}
	t.Log(seen)
	if *steps < 8*stepsPerCity {
		return
	}
	for _, wanted := range []string{
		"ending: delivered", "ending: before acceptance", "ending: customer before collection", "ending: customer after collection",
		"ending: restaurant", "ending: restaurant, courier at the door", "ending: platform", "ending: never delivered",
		"at rest: debt", "at rest: settled", "at rest: written_off", "at rest: waived",
		"at rest: failed_refunds", "at rest: chargebacks",
		"FLAGGED kitchen_late", "FLAGGED no_courier", "FLAGGED courier_no_show", "FLAGGED no_food_disputed", "LINES_UNAVAILABLE ",
		"PAYMENT_AUTHORISED ", "PAYMENT_ACTION_REQUIRED ", "PAYMENT_REFUND_PENDING ", "REFUND_REPAID ", "STARTED ",
		"waited at the door", "refused at the door", "FLAGGED short_wait", "FLAGGED not_at_door", "FLAGGED accident",
		"a fee with distance and surge", "a tax rate finer than basis points",
		"commission after a restaurant's own coupon", "commission after tax that prices include",
		"refused for a debt", "at rest: a debt paid by card", "a debt's refund", "a debt's void", "DEBT_ACTION_REQUIRED ",
		"a run's payout", "an adjustment about an order", "a refund charged to a sale", "a charged refund that lapsed",
		"a group order with payers: 1", "a group order with payers: 3", "refund to a named payer of 2",
	} {
		if seen[wanted] == 0 {
			t.Errorf("the run never came to %q", wanted)
		}
	}
}
