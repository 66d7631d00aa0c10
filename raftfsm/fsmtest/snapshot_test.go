package fsmtest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
)

func (n *node) export() []byte {
	var snapshot bytes.Buffer
	must(n.t, n.Export(&snapshot))
	return snapshot.Bytes()
}

func (n *node) exportVersion1() []byte {
	reader, size, err := n.ExportVersion1()
	must(n.t, err)
	defer reader.Close()
	snapshot, err := io.ReadAll(reader)
	must(n.t, err)
	if int64(len(snapshot)) != size || !raftfsm.HoldsState(size) {
		n.t.Fatalf("a snapshot of %d bytes claims %d", len(snapshot), size)
	}
	return snapshot
}

// marker is the snapshot that Raft keeps, which only says how far the node's own file has come.
func (n *node) marker() []byte {
	snapshots := raft.NewInmemSnapshotStore()
	sink, err := snapshots.Create(raft.SnapshotVersionMax, n.state().Applied(), 1, raft.Configuration{}, 0, nil)
	must(n.t, err)
	snapshot, err := n.Snapshot()
	must(n.t, err)
	defer snapshot.Release()
	must(n.t, snapshot.Persist(sink))
	_, reader, err := snapshots.Open(sink.ID())
	must(n.t, err)
	marker, err := io.ReadAll(reader)
	must(n.t, err)
	return marker
}

func (n *node) restore(snapshot []byte) error {
	return n.Restore(io.NopCloser(bytes.NewReader(snapshot)))
}

func TestADamagedSnapshotLeavesTheOldState(t *testing.T) {
	t.Run("streamed", func(t *testing.T) { damageSnapshots(t, (*node).export) })
	t.Run("of version 1", func(t *testing.T) { damageSnapshots(t, (*node).exportVersion1) })
}

func damageSnapshots(t *testing.T, export func(*node) []byte) {
	leader := newScript(t, onDisk(t))
	follower := newCity(t, onDisk(t))
	leader.run("place A cafe/chai")
	sound := export(leader.node)
	before := follower.hash()
	must(t, follower.Flush())

	headerSize := len(leader.marker())
	damaged := map[string][]byte{
		"nothing":       nil,
		"half a header": sound[:10],
		"no file":       sound[:headerSize],
		"a short file":  sound[:len(sound)-1],
	}
	flip := func(at int) {
		snapshot := slices.Clone(sound)
		snapshot[at] ^= 0x10
		damaged[fmt.Sprint("a flipped bit in byte ", at)] = snapshot
	}
	for at := range headerSize + 1 {
		flip(at)
	}
	flip(len(sound) - 1)
	for name, snapshot := range damaged {
		if err := follower.restore(snapshot); err == nil || follower.hash() != before || len(follower.halts) > 0 {
			t.Fatalf("%s: got %v, and the halts %v", name, err, follower.halts)
		}
	}

	if files, _ := os.ReadDir(filepath.Dir(follower.path)); len(files) != 1 {
		t.Errorf("left behind: %v", files)
	}
	follower.restart()
	if follower.hash() != before {
		t.Error("the file changed")
	}
	must(t, follower.restore(sound))
	follower.restart()
	follower.mustMatch(leader.node)
}

func TestAnOlderSnapshotRollsNothingBack(t *testing.T) {
	s := newScript(t, onDisk(t))
	older := s.export()
	s.run("place A cafe/chai")
	before := s.hash()
	must(t, s.restore(older))
	s.restart()
	if s.hash() != before {
		t.Error("the order was lost")
	}
}

func TestAMarkerIsAcceptedOnlyByAFileThatHasComeAsFar(t *testing.T) {
	c := newCity(t, onDisk(t))
	marker := c.marker()
	before := c.hash()
	if raftfsm.HoldsState(int64(len(marker))) {
		t.Errorf("a marker has %d bytes", len(marker))
	}
	c.restart()
	if c.hash() != before {
		t.Error("the marker was written before the state was durable")
	}
	must(t, c.restore(marker))
	if err := newNode(t, onDisk(t)).restore(marker); !strings.Contains(fmt.Sprint(err), "deleted or replaced") {
		t.Errorf("an empty node gave %v", err)
	}
}
