package state

import (
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// A lost payment has no order to be stored with. Its record is kept for good, so that it is never booked twice.

const lostPaymentPrefix = "lost-payment/"

func lostPaymentKey(id order.ID, intentID string) string {
	return lostPaymentPrefix + numberKey(id) + intentID
}

// Kept is what the platform has of the payment.
func (p *LostPayment) Kept() int64 { return p.Captured - p.Refunded - p.ChargedBack }

// LostPayment returns what has been booked for one payment of a lost order, or nil.
func (a *accounts) LostPayment(id order.ID, intentID string) *LostPayment {
	return store.Get[LostPayment](a.store, store.Meta, lostPaymentKey(id, intentID))
}

// LostPayments returns the booked payments of up to limit lost orders, from an id on, and the next such order or 0.
func (a *accounts) LostPayments(from order.ID, limit int) (page []*LostPayment, next order.ID) {
	orders := 0
	for key, value := range a.store.Scan(store.Meta, lostPaymentKey(from, "")) {
		if !strings.HasPrefix(key, lostPaymentPrefix) {
			break
		}
		payment := store.Decode[LostPayment](value)
		if len(page) == 0 || page[len(page)-1].OrderID != payment.OrderID {
			orders++
		}
		if orders > limit {
			return page, payment.OrderID
		}
		page = append(page, payment)
	}
	return page, 0
}

// PutLostPayment adds or replaces the record of a lost order's payment.
func (t *Txn) PutLostPayment(payment *LostPayment) {
	t.OnCommit(func() { t.store.Put(store.Meta, lostPaymentKey(payment.OrderID, payment.IntentID), payment) })
}
