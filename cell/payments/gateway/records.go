package gateway

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

// Record is one payment in the provider's books.
type Record struct {
	OrderID string
	Intent  order.Intent
	// Refunded counts pending refunds as well as those that succeeded.
	Refunded int64
	// ChargedBack is what disputes have withdrawn and not given back.
	ChargedBack int64
}

// Records visits, newest first, every payment for an order in the gateway's currency
// that was created since a time, or ever if that is zero. It is no snapshot: check
// a payment that looks wrong with Record.
func (g *Gateway) Records(ctx context.Context, since time.Time, each func(Record)) error {
	// No refund or dispute is older than its intent, so the same bound serves every list.
	refunded := map[string]int64{}
	for refund, err := range g.provider.V1Refunds.List(ctx, &stripe.RefundListParams{
		ListParams:   stripe.ListParams{Limit: new(pageSize)},
		CreatedRange: createdSince(since),
	}).All(ctx) {
		if err != nil {
			return fmt.Errorf("list the provider's refunds: %w", g.redact(ctx, err))
		}
		if refund.PaymentIntent != nil {
			refunded[refund.PaymentIntent.ID] += g.refunded(refund)
		}
	}
	chargedBack, err := g.chargedBack(ctx, &stripe.DisputeListParams{CreatedRange: createdSince(since)})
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
		if orderID := intent.Metadata[orderField]; orderID != "" && string(intent.Currency) == g.unit.code {
			each(Record{
				OrderID:     orderID,
				Intent:      g.intentOf(intent),
				Refunded:    refunded[intent.ID],
				ChargedBack: chargedBack[intent.ID],
			})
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
	var chargedBack map[string]int64
	if err == nil {
		chargedBack, err = g.chargedBack(ctx, &stripe.DisputeListParams{PaymentIntent: &intentID})
	}
	if err != nil {
		return Record{}, false, fmt.Errorf("read payment %s: %w", intentID, g.redact(ctx, err))
	}
	return Record{
		OrderID:     intent.Metadata[orderField],
		Intent:      g.intentOf(intent),
		Refunded:    g.refunded(refunds...),
		ChargedBack: chargedBack[intentID],
	}, true, nil
}

// withdrawing are the states of a dispute in which the bank has the money. A warning takes
// none, and a win gives it back.
var withdrawing = []stripe.DisputeStatus{
	stripe.DisputeStatusNeedsResponse, stripe.DisputeStatusUnderReview, stripe.DisputeStatusLost,
}

// chargedBack adds up what some disputes have withdrawn, by the id of their intent.
func (g *Gateway) chargedBack(ctx context.Context, which *stripe.DisputeListParams) (map[string]int64, error) {
	which.Limit = new(pageSize)
	sums := map[string]int64{}
	for dispute, err := range g.provider.V1Disputes.List(ctx, which).All(ctx) {
		if err != nil {
			return nil, err
		}
		if dispute.PaymentIntent != nil && slices.Contains(withdrawing, dispute.Status) {
			sums[dispute.PaymentIntent.ID] += g.unit.fromStripe(dispute.Amount)
		}
	}
	return sums, nil
}
