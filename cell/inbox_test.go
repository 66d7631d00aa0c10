package cell

import (
	"bytes"
	"io"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm"
)

// These tests send real nodes requests that a peer could send, and that hashicorp/raft alone would get wrong.

func (m *member) append(t *testing.T, to *member, request raft.AppendEntriesRequest) (reply raft.AppendEntriesResponse) {
	t.Helper()
	request.RPCHeader = headerOf(m)
	id, address := to.raftServer()
	must(t, m.raft.Network.NetworkTransport.AppendEntries(id, address, &request, &reply))
	return reply
}

func (m *member) sendSnapshot(to *member, meta *raft.SnapshotMeta, snapshot io.Reader) (reply raft.InstallSnapshotResponse, err error) {
	request := &raft.InstallSnapshotRequest{
		RPCHeader:          headerOf(m),
		SnapshotVersion:    meta.Version,
		Term:               m.Status().Term,
		LastLogIndex:       meta.Index,
		LastLogTerm:        meta.Term,
		Configuration:      raft.EncodeConfiguration(meta.Configuration),
		ConfigurationIndex: meta.ConfigurationIndex,
		Size:               meta.Size,
	}
	id, address := to.raftServer()
	err = m.raft.Network.NetworkTransport.InstallSnapshot(id, address, request, &reply, snapshot)
	return reply, err
}

func (m *member) takeSnapshot(t *testing.T) (*raft.SnapshotMeta, []byte) {
	t.Helper()
	taken := m.raft.Snapshot()
	must(t, taken.Error())
	meta, stored, err := taken.Open()
	must(t, err)
	defer stored.Close()
	marker, err := io.ReadAll(stored)
	must(t, err)
	return meta, marker
}

func courierEntry(t *testing.T, id string) []byte {
	t.Helper()
	encoded, err := raftfsm.Encode(putCourier(id))
	must(t, err)
	return raftfsm.Pack(0, [][]byte{encoded})
}

func TestADeposedLeaderWritesNothingUnderItsSuccessorsTerm(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.awaitComparedStates() // after which the leader is idle
	deposed, successor := c.members[0], c.members[1]
	term := deposed.Status().Term + 1

	successor.append(t, deposed, raft.AppendEntriesRequest{Term: term})
	err := deposed.raft.Apply(courierEntry(t, "pune.forked"), 0).Error()
	end := deposed.raft.LogEnd()
	if end.Term == term || err != raft.ErrNotLeader { //nolint:errorlint // Raft never wraps it
		t.Errorf("its log ends in term %d, its successor's is %d, and the write gave %v", end.Term, term, err)
	}
}

func TestAFollowerCommitsOnlyWhatItsLeaderHasMatched(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.awaitComparedStates()
	c.checkReplicas()
	follower, sender := c.members[1], c.members[2]
	end := follower.raft.LogEnd()

	// One leader leaves an entry behind that is never committed. The next has committed another in its place.
	stray := &raft.Log{Index: end.Index + 1, Term: end.Term + 1, Type: raft.LogCommand, Data: courierEntry(t, "pune.stray")}
	sender.append(t, follower, raft.AppendEntriesRequest{
		Term:         end.Term + 1,
		PrevLogEntry: end.Index,
		PrevLogTerm:  end.Term,
		Entries:      []*raft.Log{stray},
	})
	reply := sender.append(t, follower, raft.AppendEntriesRequest{
		Term:              end.Term + 2,
		PrevLogEntry:      end.Index,
		PrevLogTerm:       end.Term,
		LeaderCommitIndex: end.Index + 5,
	})
	committed := follower.raft.CommitIndex()
	if !reply.Success || follower.raft.LastIndex() != stray.Index || committed != end.Index {
		t.Errorf("it answered %+v and committed up to %d; the stray entry is %d", reply, committed, stray.Index)
	}
}

