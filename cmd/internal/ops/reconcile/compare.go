package reconcile

import (
	"slices"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// Difference is one amount on which the two sides disagree.
type Difference struct {
	OrderID  string `json:"orderId"`
	IntentID string `json:"intentId"`
	Kind     string `json:"kind"`
	Tiffin   int64  `json:"tiffin"`
	Provider int64  `json:"provider"`
}

// compare lists the differences over one order. An intent that never held any money does not count as one.
func compare(id order.ID, ours []api.PaymentRecord, theirs []gateway.Record) (found []Difference) {
	differ := func(intentID, kind string, tiffin, provider int64) {
		if tiffin != provider {
			found = append(found, Difference{OrderID: id.String(), IntentID: intentID, Kind: kind, Tiffin: tiffin, Provider: provider})
		}
	}
	theirs = slices.Clone(theirs)
	for _, payment := range ours {
		i := slices.IndexFunc(theirs, func(record gateway.Record) bool { return record.Intent.ID == payment.IntentID })
		if i < 0 {
			differ(payment.IntentID, "missing_at_provider", payment.Authorised, 0)
			continue
		}
		record := theirs[i]
		theirs = slices.Delete(theirs, i, i+1)
		differ(payment.IntentID, "held", held(payment.Held, payment.Authorised-payment.Captured), heldBy(record.Intent))
		differ(payment.IntentID, "captured", payment.Captured, record.Intent.Captured)
		differ(payment.IntentID, "refunded", payment.Refunded, record.Refunded)
		differ(payment.IntentID, "charged_back", payment.ChargedBack, record.ChargedBack)
		if payment.Captured == record.Intent.Captured && payment.Refunded == record.Refunded {
			differ(payment.IntentID, "ledger", payment.Posted+payment.ChargedBack, record.Intent.Captured-record.Refunded)
		}
	}
	for _, record := range theirs {
		differ(record.Intent.ID, "unknown_to_tiffin", 0, heldBy(record.Intent)+record.Intent.Captured-record.Refunded)
	}
	return found
}

// stuckCalls lists the calls that have been open since before a time.
func stuckCalls(ours []api.PaymentRecord, before time.Time) (found []Difference) {
	for _, payment := range ours {
		if payment.CallSince != 0 && payment.CallSince.Clock().Before(before) {
			found = append(found, Difference{OrderID: payment.OrderID, IntentID: payment.IntentID, Kind: "stuck", Tiffin: payment.CallAmount})
		}
	}
	return found
}

func heldBy(intent order.Intent) int64 {
	return held(intent.Hold == order.HoldOpen, intent.Authorised-intent.Captured)
}

func held(open bool, uncaptured int64) int64 {
	if !open {
		return 0
	}
	return uncaptured
}
