package raftfsm

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"tiffin/raftfsm/internal/panics"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Copy is a state that stands still while applies go on. Exactly one of Read, Hash and Close must be called, once.
type Copy struct {
	Checkpoint uint64 // the number of the last checkpoint before it
	HashOnly   bool   // that checkpoint asked only for a hash
	Applied    uint64
	fsm        *FSM
	records    *store.Store
}

// copyState returns the state as it is. The caller holds mu for writing.
func (f *FSM) copyState() (*Copy, error) {
	records, err := f.state.Store().Fork()
	if err != nil {
		return nil, err
	}
	return &Copy{
		Checkpoint: f.state.Checkpoints(),
		HashOnly:   f.state.CheckpointIsHashOnly(),
		Applied:    f.state.Applied(),
		fsm:        f,
		records:    records,
	}, nil
}

// Close gives the copy up unread.
func (c *Copy) Close() error { return c.records.Close() }

// Read calls read, which may take its time. Damage that it meets halts the FSM.
func (c *Copy) Read(read func(*state.View)) error {
	return c.use(func() error { return readState(c.records, read) })
}

// Hash returns what View.Hash would, without the memory that loading a second state would take.
func (c *Copy) Hash() (hash [sha256.Size]byte, err error) {
	err = c.use(func() error {
		return panics.AsError(func() { hash = state.HashOf(c.records) })
	})
	return hash, err
}

// use runs work and then closes the copy. If work finds the file damaged, the FSM halts.
func (c *Copy) use(work func() error) error {
	err := work()
	if errors.Is(err, store.ErrDamaged) {
		c.fsm.halt(err)
	}
	return errors.Join(err, c.Close())
}

// withCheckedFile calls work with a copy of the store, once its whole file has been checked for damage.
func (f *FSM) withCheckedFile(work func(*store.Store) error) error {
	f.mu.Lock()
	copied, err := f.copyState()
	f.mu.Unlock()
	if err != nil {
		return err
	}
	return copied.use(func() error {
		if err := copied.records.Scrub(); err != nil {
			return err
		}
		return work(copied.records)
	})
}

// ReadFile calls read with the state in a file that no node has open. It changes nothing.
func ReadFile(path string, read func(*state.View)) error {
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return err
	}
	records, err := file.Fork()
	if err == nil {
		err = readState(records, read)
		err = errors.Join(err, records.Close())
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func readState(records *store.Store, read func(*state.View)) error {
	loaded, err := state.Load(records)
	if err != nil {
		return err
	}
	return panics.AsError(func() { read(loaded.View()) })
}