func TestAFollowerWithALongStaleLogCatchesUpAfterASnapshot(t *testing.T) {
	t.Parallel()
	for name, beyondSnapshot := range map[string]uint64{"ending at the snapshot": 0, "ending after it": 5} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCell(t, 3, func(config *configs.Node) { config.Raft.TrailingEntries = 1 })
			c.awaitComparedStates()
			straggler := c.others(c.leader())[0]
			stale := straggler.raft.LogEnd()
			c.stop(straggler)
			c.makeLeader(c.otherRunning(c.leader())) // for a later term
			c.addCouriers(5)
			c.checkReplicas()
			var snapshot uint64
			for _, m := range c.running() {
				meta, _ := m.takeSnapshot(t)
				snapshot = meta.Index
			}
			c.makeLeader(c.otherRunning(c.leader())) // which has offered the straggler nothing yet

			logs, err := disk.OpenLog(disk.LogOptions{Path: straggler.file(datadir.LogFile), BeforeWrite: func() error { return nil }})
			must(t, err)
			last, err := logs.LastIndex()
			must(t, err)
			for index := last + 1; index <= snapshot+beyondSnapshot; index++ {
				stray := &raft.Log{Index: index, Term: stale.Term, Type: raft.LogCommand, Data: courierEntry(t, "pune.stray")}
				must(t, logs.StoreLog(stray))
			}
			must(t, logs.Close())
			c.start(straggler)
			c.addCouriers(1)
			c.checkReplicas()
			eventually(t, "its log is the leader's", func() bool { return straggler.raft.LogEnd() == c.leader().raft.LogEnd() })
		})
	}
}

func TestAnOldSnapshotBringsNoRemovedMemberBack(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader, follower, removed := c.members[0], c.members[1], c.members[2]
	c.addCouriers(1)
	meta, marker := leader.takeSnapshot(t)
	c.stop(removed)
	must(t, leader.RemoveMember(t.Context(), removed.config.ID))
	c.addCouriers(1)
	c.checkReplicas()

	reply, err := leader.sendSnapshot(follower, meta, bytes.NewReader(marker))
	if voters := follower.raft.LoggedVoters(); err != nil || !reply.Success || len(voters) != 2 {
		t.Errorf("it answered %+v, %v, and has the voters %v", reply, err, voters)
	}
}

func TestASnapshotThatStallsKeepsNoNodeFromVoting(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader, follower := c.members[0], c.members[1]
	meta, _ := leader.takeSnapshot(t)
	meta.Index, meta.Size = meta.Index+1000, 1<<30
	from, to := io.Pipe()
	defer to.Close()
	go func() { _, _ = leader.sendSnapshot(follower, meta, from) }()
	exported, _, err := leader.replica.ExportVersion1()
	must(t, err)
	defer exported.Close()
	// The start of a valid snapshot, padded so that it leaves the sender's buffer. The rest never comes.
	_, err = io.Copy(to, io.MultiReader(exported, bytes.NewReader(make([]byte, 1<<20))))
	must(t, err)

	c.makeLeader(follower)
}

func TestANodeVotesForAVoterWhosePromotionItHasMissed(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader, unaware, promoted := c.members[0], c.members[1], c.members[2]
	self := promoted.config.Self()
	c.awaitComparedStates()
	// The leader would otherwise give the vote back by itself.
	leader.withoutMemberChanges(t, func() {
		must(t, leader.raft.DemoteVoter(raft.ServerID(self.ID), 0, 0).Error())
		eventually(t, "it has heard of the demotion", func() bool { return len(unaware.raft.LoggedVoters()) == 2 })
		c.stop(unaware)
		must(t, leader.raft.AddVoter(raft.ServerID(self.ID), peer.RaftAddress(self), 0, 0).Error())
	})
	c.crash(leader, promoted)

	for _, m := range c.members[1:] {
		m.config.Raft.ElectionTimeout = configs.DefaultNode().Raft.ElectionTimeout
		c.start(m)
	}
	c.addCouriers(1)
	c.checkReplicas()
}
