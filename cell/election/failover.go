package election

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
)

// When a leader's process dies, its host closes its connections and refuses new ones. That
// is better evidence than silence, so its followers need not wait for the election timeout.
//
// A leader whose connections were only reset looks the same, and is then replaced while it still takes itself for
// the leader. That is safe only because nothing relies on a lease: reads ask a majority, and package consensus keeps
// the new term from reaching the old leader in the middle of a write.

const (
	// lastEntriesPause lets what the leader sent last reach the logs that are then compared.
	// Each further try waits four times as long.
	lastEntriesPause = 5 * time.Millisecond
	failoverTries    = 3
)

// WatchHangUps checks on the leader each time that a peer's connection ends, until ctx ends.
func (e *Elector) WatchHangUps(ctx context.Context) {
	for {
		select {
		case <-e.raft.Port.HangUps():
			e.failOver(ctx, e.raft.CurrentTerm())
		case <-ctx.Done():
			return
		}
	}
}

// failOver campaigns at once if the leader of a term is gone, and this node is the best candidate.
func (e *Elector) failOver(ctx context.Context, term uint64) {
	for try := range failoverTries {
		if !wait.Sleep(ctx, lastEntriesPause<<(2*try)) {
			return
		}
		mine := e.CheckLeader(ctx, term)
		if !mine.LeaderGone {
			return
		}
		if e.IsBestCandidate(ctx, term, mine) {
			e.campaignAtOnce(term)
			return
		}
	}
}

// CheckLeader finds out whether the leader of a term is gone. Only a node that may vote in that term says that it is.
func (e *Elector) CheckLeader(ctx context.Context, term uint64) peer.LeaderCheck {
	leader := e.raft.LeaderLink()
	_, isVoter := peer.Find(e.raft.Peers.Voters(), e.raft.Peers.Self())
	isRefused := leader != nil && isVoter && e.refusesConnections(ctx, leader)
	// The term is read last, since it may have changed during the calls.
	isGone := isRefused && e.raft.CurrentTerm() == term && !e.raft.Newcomer.IsCatchingUp()
	return peer.LeaderCheck{LeaderGone: isGone, LastIndex: e.raft.LastIndex()}
}

// refusesConnections is false of a peer that is merely slow or silent.
// It calls twice, since the first call may fail only because its connection is old.
func (e *Elector) refusesConnections(ctx context.Context, link *peer.Link) bool {
	ctx, cancel := context.WithTimeout(ctx, e.backoff.electionTimeout)
	defer cancel()
	for range 2 {
		_, err := link.Clock(ctx)
		if err == nil || ctx.Err() != nil {
			return false
		}
		if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
			return false
		}
	}
	return true
}

// IsBestCandidate tells whether a majority confirms that the leader is gone, and this node's log is the longest
// among them. Of nodes with equal logs, the one with the lowest id campaigns, so that no vote is split.
func (e *Elector) IsBestCandidate(ctx context.Context, term uint64, mine peer.LeaderCheck) bool {
	ctx, cancel := context.WithTimeout(ctx, e.backoff.electionTimeout)
	defer cancel()
	peers := e.raft.Peers
	others := peers.Others()
	checks := make([]peer.LeaderCheck, len(others))
	var asking sync.WaitGroup
	for i, member := range others {
		link := peers.Link(member.Member)
		asking.Go(func() {
			checks[i], _ = link.CheckLeader(ctx, term) // A peer that does not answer confirms nothing.
		})
	}
	asking.Wait()

	agreeing := 1
	for i, theirs := range checks {
		if !theirs.LeaderGone {
			continue
		}
		winsTie := theirs.LastIndex == mine.LastIndex && others[i].ID < peers.Self()
		if theirs.LastIndex > mine.LastIndex || winsTie {
			return false
		}
		agreeing++
	}
	return 2*agreeing > len(peers.Voters())
}

func (e *Elector) campaignAtOnce(term uint64) {
	if e.raft.CurrentTerm() == term && e.raft.State() != raft.Leader {
		e.log.Warn("the leader is gone, so this node stands for election at once", "leader", e.raft.LeaderMember().ID)
		e.raft.Network.CampaignNow()
	}
}
