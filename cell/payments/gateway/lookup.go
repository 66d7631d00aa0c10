package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

const (
	// searchLag is the longest that Stripe says a new object stays out of its search.
	searchLag = time.Hour
	// clockSkew allows for Stripe's clock being behind ours.
	clockSkew = 5 * time.Minute
	pageSize  = int64(100)
)

func (g *Gateway) lookUp(ctx context.Context, r Request) (order.CallResult, error) {
	intent, err := g.fetch(ctx, r.Intent.ID)
	if err != nil {
		return order.CallResult{}, err
	}
	result := g.describeHold(r, intent)
	if result.Intent.Captured == 0 {
		return result, nil
	}
	refunds, err := g.listRefunds(ctx, intent.ID)
	if err != nil {
		return order.CallResult{}, err
	}
	result.Refunds = g.refundsOf(refunds...)
	// Disputes are read last, so that a refund which one has made fail is never seen without it.
	result.Disputes, err = g.disputesOf(ctx, r)
	return result, err
}

// findIntent gives the intent that an Authorise made, or nil if none is to be seen.
// Each of its earlier keys may have left a rejected intent, and those do not count.
func (g *Gateway) findIntent(ctx context.Context, r Request) (*stripe.PaymentIntent, error) {
	if r.Intent.ID != "" {
		intent, err := g.fetch(ctx, r.Intent.ID)
		if err != nil || !wasRejected(intent) {
			return intent, err
		}
	}
	search := g.provider.V1PaymentIntents.Search(ctx, &stripe.PaymentIntentSearchParams{
		SearchParams: stripe.SearchParams{Query: fmt.Sprintf("metadata[%q]:%q", authoriseField, r.Key)},
	})
	candidates := search.All(ctx)
	if isDenied(search.Err()) {
		// Accounts in India have no search.
		candidates = g.provider.V1PaymentIntents.List(ctx, &stripe.PaymentIntentListParams{
			ListParams:   stripe.ListParams{Limit: new(pageSize)},
			CreatedRange: createdSince(time.Now().Add(-r.Age - clockSkew)),
		}).All(ctx)
	}
	for candidate, err := range candidates {
		if err != nil {
			return nil, err
		}
		if candidate.Metadata[authoriseField] == r.Key && !wasRejected(candidate) {
			return g.fetch(ctx, candidate.ID)
		}
	}
	return nil, nil
}

func createdSince(since time.Time) *stripe.RangeQueryParams {
	if since.Unix() <= 0 {
		return nil
	}
	return &stripe.RangeQueryParams{GreaterThanOrEqual: since.Unix()}
}
