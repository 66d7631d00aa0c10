package cell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/cell/disk"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/store"
)

// isUsed takes a first start that a crash cut short for none. Raft saves the term before the members.
func isUsed(logs *disk.Log, snapshots raft.SnapshotStore) (bool, error) {
	term, _ := logs.GetUint64(disk.TermKey)
	if last, err := logs.LastIndex(); err == nil && term == 1 && last == 0 {
		_ = logs.SetUint64(disk.TermKey, 0)
	}
	return raft.HasExistingState(logs, logs, snapshots)
}

// checkDirectory refuses files that do not fit each other or the config, and mends a state that can be mended.
func (n *Node) checkDirectory(logs *disk.Log, snapshots *snapshotStore, used bool) error {
	// A new log would number its entries from 1 again, and the state machine would skip them all.
	if term, _ := logs.GetUint64(disk.TermKey); term == 0 && (used || n.Founded()) {
		return fmt.Errorf("%s is missing or empty, and the files beside it are not; %s", logs.Path, disk.RefillAdvice)
	}
	if _, err := os.Stat(n.file(stagingDir)); err == nil && !used {
		return fmt.Errorf("a restore or recovery of %s was cut short; empty it and restore again, or move back what is in its before-… directory and recover again", n.config.DataDir)
	}
	if err := claimLog(logs, n.config); err != nil {
		return err
	}
	n.loadOrigin(logs)
	if err := snapshots.alignLog(logs); err != nil {
		return err
	}
	err := snapshots.vouch()
	if errors.Is(err, raftfsm.ErrBehind) {
		err = n.heal(err, logs, snapshots)
	}
	if err == nil {
		err = checkLogFollowsSnapshot(logs, snapshots, n.config)
	}
	if err != nil {
		return err
	}
	// Syncing a file does not make its name durable.
	return errors.Join(store.SyncDirOf(logs.Path), store.SyncDirOf(n.config.DataDir))
}

// checkLogFollowsSnapshot refuses a gap after the newest snapshot, at which Raft would panic.
func checkLogFollowsSnapshot(logs *disk.Log, snapshots raft.SnapshotStore, config configs.Node) error {
	newestFirst, err := snapshots.List()
	if err != nil {
		return err
	}
	next := uint64(1)
	if len(newestFirst) > 0 {
		next = newestFirst[0].Index + 1
	}
	last, err := logs.LastIndex()
	for ; err == nil && next <= last; next++ {
		if err = logs.GetLog(next, new(raft.Log)); errors.Is(err, raft.ErrLogNotFound) {
			return fmt.Errorf("%s lacks entry %d, and no snapshot stands for it: %s was deleted or replaced by an older copy",
				logs.Path, next, filepath.Join(config.DataDir, "snapshots"))
		}
	}
	return err
}

// claimLog marks the log with its city. The state names its city too, but only from its
// first flush, and an empty state would be rebuilt from whichever log lay beside it.
//
// It always writes, so that a full disk is an error here and not a panic in Raft.
func claimLog(logs raft.StableStore, config configs.Node) error {
	key := []byte("City")
	stored, err := logs.Get(key)
	if err == nil {
		err = checkCity(string(stored), config)
	}
	if err != nil && !errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return err
	}
	if err := claimForMember(logs, config); err != nil {
		return err
	}
	return logs.Set(key, []byte(describe(cityOf(config))))
}

// claimForMember keeps a node from taking another's votes for its own, or from waiting for ever as a member of nothing.
func claimForMember(logs raft.StableStore, config configs.Node) error {
	key := []byte("Member")
	stored, err := logs.Get(key)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return logs.Set(key, []byte(config.ID))
	} else if err == nil && string(stored) != config.ID {
		return fmt.Errorf("%s holds the files of the member %s, and this node is %s; an id cannot change, so add a new member with an empty data_dir", config.DataDir, stored, config.ID)
	}
	return err
}

func checkCity(stored string, config configs.Node) error {
	if want := describe(cityOf(config)); stored != want {
		return fmt.Errorf("%s holds the city %s, but %s describes %s; id, number and currency cannot change", config.DataDir, stored, config.City.File, want)
	}
	return nil
}

func cityOf(config configs.Node) raftfsm.City {
	return raftfsm.City{ID: config.City.ID, Number: config.City.Number, Currency: config.City.Currency}
}

// describe is stored beside the log, so its form must not change.
func describe(city raftfsm.City) string {
	return fmt.Sprintf("%s (number %d, %s)", city.ID, city.Number, city.Currency)
}

var originKey = []byte("Origin")

// loadOrigin takes the log's word before the state's, which may have been lost.
func (n *Node) loadOrigin(logs raft.StableStore) {
	stored, _ := logs.Get(originKey) // a missing key is an error
	n.View(func(s *raftfsm.State) { n.credentials.origin.Store(new(cmp.Or(string(stored), s.Origin()))) })
}

// learnOrigin has a node that started empty refuse every other cell, once it is part of one. A failure to write ends the node.
func (n *Node) learnOrigin() {
	if n.await(n.life, func(s *raftfsm.State) bool { return s.Origin() != "" }) == nil {
		var origin string
		n.View(func(s *raftfsm.State) { origin = s.Origin() })
		n.credentials.origin.Store(&origin)
		_ = n.consensus.log.Set(originKey, []byte(origin))
	}
}
