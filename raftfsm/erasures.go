package raftfsm

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/internal/panics"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// BeginWipe flushes the state, and starts to wipe from its file whatever has been deleted or replaced so far.
// If a peer's file takes its place meanwhile, that one is wiped as it arrives.
func (f *FSM) BeginWipe() error {
	// Holding this keeps out a peer's file that is older, and that would lie beside this node's until it was complete.
	if !f.receiving.TryLock() {
		return errors.New("it is being given a peer's state")
	}
	defer f.receiving.Unlock()
	if err := f.Flush(); err != nil {
		return err
	}
	// Each flush ends by taking mu, so no read of an earlier commit outlasts it.
	return f.withFile((*store.Store).BeginWipe)
}

// WipeSome wipes a little more while applies go on, and tells whether it has come to the end.
func (f *FSM) WipeSome() (done bool, err error) {
	err = f.withFile(func(records *store.Store) (err error) {
		done, err = records.WipeSome()
		return err
	})
	return done, err
}

// withFile keeps flushes out while work runs. A failure of the file halts the FSM, as it does in a flush.
func (f *FSM) withFile(work func(*store.Store) error) error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	if f.isHalted() {
		return errHalted
	}
	err := work(f.state.Store())
	if err != nil && !errors.Is(err, store.ErrOlderFork) {
		err = fmt.Errorf("wiping %s: %w", f.options.Path, err)
		f.halt(err)
	}
	return err
}

// wipeIfErased wipes a file that no node runs on yet, unless nobody has ever been erased from its city.
func wipeIfErased(s *state.State) error {
	if s.LastErasure() == 0 {
		return nil
	}
	return s.Store().Wipe()
}

// EraseAgain repeats those of some erasures that a revived state has not seen, and returns how many that was.
// It leaves nothing in the file that any erasure has removed. Raft must not be running.
func (f *FSM) EraseAgain(erasures []state.Erasure) (repeated int, err error) {
	f.mu.Lock()
	err = panics.AsError(func() { repeated = command.EraseAgain(f.state, erasures) })
	f.mu.Unlock()
	if err != nil {
		return 0, fmt.Errorf("repeating the erasures: %w", err)
	}
	if err := f.Flush(); err != nil {
		return 0, err
	}
	return repeated, wipeIfErased(f.state)
}
