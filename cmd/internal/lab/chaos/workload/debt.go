package workload

import (
	"net/http"
	"sync"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// lastingDebt is so large that a refund which is still on its way cannot clear it.
const lastingDebt = 10_000

// debtCards all pay in the end, but some make the city ask again.
var debtCards = []string{"pm_card_visa", "pm_card_visa", "pm_sandbox_lost_reply", "pm_sandbox_server_error"}

// faceDebt plays a customer whose order has ended, and may have left a debt. Some try to order again, and most pay.
func (w *Workload) faceDebt(rng random, customer app, purchase history.Purchase, orderID string) {
	if len(purchase.Members) > 1 || !purchase.Members[0].MayFallIntoDebt() || !w.isAtVersion2() {
		return
	}
	o, call := customer.read(orderID, "")
	if call.Outcome != history.Done || o.Payment.Debt == 0 {
		return
	}
	if o.Payment.Debt >= lastingDebt && rng.chance(50) {
		purchase.Reference += ", again while in debt"
		purchase.Coupon = ""
		purchase.WhileInDebt = true
		// A placement that is still on its way once the debt is paid would rightly succeed.
		if !customer.placeOnce(&purchase).Answered() {
			return
		}
	}
	if rng.chance(15) {
		return
	}
	if rng.chance(25) {
		customer.payDebt(rng, orderID, history.DeclinedCard)
		pause(w.working, 300*time.Millisecond)
	}
	// They tap twice, each time under a new key.
	var taps sync.WaitGroup
	for range 2 {
		own := rng.fork()
		taps.Go(func() {
			pause(w.working, own.upTo(100*time.Millisecond))
			customer.payDebt(own, orderID, debtCards[own.IntN(len(debtCards))])
		})
	}
	taps.Wait()
	if rng.chance(30) {
		w.refund(rng, o)
	}
}

func (a app) payDebt(rng random, orderID, card string) {
	body := map[string]string{"paymentMethodId": card}
	a.retry(rng, history.Call{Kind: history.PayDebt, Subject: orderID, Card: card}, func(_ *history.Call, key string) error {
		return a.Do(http.MethodPost, "/orders/"+orderID+"/debt/pay", key, body, nil)
	})
}
