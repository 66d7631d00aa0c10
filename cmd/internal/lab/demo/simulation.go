package demo

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

const (
	orderInterval = 4 * time.Second // in each city
	staggerCities = 2 * time.Second
	// The log shows one simulated order in shownEvery, which keeps it at about a line a second.
	shownEvery = 5
)

// origin is who placed an order that is being followed.
type origin int

const (
	external        origin = iota // a person, or an earlier run
	simulatedShown                // a simulated customer, and the log shows it
	simulatedHidden               // a simulated customer, and the log leaves it out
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

	declinedCard, rejection, declinedOffer everyNth
}

// everyNth makes something go wrong once in so many times. Counting, unlike chance, spares the first orders, which
// a newcomer watches most closely.
type everyNth struct {
	every int64
	count atomic.Int64
}

func (m *everyNth) isDue() bool { return m.count.Add(1)%m.every == 0 }

// simulate runs a town's kitchens, couriers and customers. It returns once ctx has ended and they have all stopped.
func (d *demo) simulate(ctx context.Context, t *town, firstOrderAfter time.Duration) {
	s := &simulation{
		town:          t,
		router:        d.cluster.Client(),
		log:           d.log,
		visitors:      d.visitors,
		began:         logtime.Of(time.Now()),
		declinedCard:  everyNth{every: 7},
		rejection:     everyNth{every: 8},
		declinedOffer: everyNth{every: 6},
	}
	for _, shop := range t.Shops {
		s.actors.Go(func() { s.runKitchen(ctx, shop) })
	}
	for number := 1; number <= t.Couriers; number++ {
		s.actors.Go(func() { s.runCourier(ctx, t.courierID(number)) })
	}
	wait := firstOrderAfter
	for visit := 0; pause(ctx, wait); visit++ {
		// Customers come one at a time, so that they do not pile up in an outage and all arrive after it.
		s.logRefusal(ctx, "a customer", s.runCustomer(ctx, visit))
		wait = jitter(orderInterval)
	}
	s.actors.Wait()
}

// keepListening listens to a kitchen's or courier's stream until ctx ends. If the stream cannot be resumed it opens
// a new one, which starts with whatever is live.
func (s *simulation) keepListening(ctx context.Context, caller *client.Caller, path string, onEvent func(api.Event)) {
	const afterRefusal = 5 * time.Second
	for {
		err := listen(ctx, caller, path, 0, func(event api.Event) bool {
			onEvent(event)
			return true
		})
		s.logRefusal(ctx, path, err)
		if !pause(ctx, afterRefusal) {
			return
		}
	}
}

// logRefusal shows a refusal that nobody expected. Outages are shown by their cause instead.
func (s *simulation) logRefusal(ctx context.Context, who string, err error) {
	if err != nil && !isOutage(err) && ctx.Err() == nil {
		s.log.add(entry{city: s.town.ID, tone: bad, what: who + " was refused: " + err.Error()})
	}
}
