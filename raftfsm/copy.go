package raftfsm

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/store"
)

//msgp:ignore Copy

// Checkpoint has every replica set aside a Copy of its state, all at the same entry.
type Checkpoint struct{}

func (*Checkpoint) check() error { return nil }

func (*Checkpoint) apply(t *txn) error {
	t.later(func() { t.meta.Checkpoints++ })
	t.outcome.Checkpoint = t.meta.Checkpoints + 1
	return nil
}

// Checkpoints is how many there have been, which numbers them from 1.
func (s *State) Checkpoints() uint64 { return s.meta.Checkpoints }

// Copy is a state that stands still while applies go on. It must be read or closed, once.
type Copy struct {
	Checkpoint uint64 // the last one before it
	fsm        *FSM
	records    *store.Store
}

// copyState needs mu, for writing.
func (f *FSM) copyState() (*Copy, error) {
	records, err := f.state.store.Fork()
	return &Copy{Checkpoint: f.state.meta.Checkpoints, fsm: f, records: records}, err
}

// Close gives the copy up unread.
func (c *Copy) Close() error { return c.records.Close() }

// Read calls read, which may take its time. Damage that it meets halts the FSM.
func (c *Copy) Read(read func(*State)) error {
	return c.use(func() error { return readState(c.records, read) })
}

func (c *Copy) use(use func() error) error {
	err := use()
	if errors.Is(err, store.ErrDamaged) {
		c.fsm.halt(err)
	}
	return errors.Join(err, c.Close())
}

// ScrubSome reads a little more of the file while applies go on, and tells whether it has come to the end. Damage halts the FSM.
func (f *FSM) ScrubSome() (done bool) {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	if f.isHalted() {
		return true
	}
	done, err := f.state.store.ScrubSome()
	if err != nil {
		f.halt(err)
	}
	return done || err != nil
}

func (f *FSM) withSoundFile(use func(*store.Store) error) error {
	f.mu.Lock()
	now, err := f.copyState()
	f.mu.Unlock()
	if err != nil {
		return err
	}
	return now.use(func() error {
		if err := now.records.Scrub(); err != nil {
			return err
		}
		return use(now.records)
	})
}

// ReadFile calls read with the state in a file that no node has open. It changes nothing.
func ReadFile(path string, read func(*State)) error {
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return err
	}
	records, err := file.Fork()
	if err == nil {
		err = errors.Join(readState(records, read), records.Close())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func readState(records *store.Store, read func(*State)) error {
	state, err := loadState(records)
	if err != nil {
		return err
	}
	return caught(func() { read(state) })
}

// errorOf is a recovered panic, or nil for none.
func errorOf(cause any) error {
	if err, is := cause.(error); is || cause == nil {
		return err
	}
	return fmt.Errorf("%v", cause)
}
