package cell

import (
	"context"
	"time"

	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const catchUpTimeout = time.Second

var errNoQuorum = refusal.New(refusal.Unavailable, "the city has no leader just now")

// View reads this node's copy of the state, which may lag. See raftfsm.FSM.View.
func (n *Node) View(read func(*raftfsm.State)) { n.fsm.View(read) }

// CatchUp returns once this node's state has every write that was acknowledged before
// the call, which makes the next View linearizable. It works on followers too.
func (n *Node) CatchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	index, err := n.readIndex(ctx)
	if err != nil || n.await(ctx, func(s *raftfsm.State) bool { return s.Applied() >= index }) != nil {
		return errNoQuorum
	}
	// A state that came as a snapshot may be further on than the log, which is what votes go by.
	if standing := n.consensus.newcomer; standing.catching.Load() {
		if standing.asking.Load() || n.consensus.LastIndex() < index {
			return errNoQuorum
		}
		standing.settle()
	}
	return nil
}

// WaitReady returns once the node has caught up with a leader.
func (n *Node) WaitReady(ctx context.Context) error {
	for n.CatchUp(ctx) != nil {
		if !pause(ctx, retryPause) {
			return ctx.Err()
		}
		if n.life.Err() != nil {
			return context.Cause(n.life)
		}
	}
	return nil
}

func (n *Node) readIndex(ctx context.Context) (uint64, error) {
	leader := n.leaderLink()
	if leader == nil {
		return n.leaderReadIndex(ctx)
	}
	index := new(uint64)
	if err := leader.call(ctx, "ReadIndex", true, index); err != nil {
		return 0, err
	}
	return *index, nil
}

// leaderReadIndex is the commit index, once a majority has confirmed that nobody else
// leads. The state does reach it: after a reign's first command, every entry is applied.
func (n *Node) leaderReadIndex(ctx context.Context) (uint64, error) {
	r := n.reign.Load()
	if r == nil {
		return 0, errNotLeader
	}
	index := n.consensus.CommitIndex()
	return index, r.quorum.confirm(ctx)
}

func (n *Node) await(ctx context.Context, holds func(*raftfsm.State) bool) error {
	return n.applied.await(ctx, func() (held bool) {
		n.View(func(s *raftfsm.State) { held = holds(s) })
		return held
	})
}

// Now is this node's best idea of the log's time. It must not be called inside View.
func (n *Node) Now() logtime.Time {
	if r := n.reign.Load(); r != nil {
		return r.Now()
	}
	var logged logtime.Time
	n.View(func(s *raftfsm.State) { logged = s.Now() })
	if n.onVirtualClock() {
		return logged
	}
	return max(logged, logtime.Of(n.WallClock()))
}
