package cell

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/configs"
	"tiffin/raftfsm"
)

// compactPast writes until the running nodes have dropped an index from their logs.
func (c *testCell) compactPast(index uint64) {
	c.t.Helper()
	for _, m := range c.running() {
		// Raft compacts after storing a snapshot, so only the next one proves that it has.
		past := index + m.config.Raft.TrailingEntries + 1
		for range 2 {
			eventually(c.t, m.config.ID+" takes a snapshot", func() bool {
				c.addCouriers(1)
				return m.Status().SnapshotIndex > past
			})
			past = m.Status().SnapshotIndex
		}
	}
}

// leaveBehind stops a follower, and moves the cell on until only a snapshot can help it.
func (c *testCell) leaveBehind() *member {
	c.t.Helper()
	c.addCouriers(1)
	c.checkReplicas()
	straggler := c.others(c.leader())[0]
	c.stop(straggler)
	// The leader keeps offering one batch, which it may have made a little later.
	c.addCouriers(3)
	c.compactPast(c.leader().consensus.LastIndex())
	return straggler
}

func (m *member) file(name string) string { return filepath.Join(m.config.DataDir, name) }

func (m *member) holdsReceivedSnapshot(t *testing.T) bool {
	t.Helper()
	newestFirst, err := m.consensus.snapshots.List()
	must(t, err)
	return len(newestFirst) > 0 && raftfsm.HoldsState(newestFirst[0].Size)
}

// takeNoSnapshots keeps a snapshot that the member receives from being replaced by its own.
func (m *member) takeNoSnapshots() { m.config.Raft.SnapshotInterval = configs.Duration(time.Hour) }

func TestARestartAfterCompactionKeepsEveryWrite(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withEagerSnapshots, withoutFlushes)
	only := c.members[0]
	c.compactPast(5)
	if only.holdsReceivedSnapshot(t) {
		t.Error("the node's own snapshot is a copy of its state")
	}
	c.crash(only)

	logs, err := raftboltdb.NewBoltStore(only.file("raft.db"))
	must(t, err)
	if first, err := logs.FirstIndex(); err != nil || first <= 5 {
		t.Errorf("the log starts at %d (%v), want it compacted past 5", first, err)
	}
	must(t, logs.Close())

	c.start(only)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestANodeLeftBehindIsSentTheStateAndCanThenLead(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withEagerSnapshots, withoutFlushes)
	straggler := c.leaveBehind()
	straggler.takeNoSnapshots()
	straggler.config.Raft.TrailingEntries = 1000
	node, err := Start(c.options(straggler.config))
	must(t, err)
	oldLog := node.consensus.LastIndex()
	straggler.Node = node
	restored, stop := straggler.watch(raftfsm.Topic{Party: theKitchen})
	defer stop()
	straggler.port.forwardTo(node.consensus.wire.listener.Addr().String())

	receive(t, "the signal that anything may have changed", restored)
	c.checkReplicas()
	if !straggler.holdsReceivedSnapshot(t) {
		t.Fatal("it caught up without a snapshot")
	}
	eventually(t, "its old log is gone", func() bool {
		first, err := straggler.consensus.log.FirstIndex()
		return err == nil && (first == 0 || first > oldLog)
	})

	c.addCouriers(2)
	// The first batch after the snapshot, as the leader sends it again if the reply is lost.
	newestFirst, err := straggler.consensus.snapshots.List()
	must(t, err)
	leader, self := c.leader(), straggler.config.Self()
	again := &raft.AppendEntriesRequest{
		RPCHeader: raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(leader.config.ID), Addr: []byte(leader.config.Self().Raft)},
		Term:      leader.Status().Term, PrevLogEntry: newestFirst[0].Index, PrevLogTerm: newestFirst[0].Term,
	}
	c.checkReplicas()
	var reply raft.AppendEntriesResponse
	if err := leader.consensus.network.NetworkTransport.AppendEntries(raft.ServerID(self.ID), raft.ServerAddress(self.Raft), again, &reply); err != nil || !reply.Success && reply.Term == again.Term {
		t.Errorf("it answered the repeat with %+v, %v", reply, err)
	}
	c.crash(straggler)
	c.start(straggler)
	c.checkReplicas()
	c.makeLeader(straggler)
	c.addCouriers(2)
	c.checkReplicas()
}

func TestANodeThatDiedBeforeInstallingASnapshotInstallsItAtStart(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withEagerSnapshots)
	straggler := c.leaveBehind()
	stateBefore, err := os.ReadFile(straggler.file("state.db"))
	must(t, err)
	straggler.takeNoSnapshots()
	c.start(straggler)
	c.checkReplicas()
	received := straggler.Status().SnapshotIndex
	c.crash(c.members...)
	must(t, os.WriteFile(straggler.file("state.db"), stateBefore, 0o600))

	c.start(straggler)
	if applied := straggler.Status().Applied; applied < received {
		t.Errorf("alone, it starts at entry %d, behind its snapshot at %d", applied, received)
	}
	c.start(c.others(straggler)...)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestStartClearsAwayAHalfReceivedSnapshot(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	unfinished := only.file("snapshots/2-9-1.tmp")
	must(t, os.Mkdir(unfinished, 0o700))
	must(t, os.WriteFile(filepath.Join(unfinished, "state.bin"), []byte("half"), 0o600))
	c.start(only)
	if _, err := os.Stat(unfinished); !os.IsNotExist(err) {
		t.Errorf("it is still there (%v)", err)
	}
	c.checkReplicas()
}
