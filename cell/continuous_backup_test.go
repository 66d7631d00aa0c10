package cell

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"tiffin/cell/backup/repository"
	"tiffin/cell/repair"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

// withStore gives every node one key, and the directory that dir returns for it.
func withStore(t *testing.T, dir func() string) setting {
	t.Helper()
	key, err := age.GenerateHybridIdentity()
	must(t, err)
	return func(config *configs.Node) {
		config.Backup.Directory = dir()
		config.Backup.URL = "file://" + config.Backup.Directory
		config.Backup.Identities = []age.Identity{key}
		config.Backup.Recipient = key.Recipient()
	}
}

func withSharedStore(t *testing.T) setting {
	t.Helper()
	dir := t.TempDir()
	return withStore(t, func() string { return dir })
}

// awaitBackup returns once a node's store has all that the cell has acknowledged.
func (c *testCell) awaitBackup(m *member) {
	c.t.Helper()
	c.catchUp(m)
	var applied uint64
	m.View(func(s *state.View) { applied = s.Applied() })
	ctx, cancel := context.WithTimeout(c.t.Context(), testTimeout)
	defer cancel()
	must(c.t, m.AwaitBackup(ctx, applied))
}

// loseAllDisks kills every node, and gives each an empty data_dir.
func (c *testCell) loseAllDisks() {
	c.crash(c.running()...)
	for _, m := range c.members {
		m.config.DataDir = c.t.TempDir()
	}
}

// restoreLatest restores a node from its store, starts it, and fails unless it has every acknowledged courier.
func (c *testCell) restoreLatest(m *member) {
	c.t.Helper()
	made, err := repair.RestoreFromStore(c.t.Context(), m.config, repository.Target{}, silently)
	must(c.t, err)
	if len(made.Warnings) > 0 {
		c.t.Errorf("the restore warns: %q", made.Warnings)
	}
	c.start(m)
	c.catchUp(m)
	for _, id := range c.couriers {
		if !hasCourier(m.Node, id) {
			c.t.Fatalf("the restored city has lost %s", id)
		}
	}
}

func TestTheBackupHasEveryWriteAcrossLeadersAndRestores(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withSharedStore(t))
	for range 2 {
		c.addCouriers(5)
		dead := c.leader()
		c.crash(dead)
		c.addCouriers(5)
		c.start(dead)
	}
	c.awaitBackup(c.leader())
	c.loseAllDisks()
	first := c.members[0]
	c.restoreLatest(first)

	c.addCouriers(5)
	c.awaitBackup(first)
	c.loseAllDisks()
	c.restoreLatest(c.members[1])
}

func TestAFollowerShipsWhatADeadLeaderDidNot(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withSharedStore(t))
	leader := c.leader()
	c.awaitBackup(leader)
	c.addCouriers(3)
	survivor := c.otherRunning(leader)
	c.catchUp(survivor)
	var applied uint64
	survivor.View(func(s *state.View) { applied = s.Applied() })
	c.crash(c.others(survivor)...)

	eventually(t, "the survivor has shipped the log", func() bool { return survivor.Backup().Shipped >= applied })
	c.loseAllDisks()
	c.restoreLatest(leader)
}

func TestADirectoryOnEachHostGetsTheWholeBackup(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withStore(t, t.TempDir))
	c.addCouriers(5)
	follower := c.otherRunning(c.leader())
	c.awaitBackup(follower)
	eventually(t, "the follower has checked its own store", func() bool { return !follower.Backup().CheckedAt.IsZero() })
	if status := follower.Backup(); !status.OnOwnDisk || status.CheckFailure != "" {
		t.Errorf("its store is %+v", status)
	}
	c.loseAllDisks()
	c.restoreLatest(follower)
}

