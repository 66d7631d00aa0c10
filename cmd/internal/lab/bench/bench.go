// Package bench measures a cell through its router, beside the systems that it is compared with.
// docs/performance.md has the method.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// Options says what to measure.
type Options struct {
	Workloads   []string      // empty: the usual ones
	Duration    time.Duration // of each measurement
	Hold        time.Duration // of the lifecycles
	Rounds      int           // how often each quick workload is measured
	Rate        int           // of the lifecycles, and of the orders that wake idle streams
	Restaurants int
	MenuBytes   int
	Couriers    int
	Streams     int   // 0: as many as the limit on open files allows
	Histories   []int // ended orders
	LiveOrders  int   // of the outage

	Attach   string // a router's URL; empty: start a cell
	Config   string // the file of one of the attached city's nodes
	Peers    string // the directory of postgres.sh and redis-geo.sh
	Profiles string // a directory for CPU profiles
	Progress io.Writer
}

// workload is measured on a cell of its own, unless the run is attached to one.
type workload struct {
	name      string
	measure   func(context.Context, *rig) (*Result, error)
	peer      func(context.Context, *Options, *Result) (*Peer, error)
	once      bool // it is measured once, since rounds are for what is quick and noisy
	ownSetUp  bool // it starts whatever it needs by itself
	onRequest bool // it runs only if it is named
}

const manyClients = 64

var workloads = []workload{
	{name: "place", measure: placeOrders(manyClients), peer: postgres(manyClients)},
	{name: "place-alone", measure: placeOrders(1), peer: postgres(1)},
	{name: "menus", measure: readMenus, peer: nginx(serving)},
	{name: "browse", measure: browse, peer: nginx(serving)},
	{name: "status", measure: readStatus(""), peer: nginx(proxying)},
	{name: "status-stale", measure: readStatus("?stale=true"), peer: nginx(proxying)},
	{name: "positions", measure: reportPositions, peer: redis("geoadd")},
	{name: "nearest", measure: findNearest, peer: redis("geosearch_300m"), ownSetUp: true},
	{name: "streams", measure: holdStreams, once: true},
	{name: "lifecycles", measure: runLifecycles, once: true},
	{name: "history", measure: compareHistories, once: true, ownSetUp: true, onRequest: true},
	{name: "outage", measure: compareRestarts, once: true, ownSetUp: true, onRequest: true},
	{name: "shipping", measure: compareShipping, ownSetUp: true, onRequest: true},
	{name: "restore", measure: measureRestore, once: true, ownSetUp: true, onRequest: true},
}

// Names lists the workloads.
func Names() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// Run takes turns between Tiffin and each peer, and reports each workload's middle round.
func Run(ctx context.Context, options Options) (*Report, error) {
	report := &Report{}
	for _, w := range workloads {
		isUsual := len(options.Workloads) == 0 && !w.onRequest
		if !isUsual && !slices.Contains(options.Workloads, w.name) {
			continue
		}
		var rounds []*Result
		for round := 1; round <= options.Rounds && (round == 1 || !w.once); round++ {
			result, err := w.runOnce(ctx, &options)
			err = cmp.Or(ctx.Err(), err)
			if err != nil {
				return report, fmt.Errorf("%s: %w", w.name, err)
			}
			fmt.Fprintf(options.Progress, "%s, round %d: %s\n", w.name, round, result.summary())
			rounds = append(rounds, result)
		}
		report.Results = append(report.Results, middleOf(rounds))
	}
	return report, nil
}

func (w *workload) runOnce(ctx context.Context, options *Options) (result *Result, err error) {
	r := &rig{Options: options, workload: w.name}
	if !w.ownSetUp {
		err = r.open(ctx)
	}
	if err == nil {
		result, err = w.measure(ctx, r)
	}
	if err == nil && options.Peers != "" && result.requests != nil {
		err = r.measureWithWrk(ctx, result)
	}
	if err == nil && !w.ownSetUp {
		result.Footprint, err = r.footprint()
	}
	err = errors.Join(err, r.close())
	if err != nil {
		return nil, err
	}
	result.Workload = w.name
	if w.peer != nil && options.Peers != "" {
		result.Peer, err = w.peer(ctx, options, result)
		if err != nil {
			return nil, err
		}
		result.Ratio = result.PerSecond / result.Peer.PerSecond
	}
	return result, nil
}

// middleOf returns the median round, with the wrong replies of every round added up.
func middleOf(rounds []*Result) *Result {
	slices.SortFunc(rounds, func(a, b *Result) int {
		return cmp.Or(cmp.Compare(a.Ratio, b.Ratio), cmp.Compare(a.PerSecond, b.PerSecond))
	})
	middle := *rounds[(len(rounds)-1)/2]
	middle.Wrong = 0
	for _, round := range rounds {
		middle.Wrong += round.Wrong
		middle.FirstWrong = cmp.Or(middle.FirstWrong, round.FirstWrong)
		if round.Peer != nil {
			middle.Ratios = append(middle.Ratios, round.Ratio)
		}
	}
	return &middle
}
