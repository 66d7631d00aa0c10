package relay

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

const (
	// reportInterval lets progress gather into few log entries. After a failover, about this much is sent again.
	reportInterval = 100 * time.Millisecond
	// itemsPerEntry bounds one of those entries, in attempts and held positions.
	itemsPerEntry = 8192
)

// reports gathers every consumer's progress for the log.
type reports struct {
	mu      sync.Mutex
	changed map[*report]bool
	wake    wait.Signal
}

// report is one worker's progress. Only that worker changes it, so it may read it without the lock.
type report struct {
	to *reports
	command.Progress
}

func newReports() *reports { return &reports{changed: map[*report]bool{}, wake: wait.NewSignal()} }

func (r *reports) open(id state.ConsumerID, epoch uint64, from state.Cursor) *report {
	from.Held = slices.Clone(from.Held)
	return &report{to: r, Progress: command.Progress{ID: id, Epoch: epoch, Cursor: from}}
}

// change edits a report under the lock, and queues it to be proposed to the Raft log.
func (r *report) change(edit func()) {
	r.to.mu.Lock()
	defer r.to.mu.Unlock()
	edit()
	r.to.changed[r] = true
	r.to.wake.Notify()
}

// markChanged queues a report as it is.
func (r *report) markChanged() { r.change(func() {}) }

// note adds an attempt, and keeps no more of them than the state would. Call it only inside change.
func (r *report) note(attempt state.Attempt) {
	r.Attempts = keepLatest(r.Attempts, attempt)
	if attempt.Failure != "" {
		r.Failures = keepLatest(r.Failures, attempt)
	}
}

func keepLatest(attempts []state.Attempt, next state.Attempt) []state.Attempt {
	return append(attempts[max(0, len(attempts)+1-state.AttemptsKept):], next)
}

func (r *reports) run(ctx context.Context, cell Cell) {
	for {
		select {
		case <-r.wake:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		due := slices.Collect(maps.Keys(r.changed))
		r.mu.Unlock()
		for len(due) > 0 && ctx.Err() == nil {
			cmd := r.take(due)
			taken := due[:len(cmd.Consumers)]
			if _, err := cell.Propose(ctx, cmd); err != nil {
				for _, report := range taken {
					report.markChanged() // its cursor is proposed again, and its attempts are dropped
				}
			}
			due = due[len(taken):]
		}
		wait.Sleep(ctx, reportInterval)
	}
}

// take makes a command of as many of the first reports as fit in one.
func (r *reports) take(due []*report) *command.RecordProgress {
	r.mu.Lock()
	defer r.mu.Unlock()
	cmd := &command.RecordProgress{}
	items := 0
	for _, report := range due {
		progress := report.Progress
		progress.Cursor.Held = slices.Clone(progress.Cursor.Held)
		report.Attempts, report.Failures = nil, nil
		cmd.Consumers = append(cmd.Consumers, progress)
		delete(r.changed, report)
		const itemsPerReport = 4 // about the size of its fixed fields
		items += itemsPerReport + len(progress.Cursor.Held) + len(progress.Attempts) + len(progress.Failures)
		if items >= itemsPerEntry {
			break
		}
	}
	return cmd
}
