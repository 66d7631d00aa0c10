package reconcile

import (
	"context"
	"maps"
	"slices"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
)

// Nobody can order until a restored city has been reconciled, so Adopt reads only what the lost history can have changed:
// the latest orders, and any older one whose payment the provider has touched since. The city looks up its live orders itself.

// chooseWindow narrows a run that has no Since to the history that was lost.
func (r *run) chooseWindow() {
	if r.recovery.PaymentsPaused && r.Since.IsZero() {
		// The provider goes by the real time, even if the cell's clock has run ahead.
		lastKnown := slices.MinFunc([]time.Time{r.recovery.StateOf.Clock(), time.Now()}, time.Time.Compare)
		r.touchedSince = lastKnown.Add(-clockSlack)
		r.Since = r.touchedSince.Add(-clockSlack)
	}
}

// addOlderOrders adds to suspects the orders from before Since whose payments the lost history may have changed.
// listed has the payments that have been read already, by intent.
func (r *run) addOlderOrders(ctx context.Context, suspects map[order.ID][]gateway.Record, listed map[string]gateway.Record) error {
	if r.touchedSince.IsZero() {
		return nil
	}
	touched, err := r.provider.TouchedSince(ctx, r.touchedSince)
	if err != nil {
		return err
	}
	for _, intentID := range slices.Sorted(maps.Keys(touched)) {
		record, isListed := listed[intentID]
		if !isListed {
			record, _, err = r.provider.Record(ctx, intentID)
			if err != nil {
				return err
			}
		}
		id, _ := order.ParseID(record.OrderID)
		if id.Order.CityNumber() == r.Config.City.Number && id.Order < r.firstID() {
			suspects[id.Order] = append(suspects[id.Order], record)
		}
	}
	return nil
}
