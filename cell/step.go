package cell

import (
	"context"

	"tiffin/cell/consensus"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// Step is where a step of the virtual clock has left the cell.
type Step struct {
	Now      logtime.Time
	Couriers []string // those who have a new offer or suggestion
}

func (n *Node) onVirtualClock() bool { return !n.config.Testing.VirtualClock.IsZero() }

// StepClock moves a virtual clock to a time, and does all that the leader's workers
// would have done by then: provider calls, deadlines and, if asked, one round of dispatch.
func (n *Node) StepClock(ctx context.Context, to logtime.Time, dispatch bool) (step Step, err error) {
	if !n.onVirtualClock() {
		return step, refusal.New(refusal.NotFound, "path: this city runs on the real clock")
	}
	l := n.leadership.Load()
	if l == nil {
		return step, consensus.ErrNotLeader
	}
	// The step is also cut short if the leadership ends.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(l.ctx, cancel)
	defer stopWatching()
	l.stepping.Lock()
	defer l.stepping.Unlock()

	// Calls that are open now were made before the step, so they are answered before it.
	if err := l.timers.Settle(ctx); err != nil {
		return step, err
	}
	l.logClock.AdvanceTo(to)
	if err := l.timers.Settle(ctx); err != nil {
		return step, err
	}
	step.Now = l.Now()
	if dispatch {
		step.Couriers, err = l.dispatcher.Round(ctx)
	}
	l.surveyor.UpdateSurge()
	return step, err
}
