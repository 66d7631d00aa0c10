package workload

import (
	"context"
	"net/http"
	"sync"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// Of every visitsPerRound customers, one plays each of the parts in this file.
const visitsPerRound = 50

// testLimits plays a customer whom the city has to restrain, and tells whether this visit is one of those.
func (w *Workload) testLimits(ctx context.Context, rng random, customer app, visit int64) bool {
	if !w.hasLaterRules.Load() {
		return false
	}
	switch visit % visitsPerRound {
	case 10:
		w.getSuspended(ctx, rng, customer, visit)
	case 25:
		w.leaveOrdersUnpaid(rng, customer, visit)
	case 40:
		w.hoardQuotes(rng, customer, visit)
	default:
		return false
	}
	return true
}

// plainPurchase is one without guests or a coupon, so that nothing but a limit can refuse it.
func (w *Workload) plainPurchase(rng random, visit int64, number int, card string) history.Purchase {
	purchase := w.choosePurchase(rng, visit, number)
	purchase.Members = purchase.Members[:1]
	purchase.Members[0].Card = card
	purchase.Coupon = ""
	return purchase
}

// getSuspended plays a customer who is suspended with an order under way. They try to order, and are then let back in.
func (w *Workload) getSuspended(ctx context.Context, rng random, customer app, visit int64) {
	earlier := w.checkOut(rng, customer, w.plainPurchase(rng, visit, 1, history.GoodCard))
	defer w.followAll(rng, customer, earlier)()
	// A placement that is still on its way would rightly be refused now, or succeed after the suspension.
	if !earlier.Answered() || !w.suspend(rng, customer, true) {
		return
	}
	purchase := w.plainPurchase(rng, visit, 2, history.GoodCard)
	purchase.WhileSuspended = true
	if customer.placeOnce(&purchase).Answered() && w.suspend(rng, customer, false) && ctx.Err() == nil {
		w.buy(rng, customer, w.plainPurchase(rng, visit, 3, history.GoodCard))
	}
}

// suspend has support suspend a customer or let them back in, and tells whether that is done.
func (w *Workload) suspend(rng random, customer app, suspended bool) bool {
	support := w.as(order.Support, w.Tag)
	path := "/customers/" + customer.actor.ID + "/suspension?city=" + w.City
	call := support.retry(rng, history.Call{Kind: history.Suspension}, func(_ *history.Call, key string) error {
		return support.Do(http.MethodPut, path, key, api.SuspensionBody{Suspended: &suspended}, nil)
	})
	return call.Outcome == history.Done
}

// leaveOrdersUnpaid places more orders that wait for 3-D Secure than one customer may have.
func (w *Workload) leaveOrdersUnpaid(rng random, customer app, visit int64) {
	var placements []history.Call
	for number := range maxUnpaidOrders + 2 {
		purchase := w.plainPurchase(rng, visit, number+1, history.ChallengedCard)
		placements = append(placements, customer.place(rng, &purchase, api.Checkout{Cart: w.cartOf(&purchase)}))
	}
	w.followAll(rng, customer, placements...)()
}

// hoardQuotes asks for one quote more than a customer may have open, and then places the two oldest.
func (w *Workload) hoardQuotes(rng random, customer app, visit int64) {
	purchases := make([]history.Purchase, history.MaxOpenQuotes+1)
	quoteIDs := make([]string, len(purchases))
	for i := range purchases {
		purchases[i] = w.plainPurchase(rng, visit, i+1, history.GoodCard)
		purchases[i].LaterQuotes = len(purchases) - 1 - i
		quote, call := customer.quote(rng, &purchases[i], w.cartOf(&purchases[i]))
		if call.Outcome != history.Done {
			return
		}
		quoteIDs[i] = quote.QuoteID
	}
	dropped := customer.place(rng, &purchases[0], api.Checkout{QuoteID: quoteIDs[0]})
	kept := customer.place(rng, &purchases[1], api.Checkout{QuoteID: quoteIDs[1]})
	w.followAll(rng, customer, dropped, kept)()
}

// followAll follows the orders that some calls have placed, side by side. It returns a function that waits for their end.
func (w *Workload) followAll(rng random, customer app, calls ...history.Call) (wait func()) {
	var following sync.WaitGroup
	for _, call := range calls {
		if call.Kind == history.Place && call.Outcome == history.Done {
			own := rng.fork()
			following.Go(func() { w.follow(own, customer, call.Subject) })
		}
	}
	return following.Wait
}
