package relay

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tiffin/raftfsm"
)

const (
	// reportInterval lets progress gather into few log entries. A failover repeats about this much.
	reportInterval = 100 * time.Millisecond
	// itemsPerEntry bounds one of those entries, in attempts and held positions.
	itemsPerEntry = 8192
)

// reports gathers every consumer's progress for the log.
type reports struct {
	mu      sync.Mutex
	changed map[*report]bool
	wake    signal
}

// report is one worker's progress. Only that worker changes it, so it may read it without the lock.
type report struct {
	to *reports
	raftfsm.Progress
}

func newReports() *reports { return &reports{changed: map[*report]bool{}, wake: newSignal()} }

func (r *reports) open(id raftfsm.ConsumerID, epoch uint64, from raftfsm.Cursor) *report {
	from.Held = slices.Clone(from.Held)
	return &report{to: r, Progress: raftfsm.Progress{ID: id, Epoch: epoch, Cursor: from}}
}

func (r *report) change(edit func()) {
	r.to.mu.Lock()
	defer r.to.mu.Unlock()
	edit()
	r.to.changed[r] = true
	r.to.wake.notify()
}

// note needs change. It keeps no more than the state would.
func (r *report) note(attempt raftfsm.Attempt) {
	if r.Attempts = keepLatest(r.Attempts, attempt); attempt.Failure != "" {
		r.Failures = keepLatest(r.Failures, attempt)
	}
}

func keepLatest(attempts []raftfsm.Attempt, next raftfsm.Attempt) []raftfsm.Attempt {
	return append(attempts[max(0, len(attempts)+1-raftfsm.AttemptsKept):], next)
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
			command := r.take(due)
			taken := due[:len(command.Consumers)]
			if _, err := cell.Propose(ctx, command); err != nil {
				for _, report := range taken {
					report.change(func() {}) // its cursor is worth another try, and its attempts are not
				}
			}
			due = due[len(taken):]
		}
		pause(ctx, reportInterval)
	}
}

// take makes a command of as many of the first reports as fit in one.
func (r *reports) take(due []*report) *raftfsm.RecordProgress {
	r.mu.Lock()
	defer r.mu.Unlock()
	command, items := &raftfsm.RecordProgress{}, 0
	for _, report := range due {
		progress := report.Progress
		progress.Cursor.Held, report.Attempts, report.Failures = slices.Clone(progress.Cursor.Held), nil, nil
		command.Consumers = append(command.Consumers, progress)
		delete(r.changed, report)
		if items += 4 + len(progress.Cursor.Held) + len(progress.Attempts) + len(progress.Failures); items >= itemsPerEntry {
			break
		}
	}
	return command
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
