package cell

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

// When a leader's process dies, its host closes its connections and refuses new ones. That
// is better evidence than silence, so its followers need not wait for the election timeout.
// Raft's safety rests on none of this: a mistake costs one needless election.

const (
	// lastEntriesPause lets what the leader sent last reach the logs that are then compared.
	lastEntriesPause = 5 * time.Millisecond
	successionTries  = 3
)

// Testimony is what a node knows of the leader of a term.
type Testimony struct {
	LeaderGone bool
	LastIndex  uint64
}

func (n *Node) followSuccession() {
	for {
		select {
		case <-n.consensus.wire.hangUps:
		case <-n.life.Done():
			return
		}
		term := n.consensus.CurrentTerm()
		for try := 0; try < successionTries && pause(n.life, lastEntriesPause<<(2*try)); try++ {
			if mine := n.testify(term); !mine.LeaderGone {
				break
			} else if n.isHeir(term, mine) {
				n.stand(term)
				break
			}
		}
	}
}

func (n *Node) testify(term uint64) Testimony {
	leader := n.leaderLink()
	gone := leader != nil && slices.Contains(voterIDs(n.Members()), n.config.ID) && n.isRefusing(leader) && n.consensus.CurrentTerm() == term && !n.consensus.newcomer.catching.Load()
	return Testimony{LeaderGone: gone, LastIndex: n.consensus.LastIndex()}
}

// isRefusing asks twice, since the first call may fail on a connection that is merely old.
func (n *Node) isRefusing(peer *peerLink) bool {
	ctx, cancel := context.WithTimeout(n.life, time.Duration(n.config.Raft.ElectionTimeout))
	defer cancel()
	for range 2 {
		err := peer.call(ctx, "Clock", true, new(time.Duration))
		if timeout, is := errors.AsType[net.Error](err); err == nil || ctx.Err() != nil || is && timeout.Timeout() {
			return false
		}
	}
	return true
}

// isHeir tells whether a majority finds the leader gone, and this node's log is the longest
// among them. Of equals the lowest id stands, so that no vote is split.
func (n *Node) isHeir(term uint64, mine Testimony) bool {
	ctx, cancel := context.WithTimeout(n.life, time.Duration(n.config.Raft.ElectionTimeout))
	defer cancel()
	var asking sync.WaitGroup
	others := n.others()
	outranks := make(chan bool, len(others))
	for _, member := range others {
		id, peer := member.ID, n.peers.link(member.Member)
		asking.Go(func() {
			if theirs := new(Testimony); peer.call(ctx, "Testify", term, theirs) == nil && theirs.LeaderGone {
				outranks <- theirs.LastIndex > mine.LastIndex || theirs.LastIndex == mine.LastIndex && id < n.config.ID
			}
		})
	}
	asking.Wait()
	close(outranks)
	agreeing := 1
	for outranked := range outranks {
		if agreeing++; outranked {
			return false
		}
	}
	return 2*agreeing > len(voterIDs(n.Members()))
}

// stand starts an election as a leader's handover would, which voters do not refuse for having a leader.
func (n *Node) stand(term uint64) {
	if n.consensus.CurrentTerm() == term && n.consensus.State() == raft.Follower {
		n.log.Warn("the leader is gone, so this node stands for election at once", "leader", n.Leader().ID)
		n.consensus.network.tellSelf(&raft.TimeoutNowRequest{RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}})
	}
}
