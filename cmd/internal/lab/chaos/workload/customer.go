package workload

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// longestWait bounds the time until a scheduled order starts, since the run has to see it end.
const longestWait = 10 * logtime.Second

func (w *Workload) customerID(visit int64) string { return fmt.Sprint(w.Tag, "-customer-", visit) }

// runCustomer plays one customer's visit. It starts no further order once ctx has ended, but follows those under
// way to their end.
func (w *Workload) runCustomer(ctx context.Context, visit int64) {
	rng := w.random("visit", visit)
	customer := w.as(order.Customer, w.customerID(visit))
	customer.once(history.Call{Kind: history.Other}, func(*history.Call, string) error {
		_, err := customer.Browse(w.Point.Lat, w.Point.Lng, "")
		return err
	})
	if w.testLimits(ctx, rng, customer, visit) {
		return
	}
	if rng.chance(6) {
		w.reuseCoupon(ctx, rng, customer, visit)
		return
	}
	w.buy(rng, customer, w.choosePurchase(rng, visit, 1))
}

// reuseCoupon tries a coupon that is good for one use on three orders: two at once, and one after those have ended.
func (w *Workload) reuseCoupon(ctx context.Context, rng random, customer app, visit int64) {
	buy := func(rng random, number int) {
		purchase := w.choosePurchase(rng, visit, number)
		purchase.Coupon = w.couponCode(personalCoupon)
		w.buy(rng, customer, purchase)
	}
	var other sync.WaitGroup
	otherRandom := rng.fork()
	other.Go(func() { buy(otherRandom, 1) })
	buy(rng, 2)
	other.Wait()
	if ctx.Err() == nil {
		buy(rng, 3)
	}
}

// buy places an order and follows it to its end. A customer whose coupon has been used up orders without it.
func (w *Workload) buy(rng random, customer app, purchase history.Purchase) {
	call := w.checkOut(rng, customer, purchase)
	if call.Code == refusal.CouponExhausted {
		// An earlier attempt at the refused order may still be on its way, so this is another purchase.
		purchase.Coupon = ""
		purchase.Reference += ", without its coupon"
		call = w.checkOut(rng, customer, purchase)
	}
	if call.Kind == history.Place && call.Outcome == history.Done {
		w.readAtANode(rng, call.Subject)
		w.follow(rng, customer, call.Subject)
		w.faceDebt(rng, customer, purchase, call.Subject)
		if rng.chance(15) && w.working.Err() == nil {
			w.dispute(rng, purchase, call.Subject)
		}
	}
}

// checkOut returns the last call that the customer made, which is the placement if they got that far.
func (w *Workload) checkOut(rng random, customer app, purchase history.Purchase) history.Call {
	cart := w.cartOf(&purchase)
	var startBy logtime.Time
	switch {
	case rng.chance(10):
		cart.DeliverAt, startBy = w.schedule(rng, customer, purchase)
	case rng.chance(5):
		// Too soon to wait for, so it starts at the next tick, in a race with its customer's cancel.
		cart.DeliverAt = logtime.Of(time.Now().Add(2 * time.Minute))
	}

	var quote api.Quote
	var call history.Call
	switch {
	case len(purchase.Members) > 1:
		quote, call = w.quoteForGroup(rng, customer, &purchase, cart)
	case startBy != 0 || rng.chance(60):
		quote, call = customer.quote(rng, &purchase, cart)
	default:
		return customer.place(rng, &purchase, api.Checkout{Cart: cart})
	}
	startsTooLate := startBy != 0 && quote.StartsAt > startBy
	if call.Outcome != history.Done || startsTooLate {
		return call
	}
	return customer.place(rng, &purchase, api.Checkout{QuoteID: quote.QuoteID})
}

// schedule picks a delivery time for which an order waits a few seconds before it starts. It also returns the
// latest acceptable start. A trial quote shows how long before a delivery the city starts an order. Both times are
// 0 if that quote failed.
func (w *Workload) schedule(rng random, customer app, purchase history.Purchase) (deliverAt, startBy logtime.Time) {
	purchase.Coupon = ""
	cart := w.cartOf(&purchase)
	cart.DeliverAt = logtime.Of(time.Now().Add(time.Hour))
	trial, call := customer.quote(rng, &purchase, cart)
	if call.Outcome != history.Done {
		return 0, 0
	}
	cityTime := trial.ExpiresAt.Plus(-w.setup.Rules.QuoteSeconds)
	startsAt := cityTime.Plus(1 + rng.Int64N(3))
	return startsAt + trial.DeliverAt - trial.StartsAt, cityTime + longestWait
}

func (a app) quote(rng random, purchase *history.Purchase, cart api.Cart) (api.Quote, history.Call) {
	var quote api.Quote
	call := a.retry(rng, history.Call{Kind: history.Quote, Purchase: purchase}, func(_ *history.Call, key string) error {
		return a.Do(http.MethodPost, "/quotes", key, cart, &quote)
	})
	return quote, call
}

func (a app) place(rng random, purchase *history.Purchase, checkout api.Checkout) history.Call {
	placement := history.Call{Kind: history.Place, Purchase: purchase, Payers: purchase.Payers()}
	return a.retry(rng, placement, a.placing(purchase, checkout))
}

// placeOnce makes one attempt at an order that should be refused.
func (a app) placeOnce(purchase *history.Purchase) *history.Call {
	placement := history.Call{Kind: history.Place, Purchase: purchase, Payers: purchase.Payers()}
	return a.tryOnce(placement, a.placing(purchase, api.Checkout{Cart: a.w.cartOf(purchase)}))
}

func (a app) placing(purchase *history.Purchase, checkout api.Checkout) attempt {
	checkout.PaymentMethodID = purchase.Members[0].Card
	return func(call *history.Call, key string) error {
		o, err := a.Place(key, checkout)
		call.Subject = o.OrderID
		call.Version = o.Version
		call.States = statesOf(o)
		call.Amount = o.Total
		return err
	}
}
