// Package workload plays the customers, kitchens and couriers of a chaos run, and records
// every call that they make. They race each other, retry, give up and tap twice.
package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
)

// maxCustomers bounds those who are waiting for an order, as they pile up in an outage.
const maxCustomers = 400

// Options describes a workload.
type Options struct {
	Router   *client.Client
	Nodes    map[string]*client.Client // for reads that bypass the router
	Provider *client.Client            // the sandbox, for what a bank does
	Books    func(orderID string) (sandbox.Books, error)
	City     string
	Point    geoindex.Point // inside the city
	Tag      string         // is part of every id, and tells this run's actors from anyone else
	OwnsCity bool           // nobody else uses the city, so the run may change its rules and pay everybody in it
	Rate     int
	Seed     uint64
	History  *history.Recorder

	// CouriersTag, if set, is the tag of an earlier workload, whose couriers this one takes over.
	CouriersTag string
}

// Workload is the customers, kitchens and couriers of one run.
type Workload struct {
	Options
	kitchens, couriers []string
	setup              history.Setup
	// mayGiveUp is set if the city's deadlines are so short that a run can wait for them.
	mayGiveUp bool
	// hasLaterRules is set once the run has given the city the rules that version 1 lacks, such as cash and hand-over codes.
	hasLaterRules atomic.Bool

	ops, visits atomic.Int64

	// The apps stop acting when working ends. Their streams stay open until listening ends.
	working       context.Context
	stopWorking   context.CancelFunc
	listening     context.Context
	stopListening context.CancelFunc

	customers, workers, listeners sync.WaitGroup
}

// Start adds the run's restaurants, couriers and coupons to the city, and sets the kitchens and couriers to work.
func Start(ctx context.Context, options Options) (*Workload, error) {
	w := &Workload{Options: options}
	w.listening, w.stopListening = context.WithCancel(context.WithoutCancel(ctx))
	w.working, w.stopWorking = context.WithCancel(w.listening)
	if err := w.setUp(); err != nil {
		w.Close()
		return nil, fmt.Errorf("set up the workload in %s: %w", w.City, err)
	}
	w.workers.Go(w.awaitVersion2)
	for _, id := range w.kitchens {
		w.listeners.Go(func() { w.runKitchen(id) })
	}
	for i, id := range w.couriers {
		w.workers.Go(func() { w.runCourier(id, w.random("courier", int64(i))) })
	}
	return w, nil
}

// TakeOrders brings new customers until ctx ends.
func (w *Workload) TakeOrders(ctx context.Context) {
	w.workers.Go(func() { w.publishMenus(ctx) })
	w.keepBooks(ctx)
	arrivals := time.NewTicker(time.Second / time.Duration(w.Rate))
	slots := make(chan struct{}, maxCustomers)
	defer arrivals.Stop()
	for {
		select {
		case <-arrivals.C:
		case <-ctx.Done():
			return
		}
		select {
		case slots <- struct{}{}:
			visit := w.visits.Add(1)
			w.customers.Go(func() {
				defer func() { <-slots }()
				w.runCustomer(ctx, visit)
			})
		default:
		}
	}
}

// Close stops everybody.
func (w *Workload) Close() {
	w.stopListening()
	w.customers.Wait()
	w.listeners.Wait()
	w.workers.Wait()
}

// random returns one actor's own source of choices, so that a seed gives it the same ones whatever the others do.
func (w *Workload) random(role string, number int64) random {
	stream := uint64(role[0])<<56 ^ uint64(role[1])<<48 ^ uint64(number)
	return random{rand.New(rand.NewPCG(w.Seed, stream))}
}

type random struct{ *rand.Rand }

func (rng random) chance(percent int) bool { return rng.IntN(100) < percent }

func (rng random) upTo(longest time.Duration) time.Duration {
	return time.Duration(rng.Int64N(int64(longest)))
}

// fork returns a separate source, for another goroutine.
func (rng random) fork() random { return random{rand.New(rand.NewPCG(rng.Uint64(), 0))} }

// pause waits for a time, or until ctx ends. It tells whether ctx is still alive.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
