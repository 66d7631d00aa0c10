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

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/sandbox"
	"tiffin/geoindex"
)

// maxCustomers bounds those who are waiting for an order, as they pile up in an outage.
const maxCustomers = 400

// Options describes a workload.
type Options struct {
	Router  *client.Client
	Nodes   map[string]*client.Client // for reads that go round the router
	Books   func(orderID string) (sandbox.Books, error)
	City    string
	Point   geoindex.Point // inside the city
	Tag     string         // is part of every id, and tells this run's actors from anyone else
	Rate    int
	Seed    uint64
	History *history.Recorder
}

// Workload is a town at work.
type Workload struct {
	Options
	kitchens, couriers []string
	// mayWalkAway is set if the city's deadlines are so short that a run can wait for them.
	mayWalkAway bool

	ops, visits atomic.Int64

	working, listening       context.Context
	stopWorking, stopHearing context.CancelFunc
	customers, workers, ears sync.WaitGroup
}

// Start opens the shops, and sets the kitchens and couriers to work.
func Start(ctx context.Context, options Options) (*Workload, error) {
	w := &Workload{Options: options}
	w.listening, w.stopHearing = context.WithCancel(context.WithoutCancel(ctx))
	w.working, w.stopWorking = context.WithCancel(w.listening)
	if err := w.openTown(); err != nil {
		w.Close()
		return nil, fmt.Errorf("set up the workload in %s: %w", w.City, err)
	}
	for _, id := range w.kitchens {
		w.ears.Go(func() { w.runKitchen(id) })
	}
	for i, id := range w.couriers {
		w.workers.Go(func() { w.runCourier(id, w.dice("courier", int64(i))) })
	}
	return w, nil
}

// TakeOrders brings new customers until ctx ends.
func (w *Workload) TakeOrders(ctx context.Context) {
	w.workers.Go(func() { w.publishMenus(ctx) })
	arrivals, places := time.NewTicker(time.Second/time.Duration(w.Rate)), make(chan struct{}, maxCustomers)
	defer arrivals.Stop()
	for {
		select {
		case <-arrivals.C:
		case <-ctx.Done():
			return
		}
		select {
		case places <- struct{}{}:
			visit := w.visits.Add(1)
			w.customers.Go(func() {
				defer func() { <-places }()
				w.runCustomer(visit)
			})
		default:
		}
	}
}

// Close stops everybody.
func (w *Workload) Close() {
	w.stopHearing()
	w.customers.Wait()
	w.ears.Wait()
	w.workers.Wait()
}

// dice is one actor's own source of choices, so that a seed gives it the same ones whatever the others do.
func (w *Workload) dice(role string, number int64) dice {
	return dice{rand.New(rand.NewPCG(w.Seed, uint64(role[0])<<56^uint64(role[1])<<48^uint64(number)))}
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func (d dice) upTo(longest time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(longest)))
}

// fork is for another goroutine.
func (d dice) fork() dice { return dice{rand.New(rand.NewPCG(d.Uint64(), 0))} }

// pause tells whether ctx is still alive after the wait.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
