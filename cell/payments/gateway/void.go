package gateway

import (
	"context"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

// releaseSuffix derives the key of a final capture of 0. One Void may need both
// that and a cancel, and a key serves only one request.
const releaseSuffix = ":release"

// void releases whatever is still held. It never returns a refusal: while anything may be held, it returns an error.
func (g *Gateway) void(ctx context.Context, r Request) (order.CallResult, error) {
	if r.keyMayHaveExpired() {
		intent, err := g.fetch(ctx, r.Intent.ID)
		if err != nil || isClosed(intent) {
			return g.concludeVoid(intent, err)
		}
	}
	if r.Intent.Captured > 0 {
		return g.releaseRemainder(ctx, r)
	}
	reply, writeErr := g.provider.V1PaymentIntents.Cancel(ctx, r.Intent.ID,
		&stripe.PaymentIntentCancelParams{Params: withKey(r.IdempotencyKey()), Expand: withCharge()})
	intent, err := g.afterWrite(ctx, r.Intent.ID, reply, writeErr)
	if err == nil && !isClosed(intent) {
		if intent.AmountReceived > 0 {
			// Somebody else has captured a part.
			return g.releaseRemainder(ctx, r)
		}
		err = writeErr
	}
	return g.concludeVoid(intent, err)
}

func (g *Gateway) releaseRemainder(ctx context.Context, r Request) (order.CallResult, error) {
	reply, writeErr := g.provider.V1PaymentIntents.Capture(ctx, r.Intent.ID, &stripe.PaymentIntentCaptureParams{
		Params:          withKey(r.IdempotencyKey() + releaseSuffix),
		AmountToCapture: new(int64(0)),
		FinalCapture:    new(true),
		Expand:          withCharge(),
	})
	intent, err := g.afterWrite(ctx, r.Intent.ID, reply, writeErr)
	if err == nil && !isClosed(intent) {
		err = writeErr
	}
	return g.concludeVoid(intent, err)
}

func (g *Gateway) concludeVoid(intent *stripe.PaymentIntent, err error) (order.CallResult, error) {
	if err != nil {
		return order.CallResult{}, err
	}
	if !isClosed(intent) {
		return order.CallResult{}, unsettled(intent)
	}
	return order.CallResult{Intent: g.intentOf(intent)}, nil
}
