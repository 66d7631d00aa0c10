package gateway

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stripe/stripe-go/v85"
)

// Refund gives back Amount of what was captured. A refund that the provider has
// taken on but not yet paid counts as done: it can stay pending for longer than
// its key lives, and a retry after that would pay twice.
func (g *Gateway) Refund(ctx context.Context, call Call) (Result, error) {
	return g.attempt(ctx, "refund", call, g.refund)
}

func (g *Gateway) refund(ctx context.Context, call Call) (Result, error) {
	params, err := call.intentParams()
	if err != nil {
		return Result{}, err
	}
	amount, err := g.unit.toStripe(call.Amount)
	if err != nil {
		return Result{}, err
	}
	refund, err := g.provider.V1Refunds.Create(ctx, &stripe.RefundCreateParams{
		Params:        params,
		PaymentIntent: new(call.IntentID),
		Amount:        &amount,
		Metadata:      call.metadata("refund"),
	})
	if refused, final := asRefusal(err); final {
		return Result{IntentID: call.IntentID, Refusal: refused.code}, nil
	}
	if err != nil {
		return Result{}, err
	}
	switch refund.Status {
	case stripe.RefundStatusSucceeded, stripe.RefundStatusPending:
		return Result{IntentID: call.IntentID}, nil
	case stripe.RefundStatusFailed, stripe.RefundStatusCanceled:
		return Result{IntentID: call.IntentID, Refusal: cmp.Or(string(refund.FailureReason), string(refund.Status))}, nil
	default:
		return Result{}, fmt.Errorf("refund %q has the status %q", refund.ID, refund.Status)
	}
}
