// Package chaos runs a workload against a cell while it is broken, and then checks that
// the cell kept its promises.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/chaos/check"
	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/nemesis"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/cmd/internal/reconcile"
	"tiffin/cmd/internal/verify"
	"tiffin/raftfsm/order"
)

const (
	// settleTimeout is how long a healed cell has to end its orders.
	settleTimeout = 45 * time.Second
	// streamTimeout is how long streams may then lag.
	streamTimeout = 10 * time.Second
)

// Options describes a run.
type Options struct {
	Duration time.Duration
	Seed     uint64
	Faults   []string // empty: all
	Alone    bool
	Rate     int // new orders a second

	Attach string // a demo.json or a router's URL; empty: start a cell
	Config string // a node's file, for an attached city
	Out    string // the run makes a directory of its own in here

	Progress io.Writer
}

type run struct {
	Options
	*target
	dir      string
	rig      *nemesis.Rig // nil if attached
	recorder *history.Recorder
	evidence check.Evidence
	saying   sync.Mutex
}

// Run returns a report unless it could not start. When ctx ends it stops breaking things, and goes on to the checks.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	r := &run{Options: options, recorder: history.NewRecorder()}
	if r.dir, err = makeRunDir(options); err != nil {
		return nil, err
	}
	if err := r.prepare(ctx); err != nil {
		if ctx.Err() != nil {
			return nil, errors.Join(errors.New("interrupted before the run began"), os.RemoveAll(r.dir))
		}
		_ = os.Remove(r.dir) // unless it has logs that say why
		return nil, err
	}
	defer r.hangUp()
	failure := r.play(ctx)
	if r.rig != nil {
		if err := r.rig.Close(); err != nil {
			r.recorder.With(func(log *history.Log) { log.Mishaps = append(log.Mishaps, err.Error()) })
		}
	}
	r.evidence.Log = r.recorder.Finish()
	if len(r.evidence.Log.Calls) == 0 {
		_ = os.Remove(r.dir)
		return nil, errors.Join(failure, ctx.Err())
	}
	report = r.judge(failure)
	return report, r.keep(report)
}

func makeRunDir(options Options) (dir string, err error) {
	if err = os.MkdirAll(options.Out, 0o750); err == nil {
		dir, err = os.MkdirTemp(options.Out, fmt.Sprintf("%s-seed%d-", time.Now().Format("20060102-150405"), options.Seed))
	}
	if err != nil {
		return "", fmt.Errorf("--out: %w", err)
	}
	return dir, nil
}

func (r *run) cellDir() string { return filepath.Join(r.dir, "cell") }

func (r *run) prepare(ctx context.Context) (err error) {
	if r.Attach != "" {
		if r.target, err = attach(r.Attach, r.Config); err == nil {
			r.say("Seed %d. Ordering in %s through %s. Break what you like, and mend it within %s of the end.", r.Seed, r.config.City.ID, r.routerURL, settleTimeout)
		}
		return err
	}
	r.say("Seed %d. Starting three nodes, a router and the payment sandbox.", r.Seed)
	if r.rig, err = nemesis.Start(ctx, r.cellDir()); err != nil {
		return err
	}
	info := r.rig.Info()
	if r.target, err = newTarget(info.Router, info.Nodes[0].Config, info.Sandbox); err != nil {
		return errors.Join(err, r.rig.Close())
	}
	return nil
}

// play fails if the evidence cannot be gathered.
func (r *run) play(ctx context.Context) error {
	r.evidence = check.Evidence{Tag: "chaos-" + fmt.Sprintf("%x", time.Now().UnixMilli()), Attached: r.rig == nil}
	town, err := workload.Start(ctx, workload.Options{
		Router: r.router, Nodes: r.nodes, Books: r.books, City: r.config.City.ID, Point: r.point,
		Tag: r.evidence.Tag, Rate: r.Rate, Seed: r.Seed, History: r.recorder,
	})
	if err != nil {
		return err
	}
	defer town.Close()
	if err := r.subscribe(town.Kitchen()); err != nil {
		return err
	}
	defer r.watch()()

	breaking, cancel := context.WithTimeout(ctx, r.Duration)
	defer cancel()
	// The last episode's faults need traffic to meet, so orders outlast them.
	ordering, stopOrdering := context.WithCancel(context.WithoutCancel(ctx))
	var customers sync.WaitGroup
	customers.Go(func() { town.TakeOrders(ordering) })
	began := time.Now()
	if r.rig != nil {
		r.rig.Break(breaking, nemesis.Plan{Seed: r.Seed, Faults: r.Faults, Alone: r.Alone, History: r.recorder, OnFault: r.sayFault})
	} else {
		<-breaking.Done()
	}
	stopOrdering()
	customers.Wait()
	r.evidence.Seconds = time.Since(began).Seconds()

	r.say("Waiting for the last orders to end.")
	return r.gather(town, began)
}

func (r *run) gather(town *workload.Workload, began time.Time) (err error) {
	e := &r.evidence
	mending, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	r.awaitNodes(mending)
	settling, cancel := context.WithTimeout(context.Background(), settleTimeout)
	defer cancel()
	if e.Final, err = town.Gather(settling); err != nil {
		return fmt.Errorf("read how the orders ended: %w", err)
	}
	r.say("Checking.")
	for complete, deadline := false, time.Now().Add(streamTimeout); !complete && time.Now().Before(deadline); time.Sleep(pollInterval) {
		r.recorder.With(func(log *history.Log) {
			e.Log = log
			complete = check.StreamsAreComplete(e)
		})
	}
	if err := r.gatherEvents(began); err != nil {
		return err
	}
	if e.Books, err = r.books(""); err != nil {
		return fmt.Errorf("read the sandbox's books: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	if e.Reconcile, err = reconcile.Run(ctx, reconcile.Options{Config: r.config, Since: began.Add(-time.Minute), Progress: func() {}}); err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	e.Audit, err = verify.City(ctx, r.router.As(order.Operator, e.Tag), r.config.City.ID)
	return err
}

// keep leaves the page, and after a failure the history and the cell's files too.
func (r *run) keep(report *Report) error {
	err := writePage(report, r.evidence.Log)
	if report.Passed {
		return errors.Join(err, os.RemoveAll(r.cellDir()))
	}
	text, encodeErr := json.Marshal(&r.evidence, json.Deterministic(true))
	return errors.Join(err, encodeErr, os.WriteFile(filepath.Join(r.dir, "history.json"), text, 0o600))
}
