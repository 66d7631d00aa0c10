package workload

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	declinedCard   = "pm_card_chargeDeclined"
	challengedCard = "pm_card_authenticationRequired" // whose owner never authenticates
)

// cards is drawn from evenly.
var cards = append(slices.Repeat([]string{"pm_card_visa", "pm_card_visa", "pm_card_visa", "pm_sandbox_multicapture"}, 6),
	declinedCard, declinedCard, "pm_sandbox_lost_reply", "pm_sandbox_capture_fails", "pm_sandbox_server_error", "pm_sandbox_slow")

// Each customer orders once, so that a second order of theirs is a duplicate.
func (w *Workload) customerID(visit int64) string { return fmt.Sprint(w.Tag, "-customer-", visit) }

func (w *Workload) runCustomer(visit int64) {
	d, customer := w.dice("visit", visit), w.as(order.Customer, w.customerID(visit))
	customer.once(history.Call{Kind: history.Other}, func(*history.Call, string) error {
		_, err := customer.Browse(w.Point.Lat, w.Point.Lng, "")
		return err
	})
	checkout := api.Checkout{Cart: w.cart(d), PaymentMethodID: w.card(d)}
	if d.chance(10) {
		// Too soon to wait for, so it starts at the next tick, in a race with its customer's cancel.
		checkout.DeliverAt = logtime.Of(time.Now().Add(2 * time.Minute))
	}
	payers := 1
	if hosts := d.IntN(groupOdds) == 0; hosts || d.chance(60) {
		if hosts {
			checkout.QuoteID, payers = w.quoteForGroup(d, customer, checkout.Cart)
		} else {
			checkout.QuoteID = customer.quote(d, checkout.Cart)
		}
		if checkout.Cart = (api.Cart{}); checkout.QuoteID == "" {
			return
		}
	}
	placed := customer.insist(d, history.Call{Kind: history.Place, Payers: payers}, func(call *history.Call, key string) error {
		o, err := customer.Place(key, checkout)
		call.Subject, call.Version, call.States, call.Amount = o.OrderID, o.Version, statesOf(o), o.Total
		return err
	})
	if placed.Outcome == history.Done {
		w.readAtANode(d, placed.Subject)
		w.follow(d, customer, placed.Subject)
	}
}

// quote is empty if the customer got none.
func (a app) quote(d dice, cart api.Cart) (quoteID string) {
	var quote api.Quote
	a.insist(d, history.Call{Kind: history.Quote}, func(_ *history.Call, key string) error {
		return a.Do(http.MethodPost, "/quotes", key, cart, &quote)
	})
	return quote.QuoteID
}

func (w *Workload) card(d dice) string {
	if w.mayWalkAway && d.chance(2) {
		return challengedCard
	}
	return cards[d.IntN(len(cards))]
}

func (w *Workload) item(d dice) api.CartItem {
	return api.CartItem{RestaurantID: w.kitchens[d.IntN(len(w.kitchens))], MenuVersion: 1, ItemID: dishes[d.IntN(len(dishes))], Quantity: 1 + d.Int64N(2)}
}

func (w *Workload) cart(d dice) api.Cart {
	cart := api.Cart{Address: &api.Address{Point: api.At(w.Point.Lat, w.Point.Lng)}, Tip: 500 * d.Int64N(3), AllOrNothing: d.chance(15)}
	for range 1 + d.IntN(3) {
		cart.Items = append(cart.Items, w.item(d))
	}
	return cart
}

// follow watches an order to its end, and closes its stream only once that has told as much as a read.
func (w *Workload) follow(d dice, customer app, orderID string) {
	stream, heard := &history.Stream{Listener: orderID}, new(atomic.Int64)
	w.History.With(func(log *history.Log) { log.OrderStreams = append(log.OrderStreams, stream) })
	ctx, hangUp := context.WithCancel(w.listening)
	defer hangUp()
	w.ears.Go(func() {
		customer.listen(ctx, "/orders/"+orderID+"/events", stream, func(event api.Event, _ *history.Heard) { heard.Store(int64(event.Seq)) })
	})

	var latest api.Order
	cancels, complains := d.chance(12), d.chance(15)
	for !HasEnded(latest) && pause(w.working, d.upTo(600*time.Millisecond)) {
		found, call := customer.read(orderID, "")
		if call.Outcome != history.Done {
			continue
		}
		latest = found
		child := latest.Children[d.IntN(len(latest.Children))]
		if cancels {
			customer.act(d, []string{orderID, child.ChildID}[d.IntN(2)], order.Cancel)
		} else if complains {
			w.refund(d, child.ChildID)
		}
		cancels, complains = false, false
	}
	w.History.With(func(*history.Log) { stream.Owed = latest.Version })
	for heard.Load() < int64(latest.Version) && pause(w.working, retryPause) { //nolint:revive // the wait is all
	}
}

// refund is what no state forbids twice, so only the key stands between a retry and a second payment.
func (w *Workload) refund(d dice, childID string) {
	support, amount := w.as(order.Support, w.Tag), 100*(1+d.Int64N(20))
	support.insist(d, history.Call{Kind: history.Refund, Subject: childID, Amount: amount}, func(_ *history.Call, key string) error {
		return support.Do(http.MethodPost, "/orders/"+childID+"/refunds", key, api.MoneyBody{Amount: &amount, Reason: "chaos"}, nil)
	})
}

// HasEnded tells whether an order has reached a status that it keeps.
func HasEnded(o api.Order) bool {
	return slices.Contains([]string{"DELIVERED", "PARTIALLY_FULFILLED", "FAILED_DELIVERY", "CANCELLED"}, o.Status)
}
