package demo

import (
	"context"
	"slices"
	"strings"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// notice makes sure that an order which a kitchen has heard of is in the log, and tells
// whether a simulated customer placed it in this run.
func (s *simulation) notice(ctx context.Context, orderID string) (simulated bool) {
	known, watched := s.watched.LoadOrStore(orderID, stranger)
	if !watched {
		s.actors.Go(func() { s.followStranger(ctx, orderID) })
	}
	return known != stranger
}

// is tells whether a child's order is being followed, and has that origin.
func (s *simulation) is(childID string, from origin) bool {
	orderID, _, _ := strings.Cut(childID, "-")
	known, _ := s.watched.Load(orderID)
	return known == from
}

// followStranger follows an order that a person placed, or that an earlier run left.
func (s *simulation) followStranger(ctx context.Context, orderID string) {
	support := s.router.As(order.Support, "demo")
	found, err := insistOn(ctx, func() (api.Order, error) { return support.Order(orderID) })
	if err != nil || hasEnded(found.Status) && found.PlacedAt < s.began {
		s.complain(ctx, "support", err)
		s.watched.Delete(orderID)
		return
	}
	tale := &story{town: s.town, order: found, yours: found.PlacedAt >= s.began}
	var known uint64
	if !tale.yours {
		known = uint64(found.Version) // which counts its events
		s.log.add(tale.resumed())
	}
	s.follow(ctx, support, tale, known)
}

// follow tells an order's events in the log, until all of its children have ended.
func (s *simulation) follow(ctx context.Context, caller *client.Caller, tale *story, after uint64) {
	id := tale.order.OrderID
	defer s.watched.Delete(id)
	// The status is of a whole change, so it turns final before that change's last event.
	live := map[string]bool{}
	for _, child := range tale.order.Children {
		if after == 0 || !hasEnded(child.State) {
			live[child.ChildID] = true
		}
	}
	err := listen(ctx, caller, "/orders/"+id+"/events", after, func(event api.Event) bool {
		if line, matters := tale.tell(event); matters && !s.is(id, untold) {
			s.log.add(line)
		}
		if event.ChildID != nil && event.State != nil && hasEnded(*event.State) {
			delete(live, *event.ChildID)
		}
		return len(live) > 0
	})
	s.complain(ctx, "the stream of "+id, err)
}

// hasEnded takes a child's state or an order's status.
func hasEnded(name string) bool {
	return slices.Contains([]string{
		order.Delivered.String(), order.Rejected.String(), order.Cancelled.String(),
		order.FailedDelivery.String(), order.StatusPartiallyFulfilled.String(),
	}, name)
}
