package cell

import (
	"context"
	"time"

	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// pulse is how often the log must move while a window is open, so that the next leader
// can tell an outage from a quiet spell.
const pulse = logtime.Second

// runTimers proposes a Tick whenever one is due. The deadlines themselves are in the state.
func (r *reign) runTimers() {
	const longestWait = time.Minute
	timer := time.NewTimer(longestWait)
	defer timer.Stop()
	for {
		wait := longestWait
		if due := r.nextTick(); due != 0 {
			wait = min(wait, time.Duration(due-r.Now())*time.Millisecond)
		}
		if wait <= 0 {
			if _, err := r.Propose(r.ctx, &raftfsm.Tick{}); err == nil {
				continue
			}
			wait = retryPause
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-r.timersWake:
		case <-r.ctx.Done():
			return
		}
	}
}

func (r *reign) nextTick() (due logtime.Time) {
	r.View(func(s *raftfsm.State) {
		var windowsOpen bool
		if due, windowsOpen = s.NextTick(); windowsOpen {
			due = min(due, s.Now()+pulse)
		}
	})
	return due
}

// Step is where a step of the virtual clock has left the cell.
type Step struct {
	Now      logtime.Time
	Couriers []string // who have a new offer or suggestion
}

// StepClock moves a virtual clock to a time, and does all that the leader's workers
// would have done by then: provider calls, deadlines and, if asked, one round of dispatch.
func (n *Node) StepClock(ctx context.Context, to logtime.Time, dispatch bool) (step Step, err error) {
	if !n.onVirtualClock() {
		return step, refusal.New(refusal.NotFound, "path: this city runs on the real clock")
	}
	r := n.reign.Load()
	if r == nil {
		return step, errNotLeader
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	r.stepping.Lock()
	defer r.stepping.Unlock()

	// Calls that are open now were made before the step, so they are answered before it.
	if err := r.settle(ctx); err != nil {
		return step, err
	}
	r.clock.advanceTo(to)
	if err := r.settle(ctx); err != nil {
		return step, err
	}
	defer r.measureSurge()
	if step.Now = r.Now(); dispatch {
		step.Couriers, err = r.dispatcher.Round(ctx)
	}
	return step, err
}

// settle returns once the log has reached the clock, and no deadline or provider call is due.
func (r *reign) settle(ctx context.Context) error {
	for {
		if r.await(ctx, func(s *raftfsm.State) bool { return s.Counts().Calls == 0 }) != nil {
			return refusal.New(refusal.Unavailable, "the step was cut short while provider calls were open")
		}
		var behind bool
		r.View(func(s *raftfsm.State) {
			due, _ := s.NextTick()
			behind = s.Now() < r.Now() || due != 0 && due <= r.Now()
		})
		if !behind {
			return nil
		}
		if _, err := r.Propose(ctx, &raftfsm.Tick{}); err != nil {
			return err
		}
	}
}
