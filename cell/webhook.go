package cell

import (
	"context"
	"errors"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// HearProvider takes a signed webhook from the payment provider, and returns once the log
// has it. One about another city or an unknown order succeeds too, or it would be sent again for days.
func (n *Node) HearProvider(ctx context.Context, body []byte, signature string) error {
	orderID, notice, err := n.gateway.ReadWebhook(body, signature)
	if err != nil {
		return refusal.New(refusal.InvalidRequest, "Stripe-Signature: %v", err)
	}
	if id, _ := order.ParseID(orderID); id.Order.CityNumber() == n.config.City.Number {
		_, err = n.Submit(ctx, raftfsm.Request{Command: &raftfsm.HearNotice{ID: id, Notice: notice}})
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.NotFound {
		return nil
	}
	return err
}
