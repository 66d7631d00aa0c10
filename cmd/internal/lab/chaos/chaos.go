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

	"tiffin/cmd/internal/lab/chaos/check"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/nemesis"
	"tiffin/cmd/internal/lab/chaos/workload"
)

// Options describes a run.
type Options struct {
	Duration time.Duration
	Seed     uint64
	Faults   []string // empty: all
	Alone    bool
	Rate     int // new orders a second

	// Binary and UpgradeFrom each name another build of tiffin for the nodes and the router. With Binary they stay
	// on that build. With UpgradeFrom they start on it, and are upgraded to this one during the run.
	Binary      string
	UpgradeFrom string

	Attach string // a demo.json or a router's URL; empty: start a cell
	Config string // a node's file, for an attached city
	Out    string // the run makes a directory of its own in here

	Progress io.Writer
}

type run struct {
	Options
	*target
	dir        string
	rig        *nemesis.Rig // nil if attached
	recorder   *history.Recorder
	evidence   check.Evidence
	progressMu sync.Mutex
}

// Run performs one chaos run. It returns a report unless the run could not start. When ctx ends, it stops injecting
// faults and goes on to the checks.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	r := &run{Options: options, recorder: history.NewRecorder()}
	r.dir, err = makeRunDir(options)
	if err != nil {
		return nil, err
	}
	if err := r.prepare(ctx); err != nil {
		if ctx.Err() != nil {
			return nil, errors.Join(errors.New("interrupted before the run began"), os.RemoveAll(r.dir))
		}
		_ = os.Remove(r.dir) // This fails, and keeps the directory, if it has logs that explain the error.
		return nil, err
	}
	defer r.closeClients()
	failure := r.runWorkload(ctx)
	if failure == nil && r.wantsLoss(ctx) {
		r.evidence.Loss = r.loseCell(ctx)
	}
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
	report = r.buildReport(failure)
	return report, r.saveResults(report)
}

func makeRunDir(options Options) (string, error) {
	if err := os.MkdirAll(options.Out, 0o750); err != nil {
		return "", fmt.Errorf("--out: %w", err)
	}
	prefix := fmt.Sprintf("%s-seed%d-", time.Now().Format("20060102-150405"), options.Seed)
	dir, err := os.MkdirTemp(options.Out, prefix)
	if err != nil {
		return "", fmt.Errorf("--out: %w", err)
	}
	return dir, nil
}

func (r *run) cellDir() string { return filepath.Join(r.dir, "cell") }

// prepare attaches to a running city, or starts a cell for the run.
func (r *run) prepare(ctx context.Context) (err error) {
	if r.Attach != "" {
		r.target, err = attach(r.Attach, r.Config)
		if err != nil {
			return err
		}
		r.printf("Seed %d. Ordering in %s through %s. Break what you like, and mend it within %s of the end.",
			r.Seed, r.config.City.ID, r.routerURL, settleTimeout)
		return nil
	}
	release, err := r.firstRelease(ctx)
	if err != nil {
		return err
	}
	r.printf("Seed %d. Starting three nodes, a router and the payment sandbox.", r.Seed)
	r.rig, err = nemesis.Start(ctx, r.cellDir(), release)
	if err != nil {
		return err
	}
	info := r.rig.Info()
	r.target, err = newTarget(info.Router, info.Nodes[0].Config, info.Sandbox)
	if err != nil {
		return errors.Join(err, r.rig.Close())
	}
	return nil
}

// firstRelease returns the build that the cell starts on.
func (r *run) firstRelease(ctx context.Context) (nemesis.Release, error) {
	flag, path := "--binary", r.Binary
	if r.UpgradeFrom != "" {
		flag, path = "--upgrade-from", r.UpgradeFrom
	}
	if path == "" {
		return nemesis.ThisRelease, nil
	}
	release, err := nemesis.OpenRelease(ctx, path)
	if err == nil && r.Binary != "" {
		err = release.CheckHasHooks(r.Faults)
	}
	if err != nil {
		return release, fmt.Errorf("%s: %w", flag, err)
	}
	return release, nil
}

func (r *run) plan() nemesis.Plan {
	plan := nemesis.Plan{Seed: r.Seed, Faults: r.Faults, Alone: r.Alone, History: r.recorder, OnFault: r.printFault}
	if r.UpgradeFrom != "" {
		plan.UpgradeOver = r.Duration
	}
	return plan
}

func (r *run) workloadOptions() workload.Options {
	return workload.Options{
		Router:   r.router,
		Nodes:    r.nodes,
		Provider: r.provider,
		Books:    r.books,
		City:     r.config.City.ID,
		Point:    r.point,
		Tag:      r.evidence.Tag,
		OwnsCity: r.rig != nil,
		Rate:     r.Rate,
		Seed:     r.Seed,
		History:  r.recorder,
	}
}

// runWorkload places orders while faults are injected, and then gathers the evidence. It fails if it cannot do either.
func (r *run) runWorkload(ctx context.Context) error {
	r.evidence = check.Evidence{Tag: fmt.Sprintf("chaos-%x", time.Now().UnixMilli()), Attached: r.rig == nil}
	load, err := workload.Start(ctx, r.workloadOptions())
	if err != nil {
		return err
	}
	defer load.Close()
	if err := r.subscribe(load.Kitchen()); err != nil {
		return err
	}
	stopWatching := r.watch()
	defer stopWatching()

	breaking, cancel := context.WithTimeout(ctx, r.Duration)
	defer cancel()
	// Some faults fire only under traffic, so orders go on until the last episode has ended.
	ordering, stopOrdering := context.WithCancel(context.WithoutCancel(ctx))
	var customers sync.WaitGroup
	customers.Go(func() { load.TakeOrders(ordering) })
	began := time.Now()
	if r.rig != nil {
		r.rig.Break(breaking, r.plan())
	} else {
		<-breaking.Done()
	}
	stopOrdering()
	customers.Wait()
	r.evidence.Seconds = time.Since(began).Seconds()

	r.printf("Waiting for the last orders to end.")
	return r.gather(load, began)
}

// saveResults writes the report's page. After a failure it also writes the history, and keeps the cell's files.
func (r *run) saveResults(report *Report) error {
	err := writePage(report, r.evidence.Log)
	if report.Passed {
		return errors.Join(err, os.RemoveAll(r.cellDir()))
	}
	text, encodeErr := json.Marshal(&r.evidence, json.Deterministic(true))
	return errors.Join(err, encodeErr, os.WriteFile(filepath.Join(r.dir, "history.json"), text, 0o600))
}
