package account

import (
	"fmt"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// This file follows "What an unpaid customer can hold" in docs/marketplace.md, for kitchens that have no cap.

// wait is the time for which an order waited for 3-D Secure, on the city's clock.
type wait struct {
	*Order
	startedAt   time.Time // when its card was first asked
	from, until time.Time
}

// Superseded tells whether the order was cancelled to make way for a later one of its customer.
func (f *Facts) Superseded() bool {
	return slices.ContainsFunc(f.Events, func(event Event) bool { return event.Reason == "payment_superseded" })
}

func waitOf(o *Order) wait {
	w := wait{Order: o}
	hasLeft := map[string]bool{}
	for _, event := range o.Events {
		switch {
		case event.Name == "PLACED" || event.Name == "STARTED":
			w.startedAt = event.At
		case event.Name == "PAYMENT_ACTION_REQUIRED" && w.from.IsZero():
			w.from = event.At
		case (event.Name == "PAID" || event.Name == "CANCELLED") && !hasLeft[event.ChildID]:
			hasLeft[event.ChildID] = true
			w.until = event.At
		}
	}
	return w
}

// UnpaidProblems lists the orders with which a customer had too many that waited for 3-D Secure, and those that were
// superseded though there was room for them.
func (a *Account) UnpaidProblems(setup *history.Setup) (found []error) {
	byCustomer := map[string][]wait{}
	var waits []wait
	for _, o := range a.Orders {
		w := waitOf(o)
		if o.Settled() && !w.from.IsZero() {
			byCustomer[o.CustomerID] = append(byCustomer[o.CustomerID], w)
			waits = append(waits, w)
		}
	}
	for _, w := range waits {
		all := byCustomer[w.CustomerID]
		if waiting := w.waitingAtStart(all); waiting > setup.MaxUnpaidOrders {
			found = append(found, fmt.Errorf("with %s, %s had %d orders that waited for 3-D Secure", w.OrderID, w.CustomerID, waiting))
		}
		if w.Superseded() && !w.wasCrowdedOut(all, setup) {
			found = append(found, fmt.Errorf("%s was superseded, and %s had room for it", w.OrderID, w.CustomerID))
		}
	}
	return found
}

// waitingAtStart counts the orders that went on waiting once this one had begun to. It leaves out those that met an
// outage, since an order is spared while it is being looked up, as it is after a restore.
func (w wait) waitingAtStart(all []wait) (count int64) {
	for _, other := range all {
		if !other.from.After(w.from) && other.until.After(w.from) && !other.has("DEADLINE_EXTENDED") {
			count++
		}
	}
	return count
}

// wasCrowdedOut tells whether, at the order's end, later ones took up the customer's limit or held its limited coupon.
func (w wait) wasCrowdedOut(all []wait, setup *history.Setup) bool {
	var later int64
	for _, other := range all {
		if other.Order == w.Order || other.startedAt.Before(w.startedAt) || other.from.After(w.until) || other.until.Before(w.until) {
			continue
		}
		later++
		if code := w.Purchase.Coupon; code == other.Purchase.Coupon && setup.Coupons[code].MaxUses > 0 {
			return true
		}
	}
	return later >= setup.MaxUnpaidOrders
}
