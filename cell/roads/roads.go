// Package roads keeps travel times by road, which it fetches from an OSRM server.
//
// Callers only ever read a cache. What they miss is fetched in the background,
// and until it arrives they make their own estimate.
package roads

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"tiffin/configs"
	"tiffin/geoindex"
)

const (
	maxTrips     = 500_000
	maxPoints    = 100_000
	refreshAfter = 10 * time.Minute
	// forgetAfter keeps a long outage from serving noon's traffic at night.
	forgetAfter = time.Hour
)

// direction is part of every key, as one-way streets make the way back differ.
// The lower is fetched first.
type direction uint8

const (
	fromKitchen direction = iota
	toKitchen
	directions
)

// row is what the trips of one request have in common.
type row struct {
	kitchen   geoindex.Point
	direction direction
}

type trip struct {
	row
	block geoindex.Point // the centre of the other end's cell
}

// answer is what the server said of a trip. The zero value means it has no time for it.
type answer struct {
	seconds int64
	known   bool
}

type entry struct {
	answer
	fetched time.Duration // since Times.started
}

// Times is a cache of travel times. It is safe for concurrent use, and a nil
// *Times knows none.
type Times struct {
	server  *osrm
	queue   *queue
	trips   *otter.Cache[trip, entry]
	blocks  *otter.Cache[geoindex.Point, geoindex.Point] // cached, since H3 takes several times as long as the rest of a hit
	started time.Time

	hits, misses atomic.Uint64
}

// Stats counts from New onwards, across runs.
type Stats struct {
	Hits           uint64 // look-ups that the cache answered, if only with "no route"
	Misses         uint64
	FailedRequests uint64 // not those that the breaker held back
	BreakerOpen    bool   // until a probe succeeds
}

// New returns nil if no server is configured. Nothing is fetched until Run.
func New(config configs.Maps, log *slog.Logger) *Times {
	if config.OSRMURL == "" {
		return nil
	}
	return &Times{
		server: newOSRM(config, log),
		queue:  newQueue(),
		// Ages are judged on reading: otter's own expiry keeps a goroutine that would outlive Run.
		trips:   otter.Must(&otter.Options[trip, entry]{MaximumSize: maxTrips}),
		blocks:  otter.Must(&otter.Options[geoindex.Point, geoindex.Point]{MaximumSize: maxPoints}),
		started: time.Now(),
	}
}

// FromKitchen returns the time from a kitchen to the cell that holds to. It
// never waits: on a miss it queues the trip and returns false.
func (t *Times) FromKitchen(kitchen, to geoindex.Point) (seconds int64, known bool) {
	return t.lookUp(row{kitchen, fromKitchen}, to)
}

// ToKitchen is FromKitchen for the other direction, whose misses are fetched second.
func (t *Times) ToKitchen(from, kitchen geoindex.Point) (seconds int64, known bool) {
	return t.lookUp(row{kitchen, toKitchen}, from)
}

func (t *Times) lookUp(r row, other geoindex.Point) (seconds int64, known bool) {
	// A bad point would fail a whole request, and a NaN key could never be removed.
	if t == nil || r.kitchen.Check() != nil || other.Check() != nil {
		return 0, false
	}
	key := trip{r, t.blockOf(other)}
	kept, found := t.trips.GetIfPresent(key)
	age := time.Since(t.started) - kept.fetched
	if !found || age >= refreshAfter {
		t.queue.add(key)
	}
	if !found || age >= forgetAfter {
		t.misses.Add(1)
		return 0, false
	}
	t.hits.Add(1)
	return kept.seconds, kept.known
}

func (t *Times) blockOf(p geoindex.Point) geoindex.Point {
	block, found := t.blocks.GetIfPresent(p)
	if !found {
		block = geoindex.Block(p)
		t.blocks.Set(p, block)
	}
	return block
}

// Stats reports on the cache and the server.
func (t *Times) Stats() Stats {
	if t == nil {
		return Stats{}
	}
	return Stats{
		Hits:           t.hits.Load(),
		Misses:         t.misses.Load(),
		FailedRequests: t.server.failures.Load(),
		BreakerOpen:    t.server.breakerOpen(),
	}
}

// Run fetches queued trips until ctx ends, or returns at once if t is nil. It
// may be called again, and finds the cache as it left it.
func (t *Times) Run(ctx context.Context) {
	if t == nil {
		return
	}
	defer t.server.client.CloseIdleConnections()
	for ctx.Err() == nil {
		if t.fetchNext(ctx) {
			continue
		}
		select {
		case <-t.queue.added:
		case <-ctx.Done():
		}
	}
}

// fetchNext fetches one batch, and reports whether there was one.
func (t *Times) fetchNext(ctx context.Context) bool {
	r, blocks := t.queue.take()
	if len(blocks) == 0 {
		return false
	}
	// A failed batch is dropped: the next look-up queues whatever still matters.
	defer t.queue.finish(r, blocks)
	answers, err := t.server.table(ctx, r, blocks)
	if errors.Is(err, errOffRoad) && len(blocks) > 1 {
		// If it is the kitchen that is off the roads, halving the batch would spend two requests on every block.
		_, kitchenErr := t.server.table(ctx, r, []geoindex.Point{r.kitchen})
		if errors.Is(kitchenErr, errOffRoad) {
			answers, err = make([]answer, len(blocks)), nil
		}
	}
	t.settle(ctx, r, blocks, answers, err)
	return true
}

// settle keeps the outcome of a request, or asks again in halves if the server
// refused the whole table. It reports false at the first failure.
func (t *Times) settle(ctx context.Context, r row, blocks []geoindex.Point, answers []answer, err error) bool {
	switch {
	case len(blocks) > 1 && (errors.Is(err, errOffRoad) || errors.Is(err, errTooBig)):
		for _, half := range [][]geoindex.Point{blocks[:len(blocks)/2], blocks[len(blocks)/2:]} {
			answers, err = t.server.table(ctx, r, half)
			ok := t.settle(ctx, r, half, answers, err)
			if !ok {
				return false
			}
		}
		return true
	case errors.Is(err, errOffRoad):
		answers = []answer{{}}
	case err != nil:
		return false
	}
	now := time.Since(t.started)
	for i, block := range blocks {
		t.trips.Set(trip{r, block}, entry{answers[i], now})
	}
	return true
}
