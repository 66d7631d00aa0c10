package gateway

import (
	"cmp"
	"context"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

func (g *Gateway) capture(ctx context.Context, r Request) (order.CallResult, error) {
	amount, err := g.unit.toStripe(r.Amount)
	if err != nil {
		return order.CallResult{}, err
	}
	if r.keyMayHaveExpired() {
		intent, err := g.fetch(ctx, r.Intent.ID)
		if err != nil {
			return order.CallResult{}, err
		}
		if result, settled := g.concludeCapture(r, intent, nil); settled {
			return result, nil
		}
	}
	params := &stripe.PaymentIntentCaptureParams{
		Params:          withKey(r.IdempotencyKey()),
		AmountToCapture: &amount,
		Expand:          withCharge(),
		Metadata:        map[string]string{captureField: r.Key},
	}
	if r.KeepHold {
		params.FinalCapture = new(false)
	}
	reply, writeErr := g.provider.V1PaymentIntents.Capture(ctx, r.Intent.ID, params)
	intent, err := g.afterWrite(ctx, r.Intent.ID, reply, writeErr)
	if err != nil {
		return order.CallResult{}, err
	}
	refused, _ := asRefusal(writeErr)
	if result, settled := g.concludeCapture(r, intent, refused); settled {
		return result, nil
	}
	return order.CallResult{}, cmp.Or(writeErr, unsettled(intent))
}

// concludeCapture works out a capture's result, and whether that is final. The intent counts for more than
// a refusal, since an earlier attempt or somebody in the dashboard may have made the capture.
func (g *Gateway) concludeCapture(
	r Request, intent *stripe.PaymentIntent, refused *stripe.Error,
) (result order.CallResult, settled bool) {
	result.Intent = g.intentOf(intent)
	switch {
	case result.Intent.Captured >= r.Intent.Captured+r.Amount:
		return result, true
	case refused == nil && result.Intent.Hold == order.HoldClosed:
		result.Refusal = refusedLapsed
	case refused == nil || result.Intent.Hold == order.HoldNotAsked:
		// The provider has yet to decide.
	case result.Intent.Hold == order.HoldClosed || refused.Type == stripe.ErrorTypeCard:
		result.Refusal = codeOf(refused)
	case result.Intent.Captured > r.Intent.Captured:
		// Somebody else has captured a part, so the cell must work out the rest again.
		return result, true
	}
	return result, result.Refusal != ""
}
