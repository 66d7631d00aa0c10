package workload

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// largestRefund bounds what support gives back at a time.
const largestRefund = 2000

// follow watches an order to its end. It closes the stream only once that has caught up with the last read.
func (w *Workload) follow(rng random, customer app, orderID string) {
	stream := &history.Stream{Listener: orderID}
	w.History.With(func(log *history.Log) { log.OrderStreams = append(log.OrderStreams, stream) })
	ctx, closeStream := context.WithCancel(w.listening)
	defer closeStream()
	var received atomic.Int64
	w.listeners.Go(func() {
		customer.listen(ctx, "/orders/"+orderID+"/events", stream, func(event api.Event, _ *history.StreamEvent) {
			received.Store(int64(event.Seq))
		})
	})

	latest := w.awaitEnd(rng, customer, orderID)
	if HasEnded(latest) && rng.chance(10) {
		// By now the card has usually been charged, so this refund moves cash.
		w.refund(rng, latest)
	}
	w.History.With(func(*history.Log) { stream.Owed = latest.Version })
	for received.Load() < int64(latest.Version) && w.working.Err() == nil {
		pause(w.working, retryPause)
	}
}

// awaitEnd reads an order until it has ended, and returns it as last read. Some customers cancel or complain meanwhile.
func (w *Workload) awaitEnd(rng random, customer app, orderID string) api.Order {
	cancelAtRead := rng.whichRead(18)
	complainAtRead := rng.whichRead(15)
	var latest api.Order
	reads := 0
	for !HasEnded(latest) {
		if !pause(w.working, rng.upTo(600*time.Millisecond)) {
			break
		}
		found, call := customer.read(orderID, "")
		if call.Outcome != history.Done {
			continue
		}
		latest = found
		reads++
		if reads == complainAtRead {
			w.refund(rng, latest)
		}
		if reads == cancelAtRead {
			subjects := []string{orderID, latest.Children[rng.IntN(len(latest.Children))].ChildID}
			customer.act(rng, subjects[rng.IntN(2)], order.Cancel)
		}
	}
	return latest
}

// whichRead picks one of a customer's first few reads with some chance, and is otherwise 0.
func (rng random) whichRead(percent int) int {
	if !rng.chance(percent) {
		return 0
	}
	return 1 + rng.IntN(3)
}

// refund has support give back part of a child. No state forbids a second refund, so only the idempotency key keeps
// a retry from paying twice. Each refund is made by a different agent, so that a history shows which refund it has.
func (w *Workload) refund(rng random, o api.Order) {
	support := w.as(order.Support, fmt.Sprint(w.Tag, "-agent-", w.ops.Add(1)))
	call := history.Call{
		Kind:    history.Refund,
		Subject: o.Children[rng.IntN(len(o.Children))].ChildID,
		Amount:  1 + rng.Int64N(largestRefund),
	}
	if o.GroupID != "" && rng.chance(50) {
		call.Beneficiary = o.CustomerID
	}
	if rng.chance(40) && w.isAtVersion2() {
		call.ChargeTo = "restaurant"
	}
	body := struct {
		api.MoneyBody
		ChargeTo string `json:"chargeTo,omitempty"`
	}{api.MoneyBody{Amount: &call.Amount, Reason: "chaos", CustomerID: call.Beneficiary}, call.ChargeTo}
	support.retry(rng, call, func(_ *history.Call, key string) error {
		return support.Do(http.MethodPost, "/orders/"+call.Subject+"/refunds", key, body, nil)
	})
}

// HasEnded tells whether an order has reached a status that it keeps.
func HasEnded(o api.Order) bool {
	return slices.Contains([]string{"DELIVERED", "PARTIALLY_FULFILLED", "FAILED_DELIVERY", "CANCELLED"}, o.Status)
}
