package cell

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"tiffin/configs"
)

// quorum confirms that a leader still leads, by heartbeats sent after it was asked.
//
// Raft's VerifyLeader also counts the reply to a heartbeat sent before the question, so
// a leader that wakes from a pause could serve a stale read. Reads that wait together
// share one heartbeat, and each follower has one under way at most.
type quorum struct {
	consensus *consensus
	heartbeat raft.AppendEntriesRequest
	followers []*witness

	asked   atomic.Uint64
	over    atomic.Bool
	changed broadcast
}

type witness struct {
	raft.Server
	wake     signal
	answered atomic.Uint64 // the last question that it has confirmed
}

func newQuorum(c *consensus, config configs.Node, term uint64) *quorum {
	self := raft.ServerID(config.ID)
	address := c.transport.EncodePeer(self, c.transport.LocalAddr())
	q := &quorum{
		consensus: c,
		heartbeat: raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(self), Addr: address}, Term: term},
	}
	for _, server := range c.GetConfiguration().Configuration().Servers {
		if server.ID != self && server.Suffrage == raft.Voter {
			q.followers = append(q.followers, &witness{Server: server, wake: newSignal()})
		}
	}
	return q
}

func (q *quorum) confirm(ctx context.Context) error {
	question := q.asked.Add(1)
	for _, follower := range q.followers {
		follower.wake.notify()
	}
	if err := q.changed.await(ctx, func() bool { return q.confirmed(question) || q.over.Load() }); err != nil {
		return err
	}
	// The leader's own vote counts only if it has not gone to a successor. A reign ends a little later.
	if !q.confirmed(question) || q.consensus.CurrentTerm() != q.heartbeat.Term {
		return errNotLeader
	}
	return nil
}

func (q *quorum) confirmed(question uint64) bool {
	votes := 1
	for _, follower := range q.followers {
		if follower.answered.Load() >= question {
			votes++
		}
	}
	return 2*votes > len(q.followers)+1
}

// run does not wait for its heartbeats: one to a frozen follower would delay the next reign.
func (q *quorum) run(reign context.Context) {
	for _, follower := range q.followers {
		go q.keepAsking(reign, follower)
	}
	<-reign.Done()
	q.over.Store(true)
	q.changed.notify()
}

func (q *quorum) keepAsking(reign context.Context, follower *witness) {
	for reign.Err() == nil {
		select {
		case <-follower.wake:
		case <-reign.Done():
			return
		}
		question, heartbeat := q.asked.Load(), q.heartbeat
		var reply raft.AppendEntriesResponse
		err := q.consensus.transport.AppendEntries(follower.ID, follower.Address, &heartbeat, &reply)
		if err == nil && reply.Success && reply.Term == heartbeat.Term {
			follower.answered.Store(question)
			q.changed.notify()
		} else if pause(reign, retryPause) && !q.confirmed(question) {
			follower.wake.notify()
		}
	}
}
