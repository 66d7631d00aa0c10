package cell

import (
	"os"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/configs"
)

func (c *testCell) wipe(m *member) {
	c.t.Helper()
	c.crash(m)
	must(c.t, os.RemoveAll(m.config.DataDir))
	c.start(m)
}

func headerOf(m *member) raft.RPCHeader {
	return raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(m.config.ID), Addr: []byte(m.config.Self().Raft)}
}

func (m *member) votesFor(candidate *member) bool {
	request := &raft.RequestVoteRequest{RPCHeader: headerOf(candidate), Term: 99, LastLogIndex: 99, LastLogTerm: 98}
	var reply raft.RequestVoteResponse
	id, address := m.raftServer()
	err := candidate.raft.Network.NetworkTransport.RequestVote(id, address, request, &reply)
	return err == nil && reply.Granted
}

func (m *member) follows(leader *member, term uint64) bool {
	request := &raft.AppendEntriesRequest{RPCHeader: headerOf(leader), Term: term}
	var reply raft.AppendEntriesResponse
	id, address := m.raftServer()
	err := leader.raft.Network.NetworkTransport.AppendEntries(id, address, request, &reply)
	return err == nil && reply.Success
}

func TestAWipedNodeFollowsNoOldLeaderAndElectsNobodyUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	deposed, leader, wiped := c.members[0], c.members[1], c.members[2]
	oldTerm := deposed.Status().Term
	c.makeLeader(leader)
	c.stop(deposed)
	c.addCouriers(1) // only the leader and the node that is then wiped have it
	c.crash(leader)
	c.wipe(wiped)
	c.start(deposed)
	if wiped.follows(deposed, oldTerm) || wiped.votesFor(deposed) {
		t.Fatal("it took part with one member unheard")
	}

	c.start(leader)
	for range 2 {
		eventually(t, "it has heard both", func() bool { return !wiped.raft.Newcomer.IsAsking() })
		if wiped.follows(deposed, oldTerm) || wiped.votesFor(deposed) {
			t.Fatal("it followed an old term, or voted before catching up")
		}
		c.crash(wiped) // which must not make it forget
		c.start(wiped)
	}

	c.crash(c.members...)
	for _, m := range c.members {
		m.config.Raft.ElectionTimeout = configs.DefaultNode().Raft.ElectionTimeout
	}
	c.start(c.members...)
	c.checkReplicas()
	c.crash(leader)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestTwoEmptyNodesFoundNoSecondHistory(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.addCouriers(1)
	survivor, empty := c.members[0], c.members[1:]
	c.crash(survivor)
	c.wipe(empty[0])
	c.wipe(empty[1])
	if empty[0].votesFor(empty[1]) {
		t.Error("they voted with the survivor down")
	}
	c.start(survivor)
	eventually(t, "they have heard it", func() bool { return !empty[0].raft.Newcomer.IsAsking() })
	if empty[0].votesFor(empty[1]) {
		t.Error("they voted although the survivor has a history")
	}
}
