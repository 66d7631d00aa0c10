package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/raftfsm/store/pages"
)

// Growing the memory map waits for every reader, so it starts far larger than the file.
// This costs address space only.
const initialMapBytes = 64 << 30

// Open opens or creates the state file at path.
func Open(path string) (*Store, error) {
	s, err := open(path, false)
	if err != nil {
		return nil, err
	}
	if err := SyncDirOf(path); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing %s: %w", path, err), s.Close())
	}
	return s, nil
}

// OpenReadOnly opens a state file that no node has open.
func OpenReadOnly(path string) (*Store, error) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return open(path, true)
}

func open(path string, readOnly bool) (*Store, error) {
	s := &Store{pending: new(layer), closing: new(atomic.Bool), forks: new(openForks)}
	err := guarded(func() error { return s.openFile(path, readOnly) })
	if err == nil {
		return s, nil
	}
	_ = s.Close() // the first failure is the one to report
	_, isSystemError := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s is in use by another process", path)
	case s.db == nil && !isSystemError && !errors.Is(err, ErrDamaged):
		err = damage("%v", err)
	}
	return nil, fmt.Errorf("opening %s: %w", path, err)
}

func (s *Store) openFile(path string, readOnly bool) error {
	// This checks the file's length, and the freelist before bbolt loads it.
	err := pages.Inspect(path, func(file pages.File) error {
		file.CheckFreePages()
		return nil
	})
	if err != nil {
		return err
	}
	s.db, err = bolt.Open(path, 0o600, &bolt.Options{
		Timeout:         time.Second,
		InitialMmapSize: initialMapBytes,
		FreelistType:    bolt.FreelistMapType,
		ReadOnly:        readOnly,
		OpenFile: func(name string, flags int, mode os.FileMode) (_ *os.File, err error) {
			s.file, err = os.OpenFile(name, flags, mode)
			return s.file, err
		},
	})
	if err != nil {
		return err
	}
	var isNew, isVerified bool
	err = s.db.View(func(tx *bolt.Tx) error {
		file := pages.ReadNewest(tx, nil)
		isNew = file.IsEmpty()
		isVerified = !isNew && checkFingerprints(file)
		s.commit.Store(file.Commit)
		return nil
	})
	switch {
	case err != nil || readOnly || isVerified:
		return err
	case isNew: // Only a new file gets tables: one that has lost a table must not pass for empty.
		return s.update((*update).createTables)
	default:
		return s.update(func(*update) error { return nil }) // which saves the fingerprints
	}
}

// Replace moves the closed state file at from over the one at path, durably.
func Replace(path, from string) error {
	if err := os.Rename(from, path); err != nil {
		return err
	}
	return SyncDirOf(path)
}

// SyncDirOf makes the name of a file or directory durable.
func SyncDirOf(path string) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Freeze sets the pending changes aside for Flush, and tells whether there were any.
func (s *Store) Freeze() bool {
	if s.Backlog() == 0 {
		return false
	}
	s.frozen, s.pending = s.pending, new(layer)
	return true
}

// Flush writes the frozen changes in one synced transaction. Reads give the same answers
// before, during and after it.
func (s *Store) Flush() error {
	return guarded(func() error { return s.update(s.writeFrozen) })
}

func (s *Store) writeFrozen(u *update) error {
	var p packer
	for table := range tableCount {
		if s.frozen[table].Len() == 0 {
			continue
		}
		changes, err := p.pack(openTable(u.before, table), &s.frozen[table])
		if err != nil {
			return err
		}
		err = u.write(table, changes, func(key []byte, added uint64) { s.scrubbed.noteWrite(table, key, added) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Thaw forgets the frozen changes, once Flush has succeeded.
func (s *Store) Thaw() { s.frozen = nil }

// Close drops whatever has not been flushed. It cuts short the reads of forks, and waits
// until they are closed.
func (s *Store) Close() error {
	switch {
	case s.db == nil:
		return nil
	case s.tx != nil:
		s.forks.Delete(s)
		return s.tx.Rollback()
	}
	s.closing.Store(true)
	return s.db.Close()
}

// Sizes maps each table's name to the bytes of its pages in use. It visits every page.
func (s *Store) Sizes() map[string]int {
	sizes := map[string]int{}
	s.view(func(file pages.File) {
		for table := range tableCount {
			bucket := openTable(file, table).bucket
			sizes[bucket.Name] = file.BytesOf(bucket)
		}
	})
	return sizes
}
