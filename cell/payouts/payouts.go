// Package payouts takes a city's payout runs to their end.
//
// A run and its place among the payees are in the replicated state. Whichever node leads therefore
// carries on from where the last one stopped, whether or not anybody is still waiting for the run.
package payouts

import (
	"context"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/replica"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// longestRest keeps a slow disk from making a run slower still.
const longestRest = 20 * time.Millisecond

// Worker serves one term of leadership.
type Worker struct {
	Replica *replica.Replica
	Propose func(context.Context, command.Command) (command.Outcome, error)
	// HasFork tells whether the replicas differ, in which case no money may move.
	HasFork func() bool
}

// Run proposes one batch after another while a run is open, until ctx ends. After each it rests
// for about as long as the batch took, which leaves time for orders and for flushing.
func (w *Worker) Run(ctx context.Context) {
	isOpen := func(s *state.View) bool { return s.OpenPayoutRun() != 0 }
	for w.Replica.Await(ctx, isOpen) == nil {
		if !wait.Sleep(ctx, w.advance(ctx)) {
			return
		}
	}
}

// advance proposes a batch if it may, and returns how long to rest.
func (w *Worker) advance(ctx context.Context) time.Duration {
	if w.HasFork() {
		return wait.RetryPause
	}
	began := time.Now()
	if _, err := w.Propose(ctx, &command.ContinuePayoutRun{}); err != nil {
		return wait.RetryPause
	}
	return min(time.Since(began), longestRest)
}
