package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	// OrdersPerTick keeps one apply short. Whatever is left over is due at once, in another Tick.
	OrdersPerTick = 250
	// sweepsPerTick does the same for quotes and groups, and for each kind of receipt.
	sweepsPerTick = 2000
)

// Tick moves the log's time on, fires the deadlines that have come, has some orders and offers
// catch up with an interruption, and sweeps expired quotes, groups and receipts.
type Tick struct{}

var _ = register[Tick](2)

func (*Tick) check() error { return nil }

func (*Tick) apply(t *txn) error {
	limit := OrdersPerTick
	if t.Version() == state.Version1 {
		limit = deadlinesPerTickInVersion1
	}
	for _, due := range t.DueDeadlines(t.Now(), limit) {
		if due.CourierID == "" {
			t.applyPart(func(t *txn) { t.expireOrder(due.ID) })
			continue
		}
		completed := t.applyPart(func(t *txn) { t.expireOffer(due.CourierID) })
		if !completed {
			t.dropOffer(due.CourierID)
		}
	}
	if t.IsRecounting() {
		t.applyPart(func(t *txn) { t.Recount(OrdersPerTick) })
	}
	t.applyPart(func(t *txn) { t.SweepCarts(sweepsPerTick) })
	t.applyPart(func(t *txn) { t.SweepReceipts(sweepsPerTick) })
	return nil
}

// expireOrder fires an order's alarms, unless an earlier step has settled the order or set it aside.
func (t *txn) expireOrder(id order.ID) {
	if t.IsActive(id) {
		change := t.EditOrder(id)
		t.cancelWithoutRestaurants(change)
		change.Expire()
	}
}

func (t *txn) expireOffer(courierID string) {
	courier := t.EditCourier(courierID)
	if courier.Offer != nil && courier.Offer.ExpiresAt <= t.Now() {
		t.closeOffer(courier, order.EventOfferExpired)
	}
}
