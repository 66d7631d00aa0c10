package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Growing the memory map waits for every reader, so it starts far larger than the file.
// This costs address space only.
const initialMapBytes = 64 << 30

// Open opens or creates the state file at path.
func Open(path string) (*Store, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, InitialMmapSize: initialMapBytes, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another process", path)
	} else if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, table := range tables {
			if _, err := tx.CreateBucketIfNotExists([]byte(table.bucket)); err != nil {
				return err
			}
		}
		return nil
	})
	if err = errors.Join(err, syncDir(path)); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing %s: %w", path, err), db.Close())
	}
	return &Store{db: db, pending: new(layer)}, nil
}

// Replace moves the closed state file at from over the one at path, durably.
func Replace(path, from string) error {
	if err := os.Rename(from, path); err != nil {
		return err
	}
	return syncDir(path)
}

func syncDir(path string) error {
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
	return s.db.Update(func(tx *bolt.Tx) (err error) {
		// bbolt keeps each value until the commit, so the values share growing chunks.
		const chunkBytes, spareBytes = 256 << 10, 8 << 10
		var chunk []byte
		for table := range s.frozen {
			bucket := tx.Bucket([]byte(tables[table].bucket))
			bucket.FillPercent = tables[table].fill
			for key, record := range s.frozen[table].Scan {
				if record == nil {
					err = bucket.Delete([]byte(key))
				} else {
					if chunk = chunk[len(chunk):]; cap(chunk) < spareBytes {
						chunk = make([]byte, 0, chunkBytes)
					}
					if chunk, err = record.MarshalMsg(chunk); err == nil {
						err = bucket.Put([]byte(key), chunk)
					}
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Thaw forgets the frozen changes, once Flush has succeeded.
func (s *Store) Thaw() { s.frozen = nil }

// Export writes a consistent copy of the file. Pending changes are not in it.
func (s *Store) Export(to io.Writer) (size int64, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		size, err = tx.WriteTo(to)
		return err
	})
	return size, err
}

// Close drops whatever has not been flushed.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}
