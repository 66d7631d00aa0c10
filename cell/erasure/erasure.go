// Package erasure finishes on one node what an erasure has begun in the log. The apply only changes records, and
// their old contents stay in the log, in free pages, in files that were kept, and in the backup store.
//
// Start with [Finisher]. files.go clears the node's data_dir, and notes.go tells every later restore what to erase again.
// Each node does this by itself, going by its own state, so one that was down or has been refilled catches up unasked.
package erasure

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"tiffin/cell/backup/shipping"
	"tiffin/cell/consensus"
	"tiffin/cell/datadir"
	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/cell/snapshots"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

const (
	pollInterval = 50 * time.Millisecond
	retryPause   = time.Second
)

// Options configures a Finisher.
type Options struct {
	Config    configs.Node
	Dir       datadir.Dir
	Replica   *replica.Replica
	Raft      *consensus.Raft
	Snapshots *snapshots.Store
	Shipper   *shipping.Shipper // nil unless there is a store
	Log       *slog.Logger
	// Healths asks every member how it is.
	Healths func(context.Context) []membership.Health
	// AddEntry puts any entry in the log, if this node leads.
	AddEntry func(context.Context)
}

// Finisher has two jobs, which do not wait for each other: clearing the files, and writing notes to the store.
type Finisher struct {
	options      Options
	files, notes progress
}

// New returns a Finisher that does nothing until its two loops are run.
func New(options Options) *Finisher {
	f := &Finisher{options: options}
	f.files.finish(ClearedThrough(options.Raft.Logs))
	return f
}

// Report says how far the node has come.
func (f *Finisher) Report() peer.Erasures {
	files := f.files.read()
	if f.options.Shipper == nil {
		return files
	}
	notes := f.notes.read()
	return peer.Erasures{
		Finished:   min(files.Finished, notes.Finished),
		WaitingFor: cmp.Or(files.WaitingFor, notes.WaitingFor),
		IsFailing:  files.IsFailing || files.WaitingFor == "" && notes.IsFailing,
	}
}

// latest is the latest erasure that the node has applied.
type latest struct{ number, entry uint64 }

// step is one part of a job. It can be cut short anywhere, and begun again.
type step struct {
	doing string
	do    func(context.Context, latest) error
}

// follow takes a job's steps whenever the state has an erasure that the job has not finished, until ctx ends.
// Erasures that come while it is at work are dealt with together in its next round.
func (f *Finisher) follow(ctx context.Context, job *progress, steps ...step) {
	wait.NowAndEvery(ctx, pollInterval, func() {
		var last latest
		f.options.Replica.View(func(s *state.View) { last = latest{number: s.LastErasure(), entry: s.LastErasureEntry()} })
		if job.read().Finished >= last.number {
			return
		}
		for _, next := range steps {
			if !f.take(ctx, job, next, last) {
				return
			}
		}
		job.finish(last.number)
	})
}

// take tries a step until it succeeds, and returns false if ctx ends first.
func (f *Finisher) take(ctx context.Context, job *progress, next step, last latest) bool {
	job.describe(next.doing, false)
	for {
		err := next.do(ctx, last)
		if err == nil || ctx.Err() != nil {
			return ctx.Err() == nil
		}
		if !job.read().IsFailing {
			f.options.Log.Warn("an erasure is not finished, and is tried again", "erasure", last.number, "cause", err)
		}
		job.describe(err.Error(), true)
		wait.Sleep(ctx, retryPause)
	}
}

// progress is how far one job has come.
type progress struct {
	mu     sync.Mutex
	report peer.Erasures
}

func (p *progress) read() peer.Erasures {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.report
}

func (p *progress) describe(waitingFor string, isFailing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report.WaitingFor = waitingFor
	p.report.IsFailing = isFailing
}

func (p *progress) finish(number uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report = peer.Erasures{Finished: number}
}
