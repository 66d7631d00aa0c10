package cell

import (
	"context"

	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// AwaitPayoutRun returns a run once it has finished. It gives up when ctx ends or this
// node stops leading, so that the caller can ask the next leader. The run goes on either way.
func (n *Node) AwaitPayoutRun(ctx context.Context, id uint64) (run *state.PayoutRun, err error) {
	unfinished := refusal.New(refusal.OutcomeUnknown,
		"the payout run %d has started, and will finish by itself; repeat the request with the same Idempotency-Key", id)
	l := n.leadership.Load()
	if l == nil {
		return nil, unfinished
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(l.ctx, cancel)
	defer stop()
	err = n.replica.Await(ctx, func(s *state.View) bool {
		run = s.PayoutRun(id)
		return run != nil && run.IsFinished()
	})
	if err != nil {
		return nil, unfinished
	}
	return run, nil
}
