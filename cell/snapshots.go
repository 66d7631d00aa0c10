package cell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
)

// snapshotStore holds snapshots of two kinds. One that this node took is a few bytes that
// vouch for its state file; one that it received holds a whole state file.
type snapshotStore struct {
	raft.SnapshotStore
	fsm     *raftfsm.FSM
	dataDir string
}

func openSnapshots(dataDir string, fsm *raftfsm.FSM, logger hclog.Logger) (*snapshotStore, error) {
	// Raft never frees what a crash left half received.
	if err := removeSnapshots(dataDir, "*.tmp"); err != nil {
		return nil, err
	}
	// One is enough: the log that an older one would need is gone.
	files, err := raft.NewFileSnapshotStoreWithLogger(dataDir, 1, logger)
	return &snapshotStore{SnapshotStore: files, fsm: fsm, dataDir: dataDir}, err
}

func removeSnapshots(dataDir, pattern string) error {
	names, err := fs.Glob(os.DirFS(dataDir), "snapshots/"+pattern)
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dataDir, name)))
	}
	return err
}

// forget has Raft replay its log from the first entry.
func (s *snapshotStore) forget() error { return removeSnapshots(s.dataDir, "*") }

// vouch makes sure that the state has all that the newest snapshot stands for, as Raft
// will assume. It has not if the node died between receiving a snapshot and installing it.
func (s *snapshotStore) vouch() error {
	newestFirst, err := s.List()
	if err != nil || len(newestFirst) == 0 {
		return err
	}
	_, snapshot, err := s.SnapshotStore.Open(newestFirst[0].ID)
	if err != nil {
		return fmt.Errorf("snapshot %s: %w", newestFirst[0].ID, err)
	}
	return errors.Join(s.fsm.Restore(snapshot), snapshot.Close())
}

// dropLogBehind empties a log that ends before the newest snapshot. Raft would keep its tail,
// which may never have been committed, and could replicate that once this node leads.
//
// Raft's own IsMonotonic would also drop entries after the snapshot, and then panic for want of them.
func (s *snapshotStore) dropLogBehind(logs raft.LogStore) error {
	newestFirst, err := s.List()
	first, firstErr := logs.FirstIndex()
	last, lastErr := logs.LastIndex()
	if err = errors.Join(err, firstErr, lastErr); err != nil || len(newestFirst) == 0 || last == 0 || last >= newestFirst[0].Index {
		return err
	}
	return logs.DeleteRange(first, last)
}

// Open gives Raft a snapshot that another node can install.
func (s *snapshotStore) Open(id string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	meta, stored, err := s.SnapshotStore.Open(id)
	if err != nil {
		return nil, nil, err
	}
	if raftfsm.HoldsState(meta.Size) {
		return meta, stored, nil
	}
	if err := stored.Close(); err != nil {
		return nil, nil, err
	}
	// The file is further on than meta says. The follower skips the entries that it then has.
	exported, size, err := s.fsm.Export()
	meta.Size = size
	return meta, exported, err
}
