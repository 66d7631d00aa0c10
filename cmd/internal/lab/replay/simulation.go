package replay

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// simulation is the world outside Tiffin. It moves a minute at a time, and what falls
// between two minutes reaches the cell at the later one.
type simulation struct {
	day *mdrp.Day
	Conduct
	declineRandom *rand.Rand // decides which offers couriers decline
	client        *client.Client
	concurrency   int // calls in flight, where their sequence does not matter
	operator      *client.Caller

	kitchens    map[*mdrp.Place]*kitchen
	couriers    []*courier
	byKitchenID map[string]*mdrp.Place
	byCourierID map[string]*courier

	now      float64
	cellNow  float64          // the cell's clock, which lags while nothing happens
	meals    []*meal          // the orders placed so far, in sequence
	byChild  map[string]*meal // the same, by the child's id
	cooking  []*meal
	unserved int // placed, and in no courier's job

	solution                      mdrp.Solution
	delivered, declined, released int
}

func newSimulation(day *mdrp.Day, over *deployment, conduct Conduct) *simulation {
	tiffin := over.client
	s := &simulation{
		day:           day,
		Conduct:       conduct,
		declineRandom: rand.New(rand.NewPCG(1, 1)),
		client:        tiffin,
		concurrency:   over.concurrency,
		operator:      tiffin.As(order.Operator, "replay"),
		kitchens:      newKitchens(day, tiffin),
		couriers:      newCouriers(day, tiffin),
		byChild:       map[string]*meal{},
		byKitchenID:   map[string]*mdrp.Place{},
		byCourierID:   map[string]*courier{},
	}
	for place, k := range s.kitchens {
		s.byKitchenID[k.id] = place
	}
	for _, c := range s.couriers {
		s.byCourierID[c.id] = c
	}
	return s
}

// run plays the whole day, and tells progress of each minute's deliveries.
func (s *simulation) run(ctx context.Context, progress func(delivered int)) error {
	if err := concurrently(ctx, s.concurrency, s.day.Restaurants, s.openKitchen); err != nil {
		return err
	}
	if err := concurrently(ctx, s.concurrency, s.couriers, s.enrol); err != nil {
		return err
	}
	for !s.isOver() {
		before := s.delivered
		err := s.playMinute(ctx)
		if ctx.Err() != nil {
			return fmt.Errorf("stopped at minute %v: %w", s.now, ctx.Err())
		}
		if err != nil {
			return fmt.Errorf("minute %v: %w", s.now, err)
		}
		progress(s.delivered - before)
		s.now++
	}
	return s.closeDay(ctx)
}

// playMinute does all that is due in one minute. Collections come last, since a bundle may grow until its pickup.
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
	if err := s.eachCourier(s.deliver); err != nil {
		return err
	}
	if err := s.dispatch(ctx); err != nil {
		return err
	}
	return s.eachCourier(s.collect)
}

func (s *simulation) eachCourier(do func(*courier) error) error {
	for _, c := range s.couriers {
		if err := do(c); err != nil {
			return fmt.Errorf("courier %s: %w", c.Name, err)
		}
	}
	return nil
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

// step has the cell move to the present, and settle its payments.
func (s *simulation) step() error {
	if _, err := s.operator.StepClock(cityID, api.Clock{Now: instant(s.now), SkipDispatch: true}); err != nil {
		return fmt.Errorf("step the clock: %w", err)
	}
	s.cellNow = s.now
	return nil
}

// catchUp moves the cell's clock to the present. It is called before each request, so that a minute without
// requests costs nothing.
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

// concurrently calls a function for each item, on several goroutines. Use it only for calls whose sequence cannot
// change the outcome.
func concurrently[T any](ctx context.Context, concurrency int, items []T, call func(T) error) error {
	calls, ctx := errgroup.WithContext(ctx)
	for share := range slices.Chunk(items, len(items)/concurrency+1) {
		do := func() error {
			for _, item := range share {
				if err := cmp.Or(ctx.Err(), call(item)); err != nil {
					return err
				}
			}
			return nil
		}
		if concurrency == 1 {
			return do()
		}
		calls.Go(do)
	}
	return calls.Wait()
}

// partyID names a restaurant or courier by its place in the day's list, since its own
// name may hold any character. The padding makes ids sort as the list does.
func partyID(kind string, index int) string { return fmt.Sprintf("%s.%s-%06d", cityID, kind, index+1) }
