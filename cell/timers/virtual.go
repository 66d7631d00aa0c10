package timers

import (
	"context"

	"tiffin/cell/internal/wait"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// CatchUp proposes Ticks until the city has caught up with a restore.
// On a virtual clock, nothing else would do so before the next step.
func (t *Timers) CatchUp(ctx context.Context) {
	for ctx.Err() == nil && t.isCatchingUp() {
		if _, err := t.leader.Propose(ctx, &command.Tick{}); err != nil {
			wait.Sleep(ctx, wait.RetryPause)
		}
	}
}

// Settle returns once the log has reached a virtual clock, and no deadline or provider call is due.
func (t *Timers) Settle(ctx context.Context) error {
	if err := t.setAsideUnindexable(ctx); err != nil {
		return err
	}
	noCallIsOpen := func(s *state.View) bool { return s.Counts().Calls == 0 }
	for {
		if err := t.replica.Await(ctx, noCallIsOpen); err != nil {
			return refusal.New(refusal.Unavailable, "the step was cut short while provider calls were open")
		}
		if !t.isBehindClock() {
			return nil
		}
		if _, err := t.leader.Propose(ctx, &command.Tick{}); err != nil {
			return err
		}
	}
}

func (t *Timers) isBehindClock() (is bool) {
	t.replica.View(func(s *state.View) {
		now := t.leader.Now()
		due, _ := s.NextTick()
		isTickDue := due != 0 && due <= now
		is = s.Now() < now || isTickDue
	})
	return is
}
