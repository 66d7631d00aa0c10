package demo

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

const (
	orderInterval = 4 * time.Second // in each city
	staggerCities = 2 * time.Second
	// toldEvery is which simulated orders the log tells of. That keeps it at about a line a second.
	toldEvery = 5
)

// origin is who placed an order that is being followed.
type origin int

const (
	stranger origin = iota // a person, or an earlier run
	told                   // a simulated customer
	untold
)

// simulation is the traffic of one town.
type simulation struct {
	town    *town
	router  *client.Client
	log     *liveLog
	began   logtime.Time
	actors  sync.WaitGroup
	watched sync.Map // order id → origin

	visitors *visitors

	declinedCard, rejection, declinedOffer mishap
}

// mishap happens every so many times. Counting, unlike chance, spares the first orders,
// which a newcomer watches most closely.
type mishap struct {
	every int64
	count atomic.Int64
}

func (m *mishap) happens() bool { return m.count.Add(1)%m.every == 0 }

// simulate returns once ctx has ended and everyone has gone home.
func (d *demo) simulate(ctx context.Context, t *town, firstOrderAfter time.Duration) {
	s := &simulation{
		town: t, router: d.cluster.Client(), log: d.log, visitors: d.visitors, began: logtime.Of(time.Now()),
		declinedCard: mishap{every: 7}, rejection: mishap{every: 8}, declinedOffer: mishap{every: 6},
	}
	for _, shop := range t.Shops {
		s.actors.Go(func() { s.runKitchen(ctx, shop) })
	}
	for number := 1; number <= t.Couriers; number++ {
		s.actors.Go(func() { s.runCourier(ctx, t.courierID(number)) })
	}
	for visit, wait := 0, firstOrderAfter; pause(ctx, wait); visit, wait = visit+1, about(orderInterval) {
		// Customers do not pile up in an outage, to arrive all at once after it.
		s.complain(ctx, "a customer", s.runCustomer(ctx, visit))
	}
	s.actors.Wait()
}

// stayTuned listens to a kitchen's or courier's stream for good. If it cannot be resumed,
// a new one starts with whatever is in hand.
func (s *simulation) stayTuned(ctx context.Context, caller *client.Caller, path string, hear func(api.Event)) {
	const afterRefusal = 5 * time.Second
	for {
		err := listen(ctx, caller, path, 0, func(event api.Event) bool {
			hear(event)
			return true
		})
		if s.complain(ctx, path, err); !pause(ctx, afterRefusal) {
			return
		}
	}
}

// complain shows a refusal that nobody expected. Outages are shown by their cause instead.
func (s *simulation) complain(ctx context.Context, who string, err error) {
	if err != nil && !isOutage(err) && ctx.Err() == nil {
		s.log.add(entry{city: s.town.ID, tone: bad, what: who + " was refused: " + err.Error()})
	}
}
