package reconcile

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"tiffin/cell/payments/gateway"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// A lost order's payment is booked once its money has come to rest, whether it was kept or given back.
// From then on it is compared like any other, so the totals of both sides agree.

func (r *run) lostPaymentsPath() string {
	return r.recoveryPath() + "/lost-payments"
}

func asBooked(record gateway.Record) api.LostPayment {
	return api.LostPayment{
		OrderID:     record.OrderID,
		IntentID:    record.Intent.ID,
		Captured:    record.Intent.Captured,
		Refunded:    record.Refunded,
		ChargedBack: record.ChargedBack,
	}
}

// readBooked reads what the city has booked for lost orders, and takes from suspects those that agree with it.
func (r *run) readBooked(suspects map[order.ID][]gateway.Record) error {
	r.booked = map[string]api.LostPayment{}
	// A city that was never restored has none, and may still run a release that lacks the route.
	for cursor := new(""); cursor != nil && r.recovery.At != 0; {
		var page api.LostPayments
		err := r.ask(http.MethodGet, fmt.Sprintf("%s?cursor=%s&limit=%d", r.lostPaymentsPath(), *cursor, pageSize), nil, &page)
		if err != nil {
			return err
		}
		for _, payment := range page.Payments {
			r.booked[payment.IntentID] = payment
			if id, _ := order.ParseID(payment.OrderID); id.Order >= r.firstID() {
				r.report.Tiffin.add(payment.Captured, payment.Refunded)
				r.report.LostKept += payment.Captured - payment.Refunded - payment.ChargedBack
			}
		}
		cursor = page.NextCursor
	}
	differs := func(record gateway.Record) bool { return r.booked[record.Intent.ID] != asBooked(record) }
	for id, theirs := range suspects {
		if !slices.ContainsFunc(theirs, differs) {
			delete(suspects, id)
		}
	}
	return nil
}

func (r *run) isBooked(record gateway.Record) bool {
	_, isBooked := r.booked[record.Intent.ID]
	return isBooked
}

// compareBooked lists how a booked payment has changed at the provider, as with a refund in its dashboard.
func (r *run) compareBooked(record gateway.Record) {
	ours, theirs := r.booked[record.Intent.ID], asBooked(record)
	differ := func(kind string, tiffin, provider int64) {
		if tiffin != provider {
			found := Difference{OrderID: ours.OrderID, IntentID: ours.IntentID, Kind: kind, Tiffin: tiffin, Provider: provider}
			r.report.Differences = append(r.report.Differences, found)
		}
	}
	differ("captured", ours.Captured, theirs.Captured)
	differ("refunded", ours.Refunded, theirs.Refunded)
	differ("charged_back", ours.ChargedBack, theirs.ChargedBack)
	if ours != theirs {
		r.toBook = append(r.toBook, record)
	}
}

// bookLost books the lost payments that need no decision or, with KeepLost, all whose holds are closed.
// It reads each afresh, since it may just have been voided or refunded.
func (r *run) bookLost(ctx context.Context, lostCharges string) error {
	for _, earlier := range r.toBook {
		record, exists, err := r.provider.Record(ctx, earlier.Intent.ID)
		if err != nil {
			return err
		}
		isDecided := r.undecidedIn(record) <= 0 || lostCharges == KeepLost
		if !exists || mayYetHold(record.Intent) || !isDecided {
			continue
		}
		if err := r.ask(http.MethodPost, r.lostPaymentsPath(), asBooked(record), nil); err != nil {
			return err
		}
		r.Progress()
	}
	return nil
}

// undecidedIn returns how much of a lost order's payment the operator has yet to refund or keep.
// Of a booked payment, that is any refund that has failed since. It was meant for the customer.
func (r *run) undecidedIn(record gateway.Record) int64 {
	charged := record.Intent.Captured - record.Refunded - record.ChargedBack
	if booked, isBooked := r.booked[record.Intent.ID]; isBooked {
		return min(charged, booked.Refunded-record.Refunded)
	}
	return charged
}
