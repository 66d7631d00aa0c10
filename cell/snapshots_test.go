package cell

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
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
	c.compactPast(c.leader().raft.LastIndex())
	return straggler
}

func (m *member) file(name string) string { return filepath.Join(m.config.DataDir, name) }

func (m *member) storesAWholeSnapshot(t *testing.T) bool {
	t.Helper()
	newestFirst, err := m.raft.Snapshots.List()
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
	if only.storesAWholeSnapshot(t) {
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
	oldLog := node.raft.LastIndex()
	straggler.Node = node
	restored, stop := straggler.watch(state.Topic{Party: theKitchen})
	defer stop()
	straggler.port.forwardTo(node.raft.Port.ListenAddr().String())

	receive(t, "the signal that anything may have changed", restored)
	c.checkReplicas()
	eventually(t, "it has the snapshot", func() bool { return straggler.Status().SnapshotIndex > oldLog })
	if straggler.storesAWholeSnapshot(t) {
		t.Fatal("it keeps a second copy of the state")
	}
	eventually(t, "its old log is gone", func() bool {
		first, err := straggler.raft.Logs.FirstIndex()
		return err == nil && (first == 0 || first > oldLog)
	})

	c.addCouriers(2)
	// The first batch after the snapshot, as the leader sends it again if the reply is lost.
	newestFirst, err := straggler.raft.Snapshots.List()
	must(t, err)
	leader := c.leader()
	again := &raft.AppendEntriesRequest{
		RPCHeader:    headerOf(leader),
		Term:         leader.Status().Term,
		PrevLogEntry: newestFirst[0].Index,
		PrevLogTerm:  newestFirst[0].Term,
	}
	c.checkReplicas()
	var reply raft.AppendEntriesResponse
	id, address := straggler.raftServer()
	err = leader.raft.Network.NetworkTransport.AppendEntries(id, address, again, &reply)
	if err != nil || (!reply.Success && reply.Term == again.Term) {
		t.Errorf("it answered the repeat with %+v, %v", reply, err)
	}
	c.crash(straggler)
	c.start(straggler)
	c.checkReplicas()
	c.makeLeader(straggler)
	c.addCouriers(2)
	c.checkReplicas()
}

// The first release stored a snapshot whole, and installed it afterwards.
func TestASnapshotThatWasStoredAndNotInstalledIsInstalledAtStart(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withEagerSnapshots)
	straggler := c.leaveBehind()
	leader := c.leader()
	newestFirst, err := leader.raft.Snapshots.List()
	must(t, err)
	meta := newestFirst[0]
	exported, _, err := leader.replica.ExportVersion1()
	must(t, err)
	defer exported.Close()
	files, err := raft.NewFileSnapshotStore(straggler.config.DataDir, 1, io.Discard)
	must(t, err)
	sink, err := files.Create(meta.Version, meta.Index, meta.Term, meta.Configuration, meta.ConfigurationIndex, leader.raft.Network)
	must(t, err)
	_, err = io.Copy(sink, exported)
	must(t, errors.Join(err, sink.Close()))
	c.crash(c.running()...)

	c.start(straggler)
	if applied := straggler.Status().Applied; applied < meta.Index {
		t.Errorf("alone, it starts at entry %d, behind its snapshot at %d", applied, meta.Index)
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

func TestAFollowerGivesTheStateIfTheLeaderCannot(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withEagerSnapshots)
	straggler := c.leaveBehind()
	leader := c.leader()
	leader.port.forwardTo("") // it still reaches the others, and keeps the connections that it has
	c.start(straggler)
	eventually(t, "it has every courier", func() bool { return hasCourier(straggler.Node, c.couriers[len(c.couriers)-1]) })
	took := `msg="took the state of a peer" node=` + straggler.config.ID + " peer=" + leader.config.ID
	if strings.Contains(c.logged.String(), took) {
		t.Error("the leader gave it after all")
	}
}
