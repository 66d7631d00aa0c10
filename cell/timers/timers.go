// Package timers makes a leader's deadlines fire.
//
// The deadlines themselves are in the replicated state, and an apply has no clock. So the leader proposes a Tick
// command whenever one is due. Start with [Timers.Run]. virtual.go does the same on a clock that is stepped by hand.
package timers

import (
	"context"
	"log/slog"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/replica"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// longestLogGap is how often the log must move while some deadline is running, so that the next
// leader can tell an outage from a time in which nothing happened.
const longestLogGap = logtime.Second

// Leader is what the timers need of the leadership that they serve.
type Leader interface {
	Propose(context.Context, command.Command) (command.Outcome, error)
	// Now is the time that the next log entry would carry.
	Now() logtime.Time
}

// Timers serves one term of leadership.
type Timers struct {
	leader  Leader
	replica *replica.Replica
	log     *slog.Logger
	changed wait.Signal
}

// New returns Timers that do nothing until they are run or settled.
func New(leader Leader, local *replica.Replica, log *slog.Logger) *Timers {
	return &Timers{leader: leader, replica: local, log: log, changed: wait.NewSignal()}
}

// Notify says that the state has changed, and may have an earlier deadline. It does not block.
func (t *Timers) Notify() { t.changed.Notify() }

// Run proposes a Tick whenever one is due, until ctx ends.
func (t *Timers) Run(ctx context.Context) {
	const longestSleep = time.Minute
	if !wait.Retry(ctx, func() error { return t.setAsideUnindexable(ctx) }) {
		return
	}
	timer := time.NewTimer(longestSleep)
	defer timer.Stop()
	for {
		sleep := longestSleep
		if due := t.nextTick(); due != 0 {
			sleep = min(sleep, time.Duration(due-t.leader.Now())*time.Millisecond)
		}
		if sleep <= 0 {
			if err := t.tick(ctx); err == nil {
				continue
			}
			sleep = wait.RetryPause
		}
		timer.Reset(sleep)
		select {
		case <-timer.C:
		case <-t.changed:
		case <-ctx.Done():
			return
		}
	}
}

// nextTick is 0 if none is needed.
func (t *Timers) nextTick() (due logtime.Time) {
	t.replica.View(func(s *state.View) {
		var windowsOpen bool
		due, windowsOpen = s.NextTick()
		if windowsOpen {
			due = min(due, s.Now()+longestLogGap)
		}
	})
	return due
}

// tick proposes one Tick. While the city catches up with an outage, it then rests for as long as the Tick took.
// That leaves at least half of the time to other writes, and to flushing what the Ticks have changed.
func (t *Timers) tick(ctx context.Context) error {
	const longestRest = 250 * time.Millisecond // well within longestLogGap
	began := time.Now()
	if _, err := t.leader.Propose(ctx, &command.Tick{}); err != nil {
		return err
	}
	if t.isCatchingUp() {
		wait.Sleep(ctx, min(time.Since(began), longestRest))
	}
	return nil
}

func (t *Timers) isCatchingUp() (is bool) {
	t.replica.View(func(s *state.View) { is = s.IsCatchingUp() })
	return is
}

// setAsideUnindexable tells the other replicas of the orders that panicked when this node loaded its state.
func (t *Timers) setAsideUnindexable(ctx context.Context) error {
	for {
		var id order.ID
		var bug *state.Bug
		t.replica.View(func(s *state.View) { id, bug = s.Unindexable() })
		if bug == nil {
			return nil
		}
		if _, err := t.leader.Propose(ctx, &command.SetAside{ID: id}); err != nil {
			return err
		}
		t.log.Error("an order panicked when the state was loaded", "order", id, "cause", bug.Cause, "stack", bug.Stack)
	}
}
