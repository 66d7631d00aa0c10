package election

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
)

const (
	catchUpPoll = 2 * time.Millisecond
	// longestHandover is half of the time for which a proposal waits, so that those held back can still succeed.
	longestHandover = 2500 * time.Millisecond
)

// Writes is the leader's source of new entries.
type Writes interface {
	// HoldBack makes no entry until ctx ends. It returns true once the log has stopped growing.
	HoldBack(ctx context.Context) bool
}

// HandOver holds new entries back, and tells the first candidate that has the whole log to campaign.
// It succeeds once this node's leadership has ended. After a failure, the leader goes on as before.
//
// Raft's own LeadershipTransfer is never called. If one is cut short at the wrong moment, the node
// refuses every write whenever it leads again. These steps are the same, and leave nothing behind.
func (e *Elector) HandOver(leadership context.Context, term uint64, writes Writes, candidates []peer.Member) error {
	ctx, cancel := context.WithTimeout(leadership, min(2*e.backoff.limit(), longestHandover))
	defer cancel()
	if writes.HoldBack(ctx) {
		turn := make(chan struct{}, 1)
		for _, candidate := range candidates {
			go e.offerLeadership(ctx, term, candidate, turn) // Nothing waits for it, since the candidate may be frozen.
		}
	}
	<-ctx.Done()
	if leadership.Err() == nil {
		return errors.New("no follower took over in time")
	}
	return nil
}

// offerLeadership tells a candidate to campaign once it has the whole log. turn is a lock,
// which is not released after a success, so that no other candidate is told.
func (e *Elector) offerLeadership(ctx context.Context, term uint64, candidate peer.Member, turn chan struct{}) {
	link := e.raft.Peers.Link(candidate.Member)
	id, address := raft.ServerID(candidate.ID), peer.RaftAddress(candidate.Member)
	request := &raft.TimeoutNowRequest{RPCHeader: e.raft.Header()}
	var delay time.Duration
	for wait.Sleep(ctx, delay) {
		delay = catchUpPoll
		// This call is made only because its answer says how long the candidate's log is.
		theirs, err := link.CheckLeader(ctx, term)
		if err != nil || theirs.LastIndex < e.raft.LastIndex() {
			continue
		}
		select {
		case turn <- struct{}{}:
		case <-ctx.Done():
			return
		}
		if err := e.raft.Network.TimeoutNow(id, address, request, new(raft.TimeoutNowResponse)); err == nil {
			return
		}
		<-turn
	}
}
