package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/stripe/stripe-go/v85"
)

// TouchedSince returns the ids of the intents that have been created, refunded or disputed since a time, however old they are.
func (g *Gateway) TouchedSince(ctx context.Context, since time.Time) (map[string]bool, error) {
	touched := map[string]bool{}
	paging := stripe.ListParams{Limit: new(pageSize)}
	intents := g.provider.V1PaymentIntents.List(ctx, &stripe.PaymentIntentListParams{ListParams: paging, CreatedRange: createdSince(since)})
	for intent, err := range intents.All(ctx) {
		if err != nil {
			return nil, fmt.Errorf("list the provider's payments: %w", g.redact(ctx, err))
		}
		if intent.Metadata[orderField] != "" && string(intent.Currency) == g.unit.code {
			touched[intent.ID] = true
		}
	}
	refunds := g.provider.V1Refunds.List(ctx, &stripe.RefundListParams{ListParams: paging, CreatedRange: createdSince(since)})
	for refund, err := range refunds.All(ctx) {
		if err != nil {
			return nil, fmt.Errorf("list the provider's refunds: %w", g.redact(ctx, err))
		}
		if refund.PaymentIntent != nil {
			touched[refund.PaymentIntent.ID] = true
		}
	}
	disputes, err := g.listDisputes(ctx, &stripe.DisputeListParams{CreatedRange: createdSince(since)})
	if err != nil {
		return nil, fmt.Errorf("list the provider's disputes: %w", g.redact(ctx, err))
	}
	for intentID := range disputes {
		touched[intentID] = true
	}
	return touched, nil
}
