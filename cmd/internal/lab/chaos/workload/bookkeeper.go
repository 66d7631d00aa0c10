package workload

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// keepBooks plays the operators who adjust balances, take in cash and pay everybody, until ctx ends.
// Only a city of the run's own gets them, since a payout run pays everybody in the city.
func (w *Workload) keepBooks(ctx context.Context) {
	for number, task := range []func(random){w.adjust, w.takeDeposit, w.runPayouts} {
		rng := w.random("operator", int64(number))
		w.customers.Go(func() {
			for pause(ctx, rng.upTo(2*time.Second)) {
				if w.hasLaterRules.Load() {
					task(rng)
				}
			}
		})
	}
}

// newClerk returns an operator who makes only one request. Their id labels it, so that the books show which request
// an entry or a run came from.
func (w *Workload) newClerk() app {
	return w.as(order.Operator, fmt.Sprint(w.Tag, "-clerk-", w.ops.Add(1)))
}

func (w *Workload) adjust(rng random) {
	payees := [][]string{w.kitchens, w.couriers}[rng.IntN(2)]
	id := payees[rng.IntN(len(payees))]
	clerk := w.newClerk()
	body := api.AdjustmentBody{Amount: 1 + rng.Int64N(5000), Reason: clerk.actor.String()}
	if rng.chance(50) {
		body.Amount = -body.Amount
	}
	clerk.retry(rng, history.Call{Kind: history.Adjustment, Subject: id, Amount: body.Amount}, func(_ *history.Call, key string) error {
		return clerk.Do(http.MethodPost, w.payeePath(id)+"/adjustments", key, body, nil)
	})
}

// takeDeposit has a courier who owes the platform hand in some of it.
func (w *Workload) takeDeposit(rng random) {
	var page api.Balances
	if w.operator().Do(http.MethodGet, client.CityPath(w.City, "balances?limit=1000"), "", nil, &page) != nil {
		return
	}
	owing := slices.DeleteFunc(page.Balances, func(b api.Balance) bool { return b.Kind != "courier" || b.Amount >= 0 })
	if len(owing) == 0 {
		return
	}
	courier := owing[rng.IntN(len(owing))]
	clerk := w.newClerk()
	body := api.DepositBody{Amount: 1 + rng.Int64N(-courier.Amount), Reference: clerk.actor.String()}
	clerk.retry(rng, history.Call{Kind: history.Deposit, Subject: courier.ID, Amount: body.Amount}, func(_ *history.Call, key string) error {
		return clerk.Do(http.MethodPost, w.payeePath(courier.ID)+"/deposits", key, body, nil)
	})
}

func (w *Workload) runPayouts(rng random) {
	clerk := w.newClerk()
	clerk.retry(rng, history.Call{Kind: history.PayoutRun}, func(call *history.Call, key string) error {
		var run api.PayoutRun
		err := clerk.Do(http.MethodPost, client.CityPath(w.City, "payout-runs"), key, struct{}{}, &run)
		call.RunID = run.RunID
		call.Amount = run.Total
		return err
	})
}

func (w *Workload) payeePath(id string) string {
	if slices.Contains(w.kitchens, id) {
		return "/restaurants/" + id
	}
	return "/couriers/" + id
}
