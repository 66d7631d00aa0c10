package replay

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/replay/mdrp"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// concurrentCalls bounds the calls in flight, where their sequence does not matter.
const concurrentCalls = 16

// simulation is the world outside Tiffin. It moves a minute at a time, and what falls
// between two minutes reaches the cell at the later one.
type simulation struct {
	day        *mdrp.Day
	readyTimes ReadyTimes
	client     *client.Client
	operator   *client.Caller

	kitchens map[*mdrp.Place]*kitchen
	couriers []*courier

	now      float64
	cellNow  float64          // lags while nothing happens
	meals    []*meal          // the orders placed so far, in sequence
	byChild  map[string]*meal // the same, by the child's id
	cooking  []*meal
	unserved int // placed, and in no courier's job

	solution                      mdrp.Solution
	delivered, declined, released int
}

func newSimulation(day *mdrp.Day, tiffin *client.Client, readyTimes ReadyTimes) *simulation {
	return &simulation{
		day: day, readyTimes: readyTimes, client: tiffin, operator: tiffin.As(order.Operator, "replay"),
		kitchens: newKitchens(day, tiffin), couriers: newCouriers(day, tiffin), byChild: map[string]*meal{},
	}
}

// run plays the whole day, and tells progress how many orders have been delivered.
func (s *simulation) run(ctx context.Context, progress func(delivered int)) error {
	if err := concurrently(ctx, s.day.Restaurants, s.openKitchen); err != nil {
		return err
	}
	if err := concurrently(ctx, s.couriers, s.enrol); err != nil {
		return err
	}
	for ; !s.isOver(); s.now++ {
		if err := s.playMinute(ctx); ctx.Err() != nil {
			return fmt.Errorf("stopped at minute %v: %w", s.now, ctx.Err())
		} else if err != nil {
			return fmt.Errorf("minute %v: %w", s.now, err)
		}
		progress(s.delivered)
	}
	return s.closeDay(ctx)
}

// playMinute has positions reported last. Those of the minute before have lapsed, so
// the cell can make offers only once it has heard all else that the minute brings.
func (s *simulation) playMinute(ctx context.Context) error {
	placed, err := s.placeOrders(ctx)
	if err != nil {
		return err
	}
	if err := s.acceptOrders(placed); err != nil {
		return err
	}
	if err := s.finishCooking(); err != nil {
		return err
	}
	for _, c := range s.couriers {
		if err := s.work(c); err != nil {
			return fmt.Errorf("courier %s: %w", c.Name, err)
		}
	}
	return s.dispatch(ctx)
}

// isOver tells whether no more food can reach a door.
func (s *simulation) isOver() bool {
	mayYetDeliver := func(c *courier) bool { return c.job != nil || s.unserved > 0 && s.now <= c.OffAt }
	return len(s.meals) == len(s.day.Orders) && !slices.ContainsFunc(s.couriers, mayYetDeliver)
}

// closeDay has support cancel what was never delivered, and lets the refunds settle.
func (s *simulation) closeDay(ctx context.Context) error {
	support := s.client.As(order.Support, "replay")
	for _, m := range s.meals {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !m.delivered {
			if err := s.act(support, m, order.Cancel, api.ActionBody{Reason: "no_courier"}); err != nil {
				return fmt.Errorf("at the end of the day: %w", err)
			}
		}
	}
	return s.step()
}

// step has the cell move to the present, settle its payments and run a round of dispatch.
func (s *simulation) step() error {
	if _, err := s.operator.StepClock(cityID, instant(s.now)); err != nil {
		return fmt.Errorf("step the clock: %w", err)
	}
	s.cellNow = s.now
	return nil
}

// catchUp comes before each call, so that a minute without calls costs nothing.
func (s *simulation) catchUp() error {
	if s.cellNow == s.now {
		return nil
	}
	return s.step()
}

func (s *simulation) act(who *client.Caller, m *meal, action order.Action, body api.ActionBody) error {
	if err := s.catchUp(); err != nil {
		return err
	}
	if _, err := who.Act(m.childID, action, body); err != nil {
		return fmt.Errorf("%s order %s: %w", action, m.Name, err)
	}
	return nil
}

// concurrently is only for calls whose sequence cannot change the outcome.
func concurrently[T any](ctx context.Context, items []T, call func(T) error) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(concurrentCalls)
	for _, item := range items {
		calls.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return call(item)
		})
	}
	return calls.Wait()
}

// partyID names a restaurant or courier by its place in the day's list, since its own
// name may hold any character. The padding makes ids sort as the list does.
func partyID(kind string, index int) string { return fmt.Sprintf("%s.%s-%06d", cityID, kind, index+1) }
