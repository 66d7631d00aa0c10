package cell

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/configs"
	"tiffin/raftfsm"
)

// checkLog refuses a log that does not fit the rest of its directory, or the config.
func checkLog(logs *raftboltdb.BoltStore, logPath string, snapshots *snapshotStore, config configs.Node) error {
	if err := checkLogCoversState(logs, logPath, snapshots.fsm); err != nil {
		return err
	}
	if err := checkLogFollowsSnapshot(logs, logPath, snapshots, config); err != nil {
		return err
	}
	return claimLog(logs, config)
}

// checkLogFollowsSnapshot refuses a gap after the newest snapshot, at which Raft would panic.
func checkLogFollowsSnapshot(logs raft.LogStore, logPath string, snapshots raft.SnapshotStore, config configs.Node) error {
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
				logPath, next, filepath.Join(config.DataDir, "snapshots"))
		}
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", logPath, err)
	}
	return nil
}

// claimLog marks the log with its city. The state names its city too, but only from its
// first flush, and an empty state would be rebuilt from whichever log lay beside it.
func claimLog(logs raft.StableStore, config configs.Node) error {
	key := []byte("City")
	stored, err := logs.Get(key)
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return logs.Set(key, []byte(describe(cityOf(config))))
	} else if err != nil {
		return err
	}
	return checkCity(string(stored), config)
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

// checkLogCoversState refuses a state without its log: a new log would number its
// entries from 1 again, and the state machine would skip them all.
func checkLogCoversState(logs *raftboltdb.BoltStore, logPath string, fsm *raftfsm.FSM) error {
	var applied uint64
	fsm.View(func(s *raftfsm.State) { applied = s.Applied() })
	if term, _ := logs.GetUint64([]byte("CurrentTerm")); term == 0 && applied > 0 {
		return fmt.Errorf("%s is missing or empty, but the state beside it has %d entries applied", logPath, applied)
	}
	return nil
}

// checkMembers refuses a config that names other members than the cell has, since editing it changes nothing.
func checkMembers(node *raft.Raft, config configs.Node) error {
	stored := node.GetConfiguration().Configuration().Servers
	book := newAddressBook(config.Members)
	same := len(stored) == len(config.Members)
	ids := make([]raft.ServerID, len(stored))
	for i, server := range stored {
		ids[i], same = server.ID, same && book[server.ID] != ""
	}
	if !same {
		return fmt.Errorf("members: the cell in %s has the members %v, and the config must list exactly those", config.DataDir, ids)
	}
	return nil
}
