package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

func (g *Gateway) refund(ctx context.Context, r Request) (order.CallResult, error) {
	amount, err := g.unit.toStripe(r.Amount)
	if err != nil {
		return order.CallResult{}, err
	}
	if r.keyMayHaveExpired() {
		refunds, err := g.listRefunds(ctx, r.Intent.ID)
		if err != nil {
			return order.CallResult{}, err
		}
		if i := slices.IndexFunc(refunds, r.made); i >= 0 {
			return g.concludeRefund(refunds[i])
		}
	}
	refund, writeErr := g.provider.V1Refunds.Create(ctx, &stripe.RefundCreateParams{
		Params:        withKey(r.IdempotencyKey()),
		PaymentIntent: new(r.Intent.ID),
		Amount:        &amount,
		Metadata:      r.metadata(refundField),
	})
	refused, isRefused := asRefusal(writeErr)
	switch {
	case writeErr == nil && !isReplay(refund.LastResponse.Header):
		return g.concludeRefund(refund)
	case writeErr != nil && !isRefused && !isKeySpent(writeErr):
		return order.CallResult{}, writeErr
	}
	refunds, err := g.listRefunds(ctx, r.Intent.ID)
	if err != nil {
		return order.CallResult{}, err
	}
	switch i := slices.IndexFunc(refunds, r.made); {
	case i >= 0:
		return g.concludeRefund(refunds[i])
	case !isRefused:
		return order.CallResult{}, cmp.Or(writeErr, errors.New("the provider does not list the refund that it made"))
	default:
		return g.explainRefusedRefund(ctx, r, refused, refunds)
	}
}

// explainRefusedRefund fails a refund only if the money is still owed, and can never go back to the card.
func (g *Gateway) explainRefusedRefund(
	ctx context.Context, r Request, refused *stripe.Error, refunds []*stripe.Refund,
) (order.CallResult, error) {
	disputes, err := g.disputesOf(ctx, r)
	if err != nil {
		return order.CallResult{}, err
	}
	hasNewDispute := disputes != nil && (r.Disputes == nil || *disputes != *r.Disputes)
	hasLostDispute := disputes != nil && disputes.Withdrawn > 0 && disputes.Stage != order.DisputeOpen
	blamesDispute := refused.Code == stripe.ErrorCodeChargeDisputed || refused.Code == stripe.ErrorCodeRefundDisputedPayment
	switch {
	case hasNewDispute || g.refunded(refunds...) > r.Refunded:
		// The customer has had money back that the cell did not know of, so it must work out the refund again.
		return order.CallResult{Refunds: g.refundsOf(refunds...), Disputes: disputes}, nil
	case blamesDispute && hasLostDispute, refused.Type == stripe.ErrorTypeCard, refused.Code == stripe.ErrorCodeChargeNotRefundable:
		return order.CallResult{Refusal: codeOf(refused)}, nil
	default:
		return order.CallResult{}, refused
	}
}

// made tells whether a refund is the one that this request made.
func (r Request) made(refund *stripe.Refund) bool { return refund.Metadata[refundField] == r.Key }

func (g *Gateway) concludeRefund(refund *stripe.Refund) (order.CallResult, error) {
	if refund.ID == "" {
		return order.CallResult{}, errors.New("the provider's reply names no refund")
	}
	result := order.CallResult{Refunds: g.refundsOf(refund)}
	if statusOf(refund) == order.RefundFailed {
		result.Refusal = cmp.Or(string(refund.FailureReason), string(refund.Status))
	}
	return result, nil
}

// listRefunds gives all of an intent's refunds, oldest first.
func (g *Gateway) listRefunds(ctx context.Context, intentID string) ([]*stripe.Refund, error) {
	params := &stripe.RefundListParams{ListParams: stripe.ListParams{Limit: new(pageSize)}, PaymentIntent: &intentID}
	var refunds []*stripe.Refund
	for refund, err := range g.provider.V1Refunds.List(ctx, params).All(ctx) {
		if err != nil {
			return nil, err
		}
		refunds = append(refunds, refund)
	}
	slices.Reverse(refunds)
	return refunds, nil
}

func (g *Gateway) refundsOf(seen ...*stripe.Refund) (refunds []order.CardRefund) {
	for _, refund := range seen {
		amount := g.unit.fromStripe(refund.Amount)
		refunds = append(refunds, order.CardRefund{ID: refund.ID, Amount: amount, Status: statusOf(refund)})
	}
	return refunds
}

// refunded adds up the refunds that have not failed.
func (g *Gateway) refunded(refunds ...*stripe.Refund) (sum int64) {
	for _, refund := range refunds {
		if statusOf(refund) != order.RefundFailed {
			sum += g.unit.fromStripe(refund.Amount)
		}
	}
	return sum
}

func statusOf(refund *stripe.Refund) order.RefundStatus {
	switch refund.Status {
	case stripe.RefundStatusSucceeded:
		return order.RefundSucceeded
	case stripe.RefundStatusFailed, stripe.RefundStatusCanceled:
		return order.RefundFailed
	default:
		return order.RefundPending
	}
}
