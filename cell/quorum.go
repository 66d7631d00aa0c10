package cell

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/configs"
)

const secondAsking = 10 * time.Millisecond

// quorum confirms that a leader still leads, by heartbeats sent after it was asked.
//
// Raft's VerifyLeader also counts the reply to a heartbeat sent before the question, so
// a leader that wakes from a pause could serve a stale read. Reads that wait together
// share one heartbeat, and each follower has one under way at most.
type quorum struct {
	consensus *consensus
	heartbeat raft.AppendEntriesRequest
	reign     context.Context
	witnesses sync.Map // of *witness, by raft.Server

	asked   atomic.Uint64
	changed broadcast
}

type witness struct {
	raft.Server
	wake     signal
	answered atomic.Uint64 // the last question that it has confirmed
}

func newQuorum(reign context.Context, c *consensus, config configs.Node, term uint64) *quorum {
	self := raft.ServerID(config.ID)
	address := c.transport.EncodePeer(self, c.transport.LocalAddr())
	q := &quorum{
		consensus: c, reign: reign,
		heartbeat: raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(self), Addr: address}, Term: term},
	}
	context.AfterFunc(reign, q.changed.notify)
	return q
}

// followers is the other voters as they are now. Nothing waits for their goroutines: one at a frozen follower would delay the next reign.
func (q *quorum) followers() (followers []*witness) {
	for _, server := range q.consensus.GetConfiguration().Configuration().Servers {
		if server.Suffrage != raft.Voter || string(server.ID) == string(q.heartbeat.ID) {
			continue
		}
		follower, known := q.witnesses.Load(server)
		if !known {
			if follower, known = q.witnesses.LoadOrStore(server, &witness{Server: server, wake: newSignal()}); !known {
				go q.keepAsking(q.reign, follower.(*witness))
			}
		}
		followers = append(followers, follower.(*witness))
	}
	return followers
}

func (q *quorum) confirm(ctx context.Context) error {
	question, followers := q.asked.Add(1), q.followers()
	// A majority is enough, so the rest are asked only if those who answered last are slow.
	slices.SortFunc(followers, func(a, b *witness) int { return cmp.Compare(b.answered.Load(), a.answered.Load()) })
	enough := (len(followers) + 1) / 2
	for _, follower := range followers[:enough] {
		follower.wake.notify()
	}
	if enough < len(followers) {
		defer time.AfterFunc(secondAsking, func() {
			for _, follower := range followers {
				follower.wake.notify()
			}
		}).Stop()
	}
	if err := q.changed.await(ctx, func() bool { return confirmed(question, followers) || q.reign.Err() != nil }); err != nil {
		return err
	}
	// The leader's own vote counts only if it has not gone to a successor. A reign ends a little later.
	if !confirmed(question, followers) || q.consensus.CurrentTerm() != q.heartbeat.Term {
		return errNotLeader
	}
	return nil
}

func confirmed(question uint64, followers []*witness) bool {
	votes := 1
	for _, follower := range followers {
		if follower.answered.Load() >= question {
			votes++
		}
	}
	return 2*votes > len(followers)+1
}

func (q *quorum) keepAsking(reign context.Context, follower *witness) {
	for reign.Err() == nil {
		select {
		case <-follower.wake:
		case <-reign.Done():
			return
		}
		runtime.Gosched() // for those who are about to ask
		question, heartbeat := q.asked.Load(), q.heartbeat
		var reply raft.AppendEntriesResponse
		err := q.consensus.transport.AppendEntries(follower.ID, follower.Address, &heartbeat, &reply)
		if err == nil && reply.Success && reply.Term == heartbeat.Term {
			follower.answered.Store(question)
			q.changed.notify()
		} else if pause(reign, retryPause) && !confirmed(question, q.followers()) {
			follower.wake.notify()
		}
	}
}
