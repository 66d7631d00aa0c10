package cell

import (
	"context"
	"time"

	"tiffin/cell/consensus"
	"tiffin/cell/internal/wait"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const catchUpTimeout = time.Second

var errNoQuorum = refusal.New(refusal.Unavailable, "the city has no leader just now")

// View reads this node's copy of the state, which may lag. See raftfsm.FSM.View.
func (n *Node) View(read func(*state.View)) { n.replica.View(read) }

// Founded tells whether the node has any state to serve.
func (n *Node) Founded() bool { return n.replica.Founded() }

// Watch calls wake whenever a topic may have new events, until stop is called. wake must not block.
func (n *Node) Watch(topic state.Topic, wake func()) (stop func()) {
	return n.replica.Watch(topic, wake)
}

// CatchUp returns once this node's state has every write that was acknowledged before
// the call, which makes the next View linearizable. It works on followers too.
func (n *Node) CatchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	var index uint64
	var err error
	if leader := n.raft.LeaderLink(); leader != nil {
		index, err = leader.ReadIndex(ctx)
	} else {
		index, err = n.leaderReadIndex(ctx)
	}
	if err != nil {
		return errNoQuorum
	}
	if err := n.replica.AwaitIndex(ctx, index); err != nil {
		return errNoQuorum
	}
	isCaughtUp := n.raft.ConfirmCaughtUp(index)
	if !isCaughtUp {
		return errNoQuorum
	}
	return nil
}

// WaitReady returns once the node has caught up with a leader.
func (n *Node) WaitReady(ctx context.Context) error {
	for n.CatchUp(ctx) != nil {
		if !wait.Sleep(ctx, wait.RetryPause) {
			return ctx.Err()
		}
		if life := n.lifetime.ctx; life.Err() != nil {
			return context.Cause(life)
		}
	}
	return nil
}

// leaderReadIndex returns the commit index, once a majority has confirmed that no other node leads.
// Raft's first entry of a term is empty and never reaches the state, so a read must not wait for that one. The commit
// index is already past it, since a leader commits a Lead command before it takes requests.
func (n *Node) leaderReadIndex(ctx context.Context) (uint64, error) {
	l := n.leadership.Load()
	if l == nil {
		return 0, consensus.ErrNotLeader
	}
	index := n.raft.CommitIndex()
	return index, l.quorum.Confirm(ctx)
}

// Now is this node's best idea of the log's time. It must not be called inside View.
func (n *Node) Now() logtime.Time {
	if l := n.leadership.Load(); l != nil {
		return l.Now()
	}
	var logged logtime.Time
	n.View(func(s *state.View) { logged = s.Now() })
	if n.onVirtualClock() {
		return logged
	}
	return max(logged, logtime.Of(n.Clock.Now()))
}
