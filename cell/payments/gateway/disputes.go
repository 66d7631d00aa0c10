package gateway

import (
	"context"

	"github.com/stripe/stripe-go/v85"

	"tiffin/raftfsm/order"
)

// disputesOf reads the disputes of a request's payment. It returns nil if there are none, or the cell cannot record them.
func (g *Gateway) disputesOf(ctx context.Context, r Request) (disputes *order.Disputes, err error) {
	if r.RecordsDisputes {
		var byIntent map[string]order.Disputes
		byIntent, err = g.listDisputes(ctx, &stripe.DisputeListParams{PaymentIntent: &r.Intent.ID})
		if found, isDisputed := byIntent[r.Intent.ID]; isDisputed {
			disputes = &found
		}
	}
	return disputes, err
}

// listDisputes sums up some disputes, by the id of their intent.
func (g *Gateway) listDisputes(ctx context.Context, which *stripe.DisputeListParams) (map[string]order.Disputes, error) {
	which.Limit = new(pageSize)
	byIntent := map[string]order.Disputes{}
	for dispute, err := range g.provider.V1Disputes.List(ctx, which).All(ctx) {
		if err != nil {
			return nil, err
		}
		if dispute.PaymentIntent == nil {
			continue
		}
		sum := byIntent[dispute.PaymentIntent.ID]
		sum.Withdrawn += g.unit.fromStripe(withdrawnBy(dispute))
		sum.Stage = max(sum.Stage, stageOf(dispute))
		byIntent[dispute.PaymentIntent.ID] = sum
	}
	return byIntent, nil
}

func stageOf(dispute *stripe.Dispute) order.DisputeStage {
	switch dispute.Status {
	case stripe.DisputeStatusNeedsResponse, stripe.DisputeStatusUnderReview:
		return order.DisputeOpen
	case stripe.DisputeStatusWarningNeedsResponse, stripe.DisputeStatusWarningUnderReview:
		return order.DisputeInquiry
	default:
		return order.DisputeClosed
	}
}

// withdrawnBy is what the bank has of a dispute's amount. An inquiry takes nothing, and a win gives all of it back.
func withdrawnBy(dispute *stripe.Dispute) int64 {
	if stageOf(dispute) == order.DisputeOpen {
		return dispute.Amount
	}
	if dispute.Status != stripe.DisputeStatusLost {
		return 0
	}
	// A dispute that is won in part counts as lost. Only its transactions, in the account's own currency, show the part.
	var taken, returned int64
	for _, transaction := range dispute.BalanceTransactions {
		taken += max(-transaction.Amount, 0)
		returned += max(transaction.Amount, 0)
	}
	if taken == 0 {
		return dispute.Amount
	}
	return dispute.Amount - dispute.Amount*min(returned, taken)/taken
}