func TestAStoreThatWasDownIsMendedThoughTheLogHasMovedOn(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "store")
	c := startCell(t, 1, withEagerSnapshots, withStore(t, func() string { return dir }))
	only := c.members[0]
	c.awaitBackup(only)
	eventually(t, "the store has been checked", func() bool { return !only.Backup().CheckedAt.IsZero() })
	shipped := only.Backup().Shipped

	// With a file in its place, nothing can be written under the store's name.
	eventually(t, "the store is out of reach", func() bool {
		return os.RemoveAll(dir) == nil && os.WriteFile(dir, nil, 0o600) == nil
	})
	c.addCouriers(1)
	eventually(t, "the node reports the failure", func() bool { return only.Backup().Failure != "" })
	eventually(t, "the log has lost what was not shipped", func() bool {
		c.addCouriers(1)
		first, err := only.raft.Logs.FirstIndex()
		return err == nil && first > shipped+5
	})

	must(t, os.Remove(dir))
	c.awaitBackup(only)
	eventually(t, "the failure has cleared", func() bool { return only.Backup().Failure == "" })
	c.loseAllDisks()
	c.restoreLatest(only)
}

func TestACellWhoseDisksWereRolledBackStartsAHistoryOfItsOwn(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withSharedStore(t))
	only := c.members[0]
	c.addCouriers(1)
	c.awaitBackup(only)
	c.stop(only)
	earlier := t.TempDir()
	must(t, os.CopyFS(earlier, os.DirFS(only.config.DataDir)))
	c.start(only)
	for _, id := range []string{"pune.lost-1", "pune.lost-2", "pune.lost-3"} {
		c.submit(putCourier(id))
	}
	c.awaitBackup(only)
	c.stop(only)

	only.config.DataDir = earlier
	c.start(only)
	c.addCouriers(8)
	c.awaitLogged("the backup has writes that this cell has lost")
	c.awaitBackup(only)
	c.loseAllDisks()
	c.restoreLatest(only)
	if hasCourier(only.Node, "pune.lost-1") {
		t.Error("the two histories were mixed")
	}
}

func TestWipedNodesWaitForARestoreInsteadOfFoundingTheCityAgain(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withSharedStore(t))
	c.addCouriers(2)
	c.awaitBackup(c.leader())
	c.loseAllDisks()
	// This one is a new host that knows of no store, so it must be held back by the others.
	c.members[2].config.Backup = configs.Backup{}
	c.start(c.members...)
	eventually(t, "every node has refused", func() bool {
		return strings.Count(c.logged.String(), "will not found a new city") == len(c.members)
	})
	for _, m := range c.members {
		if m.raft.LastIndex() != 0 {
			t.Errorf("%s has begun a log", m.config.ID)
		}
		if objection := m.Status().FoundingObjection; !strings.Contains(objection, "tiffin restore --latest") {
			t.Errorf("the status of %s gives the reason %q", m.config.ID, objection)
		}
	}

	first := c.members[0]
	_, err := repair.RestoreFromStore(t.Context(), first.config, repository.Target{}, silently)
	wantFailure(t, "a restore under a running node", err, "stop the node first")
	c.stop(first)
	c.restoreLatest(first)
}

func TestEachSignOfAnEarlierCellStopsAFounding(t *testing.T) {
	t.Parallel()
	unreadable := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(unreadable, nil, 0o600))
	cases := map[string]struct{ first, second setting }{
		"has a backup of it": {first: withSharedStore(t)},
		"-founded records":   {first: func(config *configs.Node) { config.File = filepath.Join(t.TempDir(), "node.toml") }},
		"new_city_until":     {second: func(config *configs.Node) { config.NewCityUntil = time.Unix(1, 0) }},
		"cannot tell":        {second: withStore(t, func() string { return unreadable })},
	}
	for sign, each := range cases {
		c := newCell(t, 1)
		only := c.members[0]
		if each.first != nil {
			each.first(&only.config)
			c.start(only)
			c.addCouriers(1)
			c.awaitBackup(only)
			c.loseAllDisks()
		} else {
			each.second(&only.config)
		}
		options := c.options(only.config)
		_, err := Start(options)
		wantFailure(t, "Start", err, sign)

		options.FoundAgain = true
		only.Node, err = Start(options)
		must(t, err)
		c.catchUp(only)
	}
}
