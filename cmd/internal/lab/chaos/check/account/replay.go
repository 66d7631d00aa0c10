package account

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

const system = "system"

// replay goes through one order's events, and works out their effect on its money.
type replay struct {
	*Order
	calls   *callIndex
	options Options
	// used holds the events that each request has already explained.
	used      map[*request][]Event
	placedAt  time.Time
	startedAt time.Time // when its payment window opened
	// debtTriedAt is when the latest try at paying a debt began.
	debtTriedAt time.Time
}

func newReplay(o *Order, calls *callIndex, options Options) *replay {
	return &replay{Order: o, calls: calls, options: options, used: map[*request][]Event{}}
}

func (r *replay) run() error {
	r.placed = r.calls.narrow(r.calls.placementOf(r.Facts).span, r.OrderID, 1)
	for _, event := range r.Events {
		if err := r.follow(event); err != nil {
			return fmt.Errorf("event %d, %s %s by %s: %w", event.Seq, event.Name, event.ChildID, event.Actor, err)
		}
	}
	for _, child := range r.Children {
		child.chargeRefunds()
	}
	for _, request := range r.calls.writes[r.OrderID] {
		if request.done() && r.used[request] == nil {
			return fmt.Errorf("%s was told that its %s of %s was done, and the history lacks it",
				request.Actor, request.Kind, request.Subject)
		}
	}
	return nil
}

func (r *replay) follow(event Event) error {
	index := slices.IndexFunc(r.Children, func(child *Child) bool { return child.ChildID == event.ChildID })
	switch {
	case event.Name == "PLACED":
		r.placedAt, r.startedAt = event.At, event.At
		return nil
	case event.Name == "STARTED":
		r.startedAt = event.At
		r.Waited = event.At.Sub(r.placedAt) >= time.Second
		return nil
	case event.Actor != system && !r.isOurs(event.Actor) && !r.isTrusted(event.Actor):
		return ErrOutsider
	case event.Name == "FLAGGED" && event.Flag == "wrong_codes":
		return r.checkTriesUsedUp(event.ChildID)
	case index < 0:
		return r.followPayment(event)
	case event.Actor == system:
		return r.followCity(r.Children[index], event)
	default:
		return r.followApp(r.Children[index], event)
	}
}

func (r *replay) isOurs(actor string) bool { return strings.Contains(actor, r.options.Tag) }

func (r *replay) isTrusted(actor string) bool {
	role, _ := splitActor(actor)
	return r.options.TrustOtherCouriers && role == "courier" && !r.isOurs(actor)
}

func (f *Facts) has(eventName string) bool {
	return slices.ContainsFunc(f.Events, func(event Event) bool { return event.Name == eventName })
}

func (r *replay) rules() *history.Rules { return &r.calls.Setup.Rules }

func (c *Child) enter(state State, event Event) {
	c.state = state
	c.since[state] = event.At
}

// end settles a child. when is the time of the event, on the run's clock.
func (r *replay) end(child *Child, ending Ending, event Event, when span, arrival arrival) error {
	if err := r.checkTriesLeft(child.ChildID); ending == Delivered && err != nil {
		return err
	}
	child.Ending = ending
	child.EndedFrom = child.state
	child.EndedBy, _ = splitActor(event.Actor)
	r.lastEnded = when
	return r.settle(child, &r.calls.Setup, arrival)
}

// hasFailed tells whether the order is all or nothing, and a child has failed.
func (r *replay) hasFailed() bool {
	isFailed := func(child *Child) bool { return child.Ending.isFailure() }
	return r.Purchase.AllOrNothing && slices.ContainsFunc(r.Children, isFailed)
}
