package workload

import (
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/order"
)

// dispute has the bank of a customer who paid alone, with one card, dispute some or all of an order that has ended.
// Support usually refunds a part meanwhile, whether or not the city has heard of the dispute yet.
func (w *Workload) dispute(rng random, purchase history.Purchase, orderID string) {
	if len(purchase.Members) > 1 || purchase.Members[0].MayFallIntoDebt() || !w.hasLaterRules.Load() {
		return
	}
	var o FinalOrder
	o.OrderID = orderID
	if w.awaitSettled(w.working, &o) != nil || !o.IsSettled() {
		return
	}
	books, err := w.Books(orderID)
	if err != nil || len(books.Payments) != 1 {
		return
	}
	payment := books.Payments[0]
	dispute := history.Dispute{OrderID: orderID, Amount: payment.Captured - payment.Refunded, Lost: rng.chance(60)}
	if dispute.Amount == 0 {
		return
	}
	if rng.chance(60) {
		// This is about as much as a refund, so it may cover all of one, or only a part.
		dispute.Amount = 1 + rng.Int64N(min(dispute.Amount, largestRefund))
	}
	complain := func(percent int) {
		if rng.chance(percent) && pause(w.working, rng.upTo(20*time.Millisecond)) {
			w.refund(rng, o.Order)
			pause(w.working, rng.upTo(300*time.Millisecond))
		}
	}
	err = w.actAsBank(rng, dispute, payment.ID, func() { complain(80) })
	w.History.With(func(log *history.Log) {
		log.Disputes = append(log.Disputes, dispute)
		if err != nil {
			log.Mishaps = append(log.Mishaps, fmt.Sprintf("the sandbox did not take the dispute of %s: %v", orderID, err))
		}
	})
	complain(30)
	w.haveLookedUp(orderID)
}

// actAsBank opens a dispute, perhaps as an inquiry, calls meanwhile, and then decides it.
func (w *Workload) actAsBank(rng random, dispute history.Dispute, intentID string, meanwhile func()) error {
	isInquiry := rng.chance(20)
	var opened struct {
		ID string `json:"id"`
	}
	path := fmt.Sprintf("/sandbox/disputes?payment_intent=%s&amount=%d&inquiry=%t", intentID, dispute.Amount, isInquiry)
	if err := w.Provider.Anyone().Do(http.MethodPost, path, "", nil, &opened); err != nil {
		return err
	}
	meanwhile()
	move := func(name string) error {
		return w.Provider.Anyone().Do(http.MethodPost, "/sandbox/disputes/"+opened.ID+"/"+name, "", nil, nil)
	}
	if !dispute.Lost {
		return move("win")
	}
	if isInquiry {
		if err := move("escalate"); err != nil {
			return err
		}
	}
	return move("lose")
}

// haveLookedUp has support ask for a look-up of a payment. The sandbox does not repeat a webhook that
// a fault has lost, as Stripe would, and the city's own poll of a dispute is an hour away.
func (w *Workload) haveLookedUp(orderID string) {
	support := w.Router.As(order.Support, w.Tag)
	for support.Do(http.MethodPost, "/orders/"+orderID+"/payment/check", "", nil, nil) != nil {
		if !pause(w.working, retryPause) {
			return
		}
	}
}
