package cell

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/election"
	"tiffin/cell/faults"
	"tiffin/cell/peer"
	"tiffin/configs"
)

// awaitHeartbeats waits until a leader has sent a number of heartbeats, however long that takes on a busy machine.
func (c *testCell) awaitHeartbeats(leader *member, count uint64) {
	c.t.Helper()
	quorum := leader.leadership.Load().quorum
	until := quorum.Asked() + count
	eventually(c.t, "the leader has sent its heartbeats", func() bool { return quorum.Asked() >= until || !leader.Leads() })
}

// hasBackedOff tells whether a node tolerates a longer silence than it did at its start.
func (m *member) hasBackedOff() bool {
	return m.elector.SilenceLimit() > 2*time.Duration(m.config.Raft.ElectionTimeout)
}

func TestFollowersWithSlowDisksCauseNoElection(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults, func(config *configs.Node) {
		config.Raft.DiskTimeout = configs.Duration(time.Hour)
		config.Raft.ElectionTimeout = configs.Duration(500 * time.Millisecond)
	})
	c.awaitComparedStates()
	leader := c.leader()
	term := leader.Status().Term
	for _, follower := range c.others(leader) {
		follower.setFaults(t, faults.Settings{Disk: faults.DiskStuck})
	}
	eventually(t, "a write waits for their disks", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := leader.Submit(ctx, putCourier("pune.ravi"))
		return err != nil
	})
	c.awaitHeartbeats(leader, 6*election.TicksPerTimeout)
	for _, follower := range c.others(leader) {
		follower.setFaults(t, faults.Settings{})
	}
	c.addCouriers(1)
	if now := c.leader().Status().Term; now != term {
		t.Errorf("the term went from %d to %d", term, now)
	}
}

func TestALeaderThatNobodyAnswersStepsDown(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.checkReplicas()
	alone := c.leader()
	c.crash(c.others(alone)...)
	eventually(t, "it steps down", func() bool { return !alone.Leads() && alone.Leader().ID == "" })
	if !alone.hasBackedOff() {
		t.Error("it would be as quick to step down again")
	}
}

// The old leader's port stays open, so only its silence can bring on the election.
func TestASilentLeaderIsReplaced(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.checkReplicas()
	silent := c.leader()
	term := silent.Status().Term
	silent.raft.Newcomer.Abstain()
	silent.raft.Network.BecomeFollower(term)
	eventually(t, "another leads", func() bool { return c.leader().Status().Term > term })
	// Either of the two may have won, and a quick winner never sees its silence end.
	eventually(t, "one of them waits longer next time", func() bool {
		return slices.ContainsFunc(c.others(silent), (*member).hasBackedOff)
	})
	c.addCouriers(1)
	c.checkReplicas()
}

func TestACandidateWhoseElectionFailedCampaignsAgain(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.addCouriers(1)
	c.checkReplicas()
	candidate := c.members[0]
	c.crash(c.others(candidate)...)
	candidate.raft.Network.CampaignNow()
	eventually(t, "it is a candidate", func() bool { return candidate.raft.State() == raft.Candidate })

	voter := c.members[1]
	withoutElections(&voter.config)
	c.start(voter)
	c.addCouriers(1)
	c.checkReplicas()
}

// Raft keeps such a node a candidate until its own timer fires, although it follows the winner.
func TestTheLoserOfAnElectionCanTakeOverAtOnce(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.awaitComparedStates()
	first, loser, winner := c.members[0], c.members[1], c.members[2]
	c.stop(loser)
	c.addCouriers(1) // without which the loser's log cannot win
	c.crash(first, winner)
	c.start(loser)
	loser.raft.Network.CampaignNow()
	c.awaitLogged(`failed to make requestVote RPC" node=n2`)
	c.start(first, winner)
	winner.raft.Network.CampaignNow()
	c.checkReplicas()
	if state, role := loser.raft.State(), loser.Status().Role; role != "follower" {
		t.Errorf("Raft has it as %s, and it says %s", state, role)
	}
	c.makeLeader(loser)
}

// Raft's own transfer would leave the node refusing every write after these steps.
func TestHandoversThatFailLeaveTheNodeAbleToLead(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.checkReplicas()
	leader := c.leader()
	gone, other := c.others(leader)[0], c.others(leader)[1]
	c.crash(gone)
	c.addCouriers(1)
	c.makeLeader(leader)
	candidate, _ := peer.Find(leader.Members(), gone.config.ID)
	for range 3 {
		if l := leader.leadership.Load(); l != nil {
			_ = l.members.HandOverTo([]peer.Member{candidate})
		}
		c.addCouriers(1)
	}
	c.makeLeader(other)
	c.makeLeader(leader)
	c.addCouriers(1)
	c.checkReplicas()
}
