package cell

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiffin/cell/datadir"
	"tiffin/cell/repair"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// corrupt changes text inside a file, in place, so that a running node sees it too.
func corrupt(t *testing.T, path, from, to string) {
	t.Helper()
	intact, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Contains(intact, []byte(from)) {
		t.Fatalf("%s has no %q", path, from)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	// Only those bytes, since the node may have written others meanwhile.
	for at := range intact {
		if bytes.HasPrefix(intact[at:], []byte(from)) {
			_, err = file.WriteAt([]byte(to), int64(at))
			must(t, err)
		}
	}
}

// awaitFailure waits until a node stops by itself, and checks what it says.
func (c *testCell) awaitFailure(m *member, phrases ...string) {
	c.t.Helper()
	receive(c.t, m.config.ID+" to fail", m.Failed())
	m.port.forwardTo("")
	err := m.Close()
	m.Node = nil
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			c.t.Fatalf("it stopped with %v, which does not say %q", err, phrase)
		}
	}
}

func TestALostStateIsTakenFromAPeer(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(t *testing.T, path string){
		"deleted":   func(t *testing.T, path string) { must(t, os.Remove(path)) },
		"emptied":   func(t *testing.T, path string) { must(t, os.Truncate(path, 0)) },
		"cut short": func(t *testing.T, path string) { must(t, os.Truncate(path, 3*int64(os.Getpagesize()))) },
		"another file": func(t *testing.T, path string) {
			must(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 9000), 0o600))
		},
		"a letter changed": func(t *testing.T, path string) { corrupt(t, path, "Ravi", "Rani") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCell(t, 3, withEagerSnapshots)
			c.compactPast(1)
			c.checkReplicas()
			victim := c.members[0]
			c.stop(victim)
			lose(t, victim.file(datadir.StateFile))
			c.start(victim)
			if !strings.Contains(c.logged.String(), "took the state of a peer") {
				t.Error("it did not say that it had taken a state")
			}
			c.makeLeader(victim)
			c.addCouriers(1)
			c.checkReplicas()
		})
	}
}

func TestDamagedHistoryStopsTheNodeAndTheNextStartRepairsIt(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	only := c.members[0]
	c.openKitchen()
	c.addCouriers(1)
	c.submit(raftfsm.Request{Command: &command.PutMenu{RestaurantID: kitchenID, Items: menuOf("Idli")}})
	c.stop(only)
	// Nothing reads an old menu, so only the scrub can find this.
	corrupt(t, only.file(datadir.StateFile), "\xa4Dosa", "\xa4Rosa")
	c.start(only)
	c.awaitFailure(only, "is damaged", "menus", only.file("state.db.damaged"))

	c.start(only)
	c.checkReplicas()
	only.View(func(s *state.View) {
		if name := s.Menu(kitchenID, 1).Items[0].Name; name != "Dosa" {
			t.Errorf("the first menu has %q", name)
		}
	})
}

func TestADamagedLogIsNeverApplied(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	if _, _, err := repair.AuditDirectory(only.config.DataDir); err != nil {
		t.Fatal(err)
	}
	corrupt(t, only.file(datadir.LogFile), "Ravi", "Rani")
	c.wantStartRefused(only.config, only.file(datadir.LogFile), "fails its checksum", "empty this node's data_dir")
	if _, _, err := repair.AuditDirectory(only.config.DataDir); err == nil || !strings.Contains(err.Error(), "fails its checksum") {
		t.Errorf("the audit gave %v", err)
	}
}

func TestAFileThatIsDeletedUnderANodeStopsIt(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	only := c.members[0]
	must(t, os.Remove(only.file(datadir.LogFile)))
	c.awaitFailure(only, only.file(datadir.LogFile), "was deleted")
}

func TestALeaderRefillsAPeerPastADamagedEntry(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.submit(putCourier("pune.spoilt"))
	c.addCouriers(3)
	c.checkReplicas()
	leader := c.leader()
	// Deleting nothing empties Raft's cache of the log, as a compaction would.
	must(t, leader.raft.Cache.DeleteRange(1<<60, 1<<60))
	corrupt(t, leader.file(datadir.LogFile), "pune.spoilt", "pune.spoylt")
	wiped := c.others(leader)[0]
	c.wipe(wiped)
	c.checkReplicas()
	if !hasCourier(wiped.Node, "pune.spoilt") || leader.lifetime.failure() != nil {
		t.Errorf("the leader failed with %v", leader.lifetime.failure())
	}
	c.stop(leader)
	c.start(leader)
	c.checkReplicas()
}

func TestALogWithAPageGoneIsRefusedByName(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.addCouriers(100)
	only := c.members[0]
	c.stop(only)
	file, err := os.ReadFile(only.file(datadir.LogFile))
	must(t, err)
	for page := range slices.Chunk(file, os.Getpagesize()) {
		if bytes.Contains(page, []byte("pune.courier-7")) {
			clear(page)
		}
	}
	must(t, os.WriteFile(only.file(datadir.LogFile), file, 0o600))
	c.wantStartRefused(only.config, only.file(datadir.LogFile), "is damaged")
}

func TestADamagedSnapshotIsNamed(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withEagerSnapshots)
	only := c.members[0]
	c.compactPast(1)
	c.stop(only)
	_, _, err := repair.AuditDirectory(only.config.DataDir)
	must(t, err)
	markers, err := filepath.Glob(only.file("snapshots/*/state.bin"))
	must(t, err)
	corrupt(t, markers[0], "TIFFIN", "MUFFIN")
	if _, _, err := repair.AuditDirectory(only.config.DataDir); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("the audit gave %v", err)
	}
	c.wantStartRefused(only.config, filepath.Dir(markers[0]), "empty this node's data_dir")
}
