package gateway

import (
	"cmp"
	"context"
	"errors"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

// withCharge asks for the intent's charge as well. Only the charge shows multicapture,
// the card, and whether a cancelled intent was ever a hold.
func withCharge() []*string { return []*string{new("latest_charge")} }

// fetch reads an intent as it is now.
func (g *Gateway) fetch(ctx context.Context, intentID string) (*stripe.PaymentIntent, error) {
	if intentID == "" {
		return nil, errors.New("the provider's reply names no payment intent")
	}
	return g.provider.V1PaymentIntents.Retrieve(ctx, intentID, &stripe.PaymentIntentRetrieveParams{Expand: withCharge()})
}

// afterWrite returns an intent as it is now, given the reply to a write on it. It fetches the intent
// unless the reply is fresh, and returns the write's error if the write can simply be retried.
func (g *Gateway) afterWrite(
	ctx context.Context, intentID string, reply *stripe.PaymentIntent, err error,
) (*stripe.PaymentIntent, error) {
	if err == nil && !isReplay(reply.LastResponse.Header) {
		return reply, nil
	}
	if _, isRefused := asRefusal(err); err != nil && !isRefused && !isKeySpent(err) {
		return nil, err
	}
	return g.fetch(ctx, intentID)
}

// intentOf converts Stripe's intent to ours. Hold stays zero while the provider has yet to decide.
func (g *Gateway) intentOf(seen *stripe.PaymentIntent) order.Intent {
	intent := order.Intent{ID: seen.ID, Captured: g.unit.fromStripe(seen.AmountReceived)}
	switch {
	case seen.Status == stripe.PaymentIntentStatusRequiresCapture:
		intent.Hold = order.HoldOpen
	case seen.Status == stripe.PaymentIntentStatusRequiresAction, failedAuthentication(seen):
		intent.Hold = order.HoldNeedsAction
	case isClosed(seen), isDeclined(seen):
		intent.Hold = order.HoldClosed
	}
	charged := seen.LatestCharge != nil && seen.LatestCharge.Status == stripe.ChargeStatusSucceeded
	if intent.Hold == order.HoldOpen || intent.Captured > 0 || charged {
		intent.Authorised = g.unit.fromStripe(seen.Amount)
		intent.Captures = g.capturesOf(seen)
	}
	return intent
}

// isClosed tells whether nothing is held, and nothing ever can be again.
func isClosed(intent *stripe.PaymentIntent) bool {
	return intent.Status == stripe.PaymentIntentStatusSucceeded || intent.Status == stripe.PaymentIntentStatusCanceled
}

func isDeclined(intent *stripe.PaymentIntent) bool {
	return intent.Status == stripe.PaymentIntentStatusRequiresPaymentMethod
}

func failedAuthentication(intent *stripe.PaymentIntent) bool {
	return isDeclined(intent) && declineCode(intent) == string(stripe.ErrorCodePaymentIntentAuthenticationFailure)
}

func declineCode(intent *stripe.PaymentIntent) string {
	var code stripe.ErrorCode
	if intent.LastPaymentError != nil {
		code = intent.LastPaymentError.Code
	}
	return string(cmp.Or(code, stripe.ErrorCodePaymentIntentPaymentAttemptFailed))
}

func (g *Gateway) capturesWhole() bool {
	return g.config.PartialCapture != nil && !*g.config.PartialCapture
}

func (g *Gateway) capturesOf(intent *stripe.PaymentIntent) order.Captures {
	switch multicapture := chargedCard(intent).Multicapture; {
	case g.capturesWhole():
		return order.CaptureWhole
	case multicapture != nil && multicapture.Status == stripe.ChargePaymentMethodDetailsCardMulticaptureStatusAvailable:
		return order.CaptureSeveral
	default:
		return order.CaptureOnce
	}
}

// chargedCard returns the card of an intent's charge, or an empty one if the intent shows none.
func chargedCard(intent *stripe.PaymentIntent) *stripe.ChargePaymentMethodDetailsCard {
	charge := intent.LatestCharge
	if charge != nil && charge.PaymentMethodDetails != nil && charge.PaymentMethodDetails.Card != nil {
		return charge.PaymentMethodDetails.Card
	}
	return &stripe.ChargePaymentMethodDetailsCard{}
}
