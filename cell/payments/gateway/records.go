package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

// Record is one payment in the provider's books.
type Record struct {
	OrderID string
	Intent  order.Intent
	// AuthoriseKey is that of the call which made the intent.
	AuthoriseKey string
	// Refunded counts pending refunds as well as those that succeeded.
	Refunded int64
	// Refunds is how many there have been, whether or not they failed.
	Refunds int
	// ChargedBack is what disputes have withdrawn and not given back, up to what was captured.
	ChargedBack int64
}

type refundTally struct {
	count int
	sum   int64
}

// Records visits, newest first, every payment for an order in the gateway's currency
// that was created since a time, or ever if that is zero. It is no snapshot: check
// a payment that looks wrong with Record.
func (g *Gateway) Records(ctx context.Context, since time.Time, each func(Record)) error {
	// No refund or dispute is older than its intent, so the same bound serves every list.
	refunds := map[string]refundTally{}
	for refund, err := range g.provider.V1Refunds.List(ctx, &stripe.RefundListParams{
		ListParams:   stripe.ListParams{Limit: new(pageSize)},
		CreatedRange: createdSince(since),
	}).All(ctx) {
		if err != nil {
			return fmt.Errorf("list the provider's refunds: %w", g.redact(ctx, err))
		}
		if refund.PaymentIntent != nil {
			earlier := refunds[refund.PaymentIntent.ID]
			refunds[refund.PaymentIntent.ID] = refundTally{count: earlier.count + 1, sum: earlier.sum + g.refunded(refund)}
		}
	}
	disputes, err := g.listDisputes(ctx, &stripe.DisputeListParams{CreatedRange: createdSince(since)})
	if err != nil {
		return fmt.Errorf("list the provider's disputes: %w", g.redact(ctx, err))
	}
	for intent, err := range g.provider.V1PaymentIntents.List(ctx, &stripe.PaymentIntentListParams{
		ListParams:   stripe.ListParams{Limit: new(pageSize)},
		CreatedRange: createdSince(since),
		Expand:       []*string{new("data.latest_charge")},
	}).All(ctx) {
		if err != nil {
			return fmt.Errorf("list the provider's payments: %w", g.redact(ctx, err))
		}
		if intent.Metadata[orderField] != "" && string(intent.Currency) == g.unit.code {
			each(g.recordOf(intent, refunds[intent.ID], disputes[intent.ID]))
		}
	}
	return nil
}

// Record reads one payment as it is now, and tells whether there is such an intent.
func (g *Gateway) Record(ctx context.Context, intentID string) (Record, bool, error) {
	intent, err := g.fetch(ctx, intentID)
	if isMissing(err) {
		return Record{}, false, nil
	}
	var refunds []*stripe.Refund
	if err == nil {
		refunds, err = g.listRefunds(ctx, intentID)
	}
	var disputes map[string]order.Disputes
	if err == nil {
		disputes, err = g.listDisputes(ctx, &stripe.DisputeListParams{PaymentIntent: &intentID})
	}
	if err != nil {
		return Record{}, false, fmt.Errorf("read payment %s: %w", intentID, g.redact(ctx, err))
	}
	return g.recordOf(intent, refundTally{count: len(refunds), sum: g.refunded(refunds...)}, disputes[intentID]), true, nil
}

func (g *Gateway) recordOf(intent *stripe.PaymentIntent, refunds refundTally, disputes order.Disputes) Record {
	record := Record{OrderID: intent.Metadata[orderField], Intent: g.intentOf(intent), Refunded: refunds.sum, Refunds: refunds.count}
	record.AuthoriseKey = intent.Metadata[authoriseField]
	record.ChargedBack = min(disputes.Withdrawn, record.Intent.Captured)
	return record
}
