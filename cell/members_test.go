package cell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/faults"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

// newMember has a file that lists the founders and itself. It has been neither started nor added.
func (c *testCell) newMember(settings ...setting) *member {
	m := &member{port: bindPort(c.t), config: c.members[0].config}
	self := configs.Member{ID: fmt.Sprint("n", len(c.members)+1), Raft: m.port.address(), URL: "http://" + m.port.address()}
	m.config.ID = self.ID
	m.config.DataDir = c.t.TempDir()
	m.config.Members = append(slices.Clone(m.config.Members), self)
	for _, apply := range settings {
		apply(&m.config)
	}
	c.members = append(c.members, m)
	c.t.Cleanup(func() { // before its directory goes
		if m.Node != nil {
			c.crash(m)
		}
	})
	return m
}

func (c *testCell) wantVoters(ids ...string) {
	c.t.Helper()
	if got := peer.VoterIDs(c.leader().raft.Peers.Refresh()); !slices.Equal(got, ids) {
		c.t.Fatalf("the voters are %v, want %v", got, ids)
	}
}

func wantFailure(t *testing.T, what string, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%s = %v, want %q in it", what, err, phrase)
	}
}

func TestANewMemberHasNoVoteUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	for name, needsSnapshot := range map[string]bool{"from the log": false, "from a snapshot": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCell(t, 1)
			if needsSnapshot {
				withEagerSnapshots(&c.members[0].config)
			}
			c.start(c.members...)
			c.addCouriers(3)
			if needsSnapshot {
				c.compactPast(1)
			}
			late := c.newMember(withFaults, func(config *configs.Node) { config.Raft.DiskTimeout = configs.Duration(testTimeout) })
			c.start(late)
			eventually(t, "it has heard the leader", func() bool { return !late.raft.Newcomer.IsAsking() })
			late.setFaults(t, faults.Settings{Disk: faults.DiskStuck, ClockSkewSeconds: 1})
			eventually(t, "it has read its faults", func() bool { return late.dir.Faults.ClockSkew() != 0 })
			c.onLeader(func(n *Node) error { return n.AddMember(t.Context(), late.config.Self()) })
			c.addCouriers(1) // which would wait for a second voter
			c.leader().leadership.Load().members.PromoteCaughtUp(t.Context())
			c.wantVoters("n1")

			late.setFaults(t, faults.Settings{})
			eventually(t, "it has a vote", func() bool { return len(peer.VoterIDs(c.members[0].Members())) == 2 })
			if !hasCourier(late.Node, c.couriers[len(c.couriers)-1]) || needsSnapshot != (late.Status().Restores > 0) {
				t.Errorf("it got its vote at %+v", late.Status())
			}
			c.makeLeader(late)
			c.addCouriers(1)
			c.checkReplicas()
		})
	}
}

func TestAddingAMemberAgainChangesNothing(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	leader := c.leader()
	late := c.newMember()
	c.start(late)
	asTyped := late.config.Self()
	asTyped.URL += "/"
	for _, named := range []configs.Member{asTyped, asTyped, {ID: "n2"}} {
		c.onLeader(func(n *Node) error { return n.AddMember(t.Context(), named) })
	}
	asTyped.Raft = bindPort(t).address()
	wantFailure(t, "adding it elsewhere", c.leader().AddMember(t.Context(), asTyped), "is a member already")
	if members := leader.Members(); len(members) != 2 || members[1].Member != late.config.Self() {
		t.Errorf("the members are %v", members)
	}
}

func TestOnlyAnEmptyNodeOfThisCellIsAdded(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	leader := c.leader()
	ofGoa := c.newMember(func(config *configs.Node) { config.City.ID = "goa" })
	ofItsOwn := c.newMember(func(config *configs.Node) { config.Members = config.Members[1:] })
	empty, down := c.newMember(), c.newMember()
	c.start(ofGoa, ofItsOwn, empty)
	eventually(t, "it has founded a cell", func() bool {
		return ofItsOwn.credentials.Origin() != "" && leader.credentials.Origin() != ""
	})
	misnamed := empty.config.Self()
	misnamed.ID = "n9"

	for _, m := range []*member{ofGoa, ofItsOwn, down} {
		wantFailure(t, "adding "+m.config.ID, leader.AddMember(t.Context(), m.config.Self()), "no node of this cell answers")
	}
	wantFailure(t, "adding it by another id", leader.AddMember(t.Context(), misnamed), "is n4, not n9")
	wantRefusal(t, "adding one without an address", leader.AddMember(t.Context(), configs.Member{ID: "n9"}), refusal.InvalidRequest)
	for _, cause := range []string{"it is of another city", "it is of another cell of pune"} {
		c.awaitLogged(cause)
	}
	if members := leader.raft.Peers.Refresh(); len(members) != 1 {
		t.Errorf("the members are %v", members)
	}
}

func TestARemovedNodeStopsAndIsNotAddedAgainWithItsData(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.addCouriers(1)
	c.checkReplicas()
	leader, removed := c.members[0], c.members[2]
	for range 2 {
		must(t, leader.RemoveMember(t.Context(), "n3"))
	}
	for range 2 { // a restart does not bring it back
		receive(t, "it to stop", removed.Failed())
		wantFailure(t, "Close", removed.Close(), "n3 has been removed")
		c.start(removed)
	}
	receive(t, "it to stop", removed.Failed())
	wantFailure(t, "Close", removed.Close(), "n3 has been removed")

	// Cut off from the leader, it cannot learn of its removal.
	removed.config.Members = slices.Clone(removed.config.Members)
	removed.config.Members[0].Raft = bindPort(t).address()
	c.start(removed)
	again := removed.config.Self()
	again.URL = "http://" + again.Raft
	wantFailure(t, "AddMember", leader.AddMember(t.Context(), again), "has data already")
	c.wantVoters("n1", "n2")
	c.addCouriers(1)
}

func TestARemovalThatWouldLoseTheMajorityIsRefused(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader := c.members[0]
	c.crash(c.members[2])
	for _, id := range []string{"n1", "n2"} {
		wantFailure(t, "removing "+id, leader.RemoveMember(t.Context(), id), "too few members")
	}
	wantFailure(t, "TransferLeader", leader.TransferLeader(t.Context(), "n3"), "is down")
	c.wantVoters("n1", "n2", "n3")
	must(t, leader.RemoveMember(t.Context(), "n3"))

	// A leader has its successor remove it.
	c.onLeader(func(n *Node) error { return n.RemoveMember(t.Context(), "n1") })
	receive(t, "the old leader to stop", leader.Failed())
	wantFailure(t, "Close", leader.Close(), "n1 has been removed")
	leader.Node = nil
	wantFailure(t, "removing the last", c.leader().RemoveMember(t.Context(), "n2"), "too few members")
	c.wantVoters("n2")
	c.addCouriers(1)
}

func TestAReadCountsOnlyVoters(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader := c.members[0]
	learners := []*member{c.newMember(), c.newMember()}
	// The leader would otherwise give them votes.
	leader.withoutMemberChanges(t, func() {
		for _, m := range learners {
			added := leader.raft.AddNonvoter(raft.ServerID(m.config.ID), peer.RaftAddress(m.config.Self()), 0, time.Minute)
			must(t, added.Error())
		}
		c.crash(c.members[2])
		c.catchUp(leader) // by two of five

		c.start(learners...)
		c.checkReplicas()
		c.crash(c.members[1])
		wantRefusal(t, "a read that three of five would confirm", leader.CatchUp(t.Context()), refusal.Unavailable)
	})
}
