package gateway

import (
	"context"

	"github.com/stripe/stripe-go/v85"
)

// releaseSuffix derives the key under which a refused call gives up its hold.
const releaseSuffix = ":release"

// Void releases a hold. One that is already cancelled or has expired is a
// success, and one that has been captured is a refusal.
func (g *Gateway) Void(ctx context.Context, call Call) (Result, error) {
	return g.attempt(ctx, "void", call, g.void)
}

func (g *Gateway) void(ctx context.Context, call Call) (Result, error) {
	params, err := call.intentParams()
	if err != nil {
		return Result{}, err
	}
	return g.cancel(ctx, call.IntentID, params)
}

// cancel sends no metadata, because Stripe takes none here.
func (g *Gateway) cancel(ctx context.Context, intentID string, params stripe.Params) (Result, error) {
	intent, err := g.provider.V1PaymentIntents.Cancel(ctx, intentID, &stripe.PaymentIntentCancelParams{Params: params})
	_, final := asRefusal(err)
	if err != nil && !final {
		return Result{}, err
	}
	if final || intent.Status != stripe.PaymentIntentStatusCanceled {
		if intent, err = g.fetch(ctx, intentID); err != nil {
			return Result{}, err
		}
	}
	switch intent.Status {
	case stripe.PaymentIntentStatusCanceled:
		return Result{IntentID: intentID}, nil
	case stripe.PaymentIntentStatusSucceeded:
		return Result{IntentID: intentID, Refusal: string(stripe.ErrorCodePaymentIntentUnexpectedState)}, nil
	default:
		return Result{}, unsettled(intent)
	}
}

// releaseAndRefuse reports a refusal only once the intent is cancelled, since the
// caller takes it to mean that nothing is held.
func (g *Gateway) releaseAndRefuse(ctx context.Context, call Call, intentID, code string) (Result, error) {
	released, err := g.cancel(ctx, intentID, stripe.Params{IdempotencyKey: new(call.Key + releaseSuffix)})
	if err != nil {
		return Result{}, err
	}
	if released.Refusal != "" {
		// It was captured meanwhile. The retry will find it so.
		return Result{}, unsettled(&stripe.PaymentIntent{ID: intentID, Status: stripe.PaymentIntentStatusSucceeded})
	}
	return Result{IntentID: intentID, Refusal: code}, nil
}
