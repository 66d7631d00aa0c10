package state

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/internal/panics"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/store"
)

// metaKey is the key of the meta record. Interruptions and set-aside marks share its table, each under a prefix.
const metaKey = "meta"

// State is a View together with the right to change it. Only the FSM holds one.
// It does no locking: its owner keeps readers out while it writes.
type State struct {
	view
}

// View returns what readers are given.
func (s *State) View() *View { return &s.view }

// Open loads the state in a file, ready for applies. If the path is empty, the state lives in memory alone.
func Open(path string) (*State, error) {
	if path == "" {
		return Load(store.InMemory())
	}
	records, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	s, err := Load(records)
	if err == nil {
		err = panics.AsError(s.receipts.load)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), records.Close())
	}
	return s, nil
}

// Load builds a state without the index of receipts. Only applies need that, so Open adds it.
func Load(records *store.Store) (*State, error) {
	s := new(State)
	s.connect(records)
	var err error
	if damage := panics.AsError(func() { err = s.load() }); damage != nil {
		return nil, damage
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// load reads what is live, and never scans history.
func (s *State) load() error {
	if stored := store.Get[meta](s.store, store.Meta, metaKey); stored != nil {
		s.meta = *stored
	}
	if s.Version() < Version1 || s.Version() > LatestVersion {
		return fmt.Errorf("its format is %d, and this release reads up to %d; start the later release that wrote it",
			s.Version(), LatestVersion)
	}
	if s.Version() >= Version2 {
		s.digests.remember()
	}
	s.interruptions.load()
	s.ruleVersions.load()
	s.restaurants.load()
	s.couriers.load()
	s.carts.load()
	s.orders.load()
	s.customers.load()
	s.lists.load()
	s.consumers.load()
	s.feed.load()
	s.changes = Changes{} // a new leader's workers read the indexes for themselves
	return s.checkLoadedInVersion1()
}

// Store returns the store that holds the records, for its owner to flush, copy and close.
func (s *State) Store() *store.Store { return s.store }

// AdvanceTime moves the state's time on to a log entry's. Time never goes back.
func (s *State) AdvanceTime(to logtime.Time) { s.meta.Now = max(s.meta.Now, to) }

// FinishEntry records that a log entry has been applied. The store's journal must list the entry's writes.
func (s *State) FinishEntry(index uint64) error {
	s.meta.Applied = index
	s.noteEntryOfErasure()
	if s.Version() >= Version2 {
		if err := s.digests.addEntry(); err != nil {
			return err
		}
	}
	s.putMeta()
	return nil
}

func (s *State) putMeta() { s.store.Put(store.Meta, metaKey, new(s.meta)) }

// TakeChanges returns what has changed since it was last called.
func (s *State) TakeChanges() Changes {
	changes := s.changes
	s.changes = Changes{}
	return changes
}

// WriteStrayRecord makes this replica differ from the others, so that a tester can see whether that is noticed.
func (s *State) WriteStrayRecord(index uint64) {
	s.store.Put(store.Wallets, "diverged at "+numberKey(index), new(wallet))
}
