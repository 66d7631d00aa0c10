package cell

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/cell/disk"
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
		return fmt.Errorf("%s: %w; %s", filepath.Join(s.dataDir, "snapshots", newestFirst[0].ID), err, disk.RefillAdvice)
	}
	return errors.Join(s.fsm.Restore(snapshot), snapshot.Close())
}

// alignLog mends a log that does not lead up to the newest snapshot, as after receiving one.
//
// Raft would keep the old entries, which may never have been committed, and could replicate
// them once this node leads. Its IsMonotonic would drop later ones too, and then panic for want of
// them. And it needs an entry at the snapshot's place, or it refuses every repeat of the next batch.
func (s *snapshotStore) alignLog(logs raft.LogStore) error {
	newestFirst, err := s.List()
	first, firstErr := logs.FirstIndex()
	if err = errors.Join(err, firstErr); err != nil || len(newestFirst) == 0 {
		return err
	}
	anchor, found := &raft.Log{Index: newestFirst[0].Index, Term: newestFirst[0].Term, Type: raft.LogNoop}, new(raft.Log)
	switch err := logs.GetLog(anchor.Index, found); {
	case err != nil && !errors.Is(err, raft.ErrLogNotFound):
		return err
	case err == nil && found.Term == anchor.Term, first > anchor.Index:
		return nil
	}
	last, err := logs.LastIndex()
	if err == nil && last != 0 {
		err = logs.DeleteRange(first, min(last, anchor.Index))
	}
	if err != nil {
		return err
	}
	// It is never replicated, as the entry before it is missing.
	return logs.StoreLog(anchor)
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

// checkSnapshotFiles reads Raft's files itself, since opening its store would write to the directory.
func checkSnapshotFiles(dataDir string, needed bool) error {
	metas, err := fs.Glob(os.DirFS(dataDir), "snapshots/*[0-9]/meta.json")
	if err == nil && needed && len(metas) == 0 {
		err = fmt.Errorf("%s has no snapshot, and its log needs one", dataDir)
	}
	for _, name := range metas {
		if damage := checkSnapshotFile(filepath.Join(dataDir, filepath.Dir(name))); damage != nil {
			err = fmt.Errorf("%s is damaged: %w", filepath.Join(dataDir, filepath.Dir(name)), damage)
		}
	}
	return err
}

func checkSnapshotFile(dir string) error {
	var meta struct{ CRC []byte }
	text, err := os.ReadFile(filepath.Join(dir, "meta.json"))
	if err = errors.Join(err, json.Unmarshal(text, &meta)); err != nil {
		return err
	}
	state, err := os.Open(filepath.Join(dir, "state.bin"))
	if err != nil {
		return err
	}
	defer state.Close()
	sum := crc64.New(crc64.MakeTable(crc64.ECMA))
	if _, err := io.Copy(sum, state); err != nil || bytes.Equal(sum.Sum(nil), meta.CRC) {
		return err
	}
	return errors.New("its checksum is wrong")
}
