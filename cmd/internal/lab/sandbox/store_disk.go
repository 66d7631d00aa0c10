package sandbox

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "sandbox.db"
	// lockWait is enough for a process that has just been killed to let go.
	lockWait = 500 * time.Millisecond
)

// diskStore commits a lone update at once, and gathers those that arrive during a
// commit into the next one. bbolt's own Batch would make each wait for a timer.
type diskStore struct {
	db *bolt.DB
	// committing holds a token while some caller commits for all that are queued.
	committing chan struct{}

	mu     sync.Mutex
	queued []queuedUpdate
}

type queuedUpdate struct {
	change func(tx) error
	done   chan error
}

func openDiskStore(dir string) (*diskStore, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the sandbox's directory: %w", err)
	}
	path := filepath.Join(dir, fileName)
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is in use by another sandbox: stop that one, or use another directory", path)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if err := db.Update(createTables); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("prepare %s: %w", path, err)
	}
	return &diskStore{db: db, committing: make(chan struct{}, 1)}, nil
}

func createTables(t *bolt.Tx) error {
	for _, name := range tables {
		if _, err := t.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return nil
}

func (d *diskStore) update(change func(tx) error) error {
	done := make(chan error, 1)
	d.mu.Lock()
	d.queued = append(d.queued, queuedUpdate{change: change, done: done})
	d.mu.Unlock()

	select {
	case err := <-done:
		return err
	case d.committing <- struct{}{}:
		defer func() { <-d.committing }()
		d.commitQueued()
		return <-done
	}
}

// commitQueued fails all the updates if one fails. Only a damaged file or disk
// does that, and every caller will retry.
func (d *diskStore) commitQueued() {
	d.mu.Lock()
	batch := d.queued
	d.queued = nil
	d.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := d.db.Update(func(t *bolt.Tx) error {
		for _, update := range batch {
			if err := update.change(diskTx{t}); err != nil {
				return err
			}
		}
		return nil
	})
	for _, update := range batch {
		update.done <- err
	}
}

func (d *diskStore) view(read func(tx) error) error {
	return d.db.View(func(t *bolt.Tx) error { return read(diskTx{t}) })
}

func (d *diskStore) close() error { return d.db.Close() }

type diskTx struct{ tx *bolt.Tx }

func (d diskTx) get(t table, key string) []byte {
	return d.tx.Bucket([]byte(t)).Get([]byte(key))
}

func (d diskTx) put(t table, key string, value []byte) error {
	return d.tx.Bucket([]byte(t)).Put([]byte(key), value)
}

func (d diskTx) each(t table, visit func([]byte) error) error {
	return d.tx.Bucket([]byte(t)).ForEach(func(_, value []byte) error { return visit(value) })
}

func (d diskTx) before(t table, key string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		cursor := d.tx.Bucket([]byte(t)).Cursor()
		start := cursor.Last
		if found, _ := cursor.Seek([]byte(key)); key != "" && found != nil {
			start = cursor.Prev
		}
		found, value := start()
		for found != nil && yield(value) {
			found, value = cursor.Prev()
		}
	}
}

func (d diskTx) nextNumber() (uint64, error) {
	return d.tx.Bucket([]byte(intentsTable)).NextSequence()
}
