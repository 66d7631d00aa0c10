package demo

import (
	"context"
	"slices"
	"strings"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// ensureFollowed makes sure that an order which a kitchen has received is in the log, and tells
// whether a simulated customer placed it in this run.
func (s *simulation) ensureFollowed(ctx context.Context, orderID string) (simulated bool) {
	known, watched := s.watched.LoadOrStore(orderID, external)
	if !watched {
		s.actors.Go(func() { s.followExternal(ctx, orderID) })
	}
	return known != external
}

// hasOrigin tells whether a child's order is being followed, and has that origin.
func (s *simulation) hasOrigin(childID string, from origin) bool {
	orderID, _, _ := strings.Cut(childID, "-")
	known, _ := s.watched.Load(orderID)
	return known == from
}

// followExternal follows an order that a person placed, or that an earlier run left.
func (s *simulation) followExternal(ctx context.Context, orderID string) {
	support := s.router.As(order.Support, "demo")
	found, err := retryForReply(ctx, func() (api.Order, error) { return support.Order(orderID) })
	if err != nil || hasEnded(found.Status) && found.PlacedAt < s.began {
		s.logRefusal(ctx, "support", err)
		s.watched.Delete(orderID)
		return
	}
	teller := &narrator{town: s.town, order: found, yours: found.PlacedAt >= s.began}
	var known uint64
	if !teller.yours {
		known = uint64(found.Version) // an order's version is the number of its events
		s.log.add(teller.resumed())
	}
	s.follow(ctx, support, teller, known)
}

// follow logs an order's events until all of its children have ended.
func (s *simulation) follow(ctx context.Context, caller *client.Caller, teller *narrator, after uint64) {
	id := teller.order.OrderID
	defer s.watched.Delete(id)
	// An event carries the order's status after its whole change, so the status turns final before that change's
	// last event. The children are therefore followed one by one.
	live := map[string]bool{}
	for _, child := range teller.order.Children {
		if after == 0 || !hasEnded(child.State) {
			live[child.ChildID] = true
		}
	}
	err := listen(ctx, caller, "/orders/"+id+"/events", after, func(event api.Event) bool {
		if line, worthShowing := teller.describe(event); worthShowing && !s.hasOrigin(id, simulatedHidden) {
			s.log.add(line)
		}
		if event.ChildID != nil && event.State != nil && hasEnded(*event.State) {
			delete(live, *event.ChildID)
		}
		return len(live) > 0
	})
	s.logRefusal(ctx, "the stream of "+id, err)
}

// hasEnded tells whether a child's state or an order's status is final.
func hasEnded(name string) bool {
	return slices.Contains([]string{
		order.Delivered.String(), order.Rejected.String(), order.Cancelled.String(),
		order.FailedDelivery.String(), order.StatusPartiallyFulfilled.String(),
	}, name)
}
