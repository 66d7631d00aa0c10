package cell

import (
	"context"
	"errors"
	"time"

	"tiffin/cell/consensus"
	"tiffin/cell/faults"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// maxPricings bounds how often one request's cart is priced. It is priced again only if its rules, menus, coupon
// or group changed on its way through the log. After the last try the router gets a refusal that it retries.
const maxPricings = 8

// Submit applies a request through the log, and returns once a majority has it on disk.
// Every error is a *refusal.Error.
func (n *Node) Submit(ctx context.Context, request raftfsm.Request) (command.Outcome, error) {
	l := n.leadership.Load()
	if l == nil {
		return command.Outcome{}, consensus.ErrNotLeader
	}
	if err := n.replica.CheckVersionAllows(request.Command); err != nil {
		return command.Outcome{}, err
	}
	if err := l.admission.check(request.Command); err != nil {
		return command.Outcome{}, err
	}
	return l.budgets.Spend(request, func() (command.Outcome, error) {
		outcome, err := n.measureAndPropose(ctx, l, request)
		for tries := 1; tries < maxPricings && errors.Is(err, command.ErrStalePricing); tries++ {
			outcome, err = n.measureAndPropose(ctx, l, request)
		}
		return outcome, err
	})
}

func (n *Node) measureAndPropose(ctx context.Context, l *leadership, request raftfsm.Request) (command.Outcome, error) {
	if err := l.surveyor.Measure(&request); err != nil {
		return command.Outcome{}, err
	}
	outcome, err := l.proposer.Propose(ctx, request)
	if err == nil {
		n.dir.Faults.Reach(faults.AfterCommit)
	}
	return outcome, err
}

// SubmitWebhook takes a signed webhook from the payment provider, and returns once the log has it.
// One about another city or an unknown order succeeds too, or it would be sent again for days.
func (n *Node) SubmitWebhook(ctx context.Context, body []byte, signature string) error {
	orderID, notice, err := n.city.gateway.ReadWebhook(body, signature)
	if err != nil {
		return refusal.New(refusal.InvalidRequest, "Stripe-Signature: %v", err)
	}
	if orderID == "" && notice.IntentID != "" {
		orderID, err = n.orderOfIntent(ctx, notice.IntentID)
		if err != nil {
			return err
		}
	}
	id, _ := order.ParseID(orderID)
	if id.Order.CityNumber() != n.config.City.Number {
		return nil
	}
	_, err = n.Submit(ctx, raftfsm.Request{Command: &command.HearNotice{ID: id, Notice: notice}})
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.NotFound {
		return nil
	}
	return err
}

// orderOfIntent finds the order of a webhook that names none. If it fails, the provider sends the webhook again.
func (n *Node) orderOfIntent(ctx context.Context, intentID string) (string, error) {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	orderID, err := n.city.gateway.OrderOf(ctx, intentID)
	if err != nil {
		n.log.Warn("a webhook's order could not be found", "error", err)
		return "", refusal.Shed("city: it could not ask the payment provider which order this is about")
	}
	return orderID, nil
}
