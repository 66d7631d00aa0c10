package gateway

import (
	"cmp"
	"context"

	"github.com/stripe/stripe-go/v85"
)

// Capture takes Amount from the hold and releases the rest for good. If the
// capture is refused the whole hold is released, and a later Void still succeeds.
func (g *Gateway) Capture(ctx context.Context, call Call) (Result, error) {
	return g.attempt(ctx, "capture", call, g.capture)
}

func (g *Gateway) capture(ctx context.Context, call Call) (Result, error) {
	params, err := call.intentParams()
	if err != nil {
		return Result{}, err
	}
	amount, err := g.unit.toStripe(call.Amount)
	if err != nil {
		return Result{}, err
	}
	intent, err := g.provider.V1PaymentIntents.Capture(ctx, call.IntentID, &stripe.PaymentIntentCaptureParams{
		Params:          params,
		AmountToCapture: &amount,
		Metadata:        call.metadata("capture"),
	})
	refused, final := asRefusal(err)
	if err != nil && !final {
		return Result{}, err
	}
	if final || intent.Status != stripe.PaymentIntentStatusSucceeded {
		// An earlier attempt may have done the job.
		if intent, err = g.fetch(ctx, call.IntentID); err != nil {
			return Result{}, err
		}
	}
	captured := intent.Status == stripe.PaymentIntentStatusSucceeded
	switch {
	case captured && intent.AmountReceived == amount:
		return Result{IntentID: call.IntentID}, nil
	case captured && final, holdsNothing(intent):
		code := cmp.Or(refused.code, string(stripe.ErrorCodePaymentIntentPaymentAttemptFailed))
		return Result{IntentID: call.IntentID, Refusal: code}, nil
	case final && intent.Status == stripe.PaymentIntentStatusRequiresCapture:
		return g.releaseAndRefuse(ctx, call, call.IntentID, refused.code)
	default:
		return Result{}, unsettled(intent)
	}
}
