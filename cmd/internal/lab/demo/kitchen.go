package demo

import (
	"context"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const decisionTime = 1500 * time.Millisecond

// runKitchen serves whatever appears on a shop's tablet. A new stream starts with the
// children that are live, so those of an earlier run are served too.
func (s *simulation) runKitchen(ctx context.Context, shop shop) {
	tablet := s.router.As(order.Restaurant, shop.ID)
	s.keepListening(ctx, tablet, "/restaurants/"+shop.ID+"/events", func(event api.Event) {
		if event.Event != order.EventPaid.String() || event.Child == nil {
			return
		}
		simulated := s.ensureFollowed(ctx, event.OrderID)
		s.actors.Go(func() { s.logRefusal(ctx, shop.Name, s.prepare(ctx, tablet, shop, event.Child, simulated)) })
	})
}

// prepare takes a child from wherever it stands to READY.
func (s *simulation) prepare(
	ctx context.Context, tablet *client.Caller, shop shop, child *api.Child, mayReject bool,
) error {
	tap := func(after time.Duration, action order.Action, body api.ActionBody) error {
		if !pause(ctx, after) || !s.visitors.awaitLeaving(ctx, shop.ID) {
			return ctx.Err()
		}
		_, err := retryForReply(ctx, func() (api.Acted, error) { return tablet.Act(child.ChildID, action, body) })
		if isOvertaken(err) {
			return nil
		}
		return err
	}
	switch child.State {
	case order.PendingAccept.String():
		if mayReject && s.rejection.isDue() {
			return tap(jitter(decisionTime), order.Reject, api.ActionBody{Reason: "too busy"})
		}
		if err := tap(jitter(decisionTime), order.Accept, api.ActionBody{}); err != nil {
			return err
		}
		fallthrough
	case order.Accepted.String():
		if err := tap(0, order.Cook, api.ActionBody{}); err != nil {
			return err
		}
		fallthrough
	case order.Cooking.String():
		cookingTime := jitter(time.Duration(*shop.PrepSeconds) * time.Second)
		return tap(cookingTime, order.MarkReady, api.ActionBody{})
	default:
		return nil
	}
}

// isOvertaken tells that something else came first: a cancel, a deadline, a person with
// curl, or an earlier try whose reply was lost.
func isOvertaken(err error) bool {
	switch client.CodeOf(err) {
	case refusal.AlreadyDecided, refusal.WrongState, refusal.WindowClosed, refusal.OfferExpired:
		return true
	default:
		return false
	}
}
