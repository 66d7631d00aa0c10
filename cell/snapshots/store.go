// Package snapshots keeps Raft's snapshots on disk.
//
// The state file already is a snapshot, so what Raft stores is only a marker of a few bytes, which says how far
// that file has come. Start with [Store], which keeps the marker, the state and the log consistent with each other.
package snapshots

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
)

// Store is a raft.SnapshotStore that holds the newest snapshot, and never goes back to an older one.
type Store struct {
	raft.SnapshotStore
	dataDir string

	storing sync.Mutex
	newest  uint64 // the index of the last snapshot that this process has stored
}

// Open opens or creates the store in a data_dir.
func Open(dataDir string, logger hclog.Logger) (*Store, error) {
	// Raft never removes what a crash left half received.
	if err := remove(dataDir, "*.tmp"); err != nil {
		return nil, err
	}
	// One is enough, since the log that an older snapshot would need is gone.
	const retained = 1
	files, err := raft.NewFileSnapshotStoreWithLogger(dataDir, retained, logger)
	return &Store{SnapshotStore: files, dataDir: dataDir}, err
}

func remove(dataDir, pattern string) error {
	names, err := fs.Glob(os.DirFS(dataDir), datadir.SnapshotsDir+"/"+pattern)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dataDir, name)))
	}
	return err
}

// RemoveAll deletes every snapshot, so that Raft replays its log from the first entry.
func (s *Store) RemoveAll() error { return remove(s.dataDir, "*") }

// State is the state machine that the snapshots stand for.
type State interface {
	// Restore returns raftfsm.ErrBehind if it is given a marker that the state has not reached.
	Restore(snapshot io.ReadCloser) error
}

// Verify makes sure that the state has all that the newest snapshot stands for, as Raft will assume.
// A snapshot that the first release received holds a whole state file, which this installs if need be.
func (s *Store) Verify(state State) error {
	newestFirst, err := s.List()
	if err != nil || len(newestFirst) == 0 {
		return err
	}
	id := newestFirst[0].ID
	_, snapshot, err := s.Open(id)
	if err != nil {
		return fmt.Errorf("%s: %w; %s", filepath.Join(s.dataDir, datadir.SnapshotsDir, id), err, disk.RefillAdvice)
	}
	return errors.Join(state.Restore(snapshot), snapshot.Close())
}

// AlignLog repairs a log that does not lead up to the newest snapshot, as after receiving one.
//
// Raft would keep the old entries, which may never have been committed, and could replicate them once this node
// leads. Its IsMonotonic option would drop later entries too, and then panic because they are missing.
// A placeholder at the snapshot's index keeps the log from being empty, or from starting with a gap.
func (s *Store) AlignLog(logs raft.LogStore) error {
	newestFirst, listErr := s.List()
	first, firstErr := logs.FirstIndex()
	if err := errors.Join(listErr, firstErr); err != nil || len(newestFirst) == 0 {
		return err
	}
	snapshot := newestFirst[0]

	var found raft.Log
	err := logs.GetLog(snapshot.Index, &found)
	if err != nil && !errors.Is(err, raft.ErrLogNotFound) {
		return err
	}
	hasSnapshotsEntry := err == nil && found.Term == snapshot.Term
	if hasSnapshotsEntry || first > snapshot.Index {
		return nil
	}

	last, err := logs.LastIndex()
	if err == nil && last != 0 {
		err = logs.DeleteRange(first, min(last, snapshot.Index))
	}
	if err != nil {
		return err
	}
	// The placeholder is never replicated, as the entry before it is missing.
	return logs.StoreLog(&raft.Log{Index: snapshot.Index, Term: snapshot.Term, Type: raft.LogNoop})
}

// Create returns a sink that refuses to store a snapshot older than the newest. Raft would go back to one
// that it had begun to take before it was sent a later one, and would then understate its log.
func (s *Store) Create(
	version raft.SnapshotVersion, index, term uint64, members raft.Configuration, membersIndex uint64, network raft.Transport,
) (raft.SnapshotSink, error) {
	sink, err := s.SnapshotStore.Create(version, index, term, members, membersIndex, network)
	if err != nil {
		return nil, err
	}
	return &forwardOnlySink{SnapshotSink: sink, store: s, index: index}, nil
}

type forwardOnlySink struct {
	raft.SnapshotSink
	store *Store
	index uint64
}

func (s *forwardOnlySink) Close() error {
	s.store.storing.Lock()
	defer s.store.storing.Unlock()
	if newest := s.store.newest; newest > s.index {
		overtaken := fmt.Errorf("a snapshot at entry %d has been overtaken by one at %d", s.index, newest)
		return errors.Join(overtaken, s.Cancel())
	}
	if err := s.SnapshotSink.Close(); err != nil {
		return err
	}
	s.store.newest = s.index
	return nil
}
