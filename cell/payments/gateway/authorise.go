package gateway

import (
	"context"
	"errors"

	"github.com/stripe/stripe-go/v85"
)

// Authorise holds Amount on the card MethodID. A card that is declined, unknown
// or in need of 3-D Secure is a refusal.
func (g *Gateway) Authorise(ctx context.Context, call Call) (Result, error) {
	return g.attempt(ctx, "authorise", call, g.authorise)
}

func (g *Gateway) authorise(ctx context.Context, call Call) (Result, error) {
	params, err := call.params()
	if err != nil {
		return Result{}, err
	}
	amount, err := g.unit.toStripe(call.Amount)
	if err != nil {
		return Result{}, err
	}
	intent, err := g.provider.V1PaymentIntents.Create(ctx, &stripe.PaymentIntentCreateParams{
		Params:                params,
		Amount:                &amount,
		Currency:              new(g.unit.code),
		PaymentMethod:         new(call.MethodID),
		PaymentMethodTypes:    []*string{new("card")},
		CaptureMethod:         stripe.String(stripe.PaymentIntentCaptureMethodManual),
		Confirm:               new(true),
		ErrorOnRequiresAction: new(true),
		Metadata:              call.metadata("authorise"),
	})
	refused, final := asRefusal(err)
	switch {
	case final && refused.intent == nil:
		return Result{Refusal: refused.code}, nil
	case final && holdsNothing(refused.intent):
		return Result{IntentID: refused.intent.ID, Refusal: refused.code}, nil
	case final:
		intent = refused.intent
	case err != nil:
		return Result{}, err
	}
	if intent.Status != stripe.PaymentIntentStatusRequiresCapture && !holdsNothing(intent) {
		if intent, err = g.fetch(ctx, intent.ID); err != nil {
			return Result{}, err
		}
	}
	return g.concludeAuthorisation(ctx, call, intent)
}

func (g *Gateway) concludeAuthorisation(ctx context.Context, call Call, intent *stripe.PaymentIntent) (Result, error) {
	switch {
	case intent.ID == "":
		return Result{}, unsettled(intent)
	case intent.Status == stripe.PaymentIntentStatusRequiresCapture:
		return Result{IntentID: intent.ID}, nil
	case holdsNothing(intent):
		code := stripe.ErrorCodePaymentIntentPaymentAttemptFailed
		if intent.LastPaymentError != nil && intent.LastPaymentError.Code != "" {
			code = intent.LastPaymentError.Code
		}
		return Result{IntentID: intent.ID, Refusal: string(code)}, nil
	case intent.Status == stripe.PaymentIntentStatusRequiresAction:
		// Left alone, it could still be completed and become a hold.
		return g.releaseAndRefuse(ctx, call, intent.ID, string(stripe.ErrorCodeAuthenticationRequired))
	default:
		return Result{}, unsettled(intent)
	}
}

// holdsNothing reports whether an intent has neither a hold nor an attempt under way.
func holdsNothing(intent *stripe.PaymentIntent) bool {
	return intent.Status == stripe.PaymentIntentStatusRequiresPaymentMethod ||
		intent.Status == stripe.PaymentIntentStatusCanceled
}

// fetch reads an intent as it is now. The reply to a write may be a replay, which
// shows the old status for as long as the key lives.
func (g *Gateway) fetch(ctx context.Context, intentID string) (*stripe.PaymentIntent, error) {
	if intentID == "" {
		return nil, errors.New("the provider's reply names no payment intent")
	}
	return g.provider.V1PaymentIntents.Retrieve(ctx, intentID, nil)
}
