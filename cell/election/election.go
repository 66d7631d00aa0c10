// Package election decides when a node campaigns, steps down or hands leadership over.
// Terms, votes and the log remain hashicorp/raft's. docs/raft.md has the reasons at length.
//
// Start with [Elector]. election.go deals with a leader that has fallen silent, failover.go with one
// whose process has died, and handover.go with one that leaves on purpose.
//
// An overloaded leader falls silent just as a dead one does, and electing another only adds to the work.
// So a node waits longer after each silence (backoff.go). The library cannot change its timers while it
// runs, which is why they are set very long, and the loops here take their place.
package election

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/consensus"
	"tiffin/cell/internal/wait"
)

// Elector starts and ends the leaderships of one node.
type Elector struct {
	raft    *consensus.Raft
	log     *slog.Logger
	backoff backoff
}

// New returns an Elector, which does nothing until its loops are run.
func New(node *consensus.Raft, electionTimeout time.Duration, log *slog.Logger) *Elector {
	return &Elector{raft: node, log: log, backoff: backoff{electionTimeout: electionTimeout}}
}

// SilenceLimit is how long the node tolerates silence at present.
func (e *Elector) SilenceLimit() time.Duration { return e.backoff.limit() }

// SendHeartbeats runs for one term of leadership, and steps down once a majority has been silent for too long.
func (e *Elector) SendHeartbeats(leadership context.Context, quorum *consensus.Quorum) {
	meter := silenceMeter{backoff: &e.backoff}
	for wait.Sleep(leadership, meter.tick()) {
		majorityAnswered := quorum.SendHeartbeat()
		timedOut := meter.recordTick(majorityAnswered)
		if timedOut {
			e.log.Warn("most of the cell does not answer, so this node steps down", "for", meter.silence)
			meter.double()
			e.raft.Network.BecomeFollower(quorum.Term())
			return
		}
	}
}

// WatchLeader campaigns whenever the leader has been silent for too long, until ctx ends.
func (e *Elector) WatchLeader(ctx context.Context) {
	var campaigning sync.WaitGroup
	defer campaigning.Wait()
	var endCampaign context.CancelFunc // nil unless a campaign has been started for the present silence

	// A node that has just started has no leader to lose, so it need wait only half as long.
	meter := silenceMeter{backoff: &e.backoff, silence: e.backoff.electionTimeout}
	hadLeader := false
	var lastRequests uint64
	lastTerm := e.raft.CurrentTerm()
	for wait.Sleep(ctx, meter.tick()) {
		if e.raft.State() == raft.Leader {
			meter.silence, meter.calm = 0, 0 // SendHeartbeats keeps count instead.
		}
		requests := e.raft.Network.LeaderRequests()
		term := e.raft.CurrentTerm()
		// A new term counts as having heard something, so that its election gets time to finish.
		heard := requests != lastRequests || term != lastTerm
		lastRequests, lastTerm = requests, term
		if heard && !hadLeader {
			meter.silence = 0
			hadLeader = term > 1 // The first term only lists the members.
		}

		timedOut := meter.recordTick(heard)
		switch {
		case timedOut && endCampaign == nil:
			var campaign context.Context
			campaign, endCampaign = context.WithCancel(ctx)
			campaigning.Go(func() { e.campaign(campaign, term) })
		case !timedOut && endCampaign != nil:
			endCampaign()
			endCampaign = nil
		}
	}
	if endCampaign != nil {
		endCampaign()
	}
}

// campaign starts an election once a majority would vote for this node.
// Asking first keeps a node that is cut off from raising the term.
func (e *Elector) campaign(ctx context.Context, term uint64) {
	for e.raft.CurrentTerm() == term {
		if e.knowsLeader() {
			e.log.Warn("the leader has fallen silent", "leader", e.raft.LeaderMember().ID, "for", e.backoff.limit())
			e.raft.Network.BecomeFollower(term) // While it has a leader, it would refuse every candidate.
		}
		if e.winsPreVote(ctx, term) && !e.knowsLeader() && e.raft.CurrentTerm() == term {
			e.raft.Network.CampaignNow()
			return
		}
		// This is long enough for WatchLeader to end the campaign, if a leader has just been heard.
		if !wait.Sleep(ctx, 2*e.backoff.tick()) {
			return
		}
	}
}

func (e *Elector) knowsLeader() bool {
	_, leader := e.raft.LeaderWithID()
	return leader != ""
}

// winsPreVote keeps asking the voters, until most of them say yes or time is up.
// On a node without a vote, it returns false at once.
func (e *Elector) winsPreVote(ctx context.Context, term uint64) bool {
	voters := e.raft.LoggedVoters()
	isSelf := func(s raft.Server) bool { return string(s.ID) == e.raft.Peers.Self() }
	if !slices.ContainsFunc(voters, isSelf) || e.raft.Newcomer.IsCatchingUp() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 2*e.backoff.limit())
	defer cancel()
	end := e.raft.LogEnd()
	request := &raft.RequestPreVoteRequest{
		RPCHeader:    e.raft.Header(),
		Term:         term + 1,
		LastLogIndex: end.Index,
		LastLogTerm:  end.Term,
	}
	granted := make(chan struct{}, len(voters))
	for _, voter := range voters {
		if !isSelf(voter) {
			go e.askForPreVote(ctx, voter, request, granted) // Nothing waits for it, since the voter may be frozen.
		}
	}
	for votes := 1; 2*votes <= len(voters); votes++ {
		select {
		case <-granted:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// askForPreVote waits for a random time before each try, so that two candidates seldom split the vote.
func (e *Elector) askForPreVote(
	ctx context.Context, voter raft.Server, request *raft.RequestPreVoteRequest, granted chan<- struct{},
) {
	for wait.Sleep(ctx, rand.N(e.backoff.limit()/4)) {
		var reply raft.RequestPreVoteResponse
		err := e.raft.Network.RequestPreVote(voter.ID, voter.Address, request, &reply)
		switch {
		case err != nil:
		case reply.Granted:
			granted <- struct{}{}
			return
		case reply.Term > request.Term && reply.Term > e.raft.CurrentTerm():
			e.raft.Network.BecomeFollower(reply.Term)
		}
	}
}
