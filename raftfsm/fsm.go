package raftfsm

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"tiffin/raftfsm/internal/panics"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Options configures an FSM.
type Options struct {
	// Path is the state file. If it is empty, the state lives in memory alone.
	Path string
	Log  *slog.Logger
	// OnChange is told what has changed, once it can be read. It must not block.
	OnChange func(state.Changes)
	// OnHalt is told, once, why the FSM can apply nothing more. It must not block.
	OnHalt func(error)
	// OnCheckpoint is given the state after each entry with a Checkpoint. It must not block.
	OnCheckpoint func(*Copy)
	// At is called at each Point, for a tester to crash there, or to fail or stall a flush.
	At func(Point) error
	// Diverges is asked at each entry, for a tester to have this replica alone write a stray record.
	Diverges func() bool
	// MakeRoom is told the size of a peer's state file before that is written to disk, and may refuse it.
	MakeRoom func(bytes int64) error
}

// Point is a moment at which a crash leaves the files out of step with each other.
type Point string

// The points.
const (
	BeforeFlush   Point = "before-flush"
	AfterFlush    Point = "after-flush"
	BeforeRestore Point = "before-restore" // a peer's state is about to be received
	BeforeSwap    Point = "before-swap"    // the peer's file is ready to replace this node's
)

// FSM applies the log. It implements raft.BatchingFSM.
type FSM struct {
	options Options

	receiving sync.Mutex // held while a peer's state is received
	flushing  sync.Mutex // taken before mu, by whoever writes, copies or replaces the file
	mu        sync.RWMutex
	state     *state.State

	haltOnce sync.Once
	halted   chan struct{}
}

var errHalted = errors.New("the state machine has halted")

// Open loads the state that was last flushed. Raft then replays the rest.
func Open(options Options) (*FSM, error) {
	loaded, err := state.Open(options.Path)
	if err != nil {
		return nil, err
	}
	f := &FSM{options: options, state: loaded, halted: make(chan struct{})}
	if options.Path != "" {
		_ = os.Remove(f.incomingPath()) // a crash may have cut a transfer short
	}
	return f, nil
}

// View calls read with the state, between two applies. read must be quick, and must not
// call the FSM. Records never change, so it may keep those that it is given.
func (f *FSM) View(read func(*state.View)) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			if fault, isDamage := cause.(store.Fault); isDamage {
				f.halt(fault)
			}
			panic(cause)
		}
	}()
	read(f.state.View())
}

// Flush makes everything applied so far durable, with its applied index, in one
// transaction. Applies and reads go on meanwhile.
func (f *FSM) Flush() error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	f.mu.Lock()
	if f.isHalted() {
		f.mu.Unlock()
		return errHalted
	}
	records := f.state.Store()
	hasChanges := records.Freeze()
	f.mu.Unlock()
	if !hasChanges {
		return nil
	}
	err := f.at(BeforeFlush)
	if err == nil {
		err = records.Flush()
	}
	if err != nil {
		err = fmt.Errorf("writing %s: %w", f.options.Path, err)
		f.halt(err)
		return err
	}
	f.mu.Lock()
	records.Thaw()
	f.mu.Unlock()
	return f.at(AfterFlush)
}

// ScrubSome checks a little more of the file while applies go on, and tells whether it has come to the end.
// Damage halts the FSM.
func (f *FSM) ScrubSome() (done bool) {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	if f.isHalted() {
		return true
	}
	done, err := f.state.Store().ScrubSome()
	if err != nil {
		f.halt(err)
		return true
	}
	return done
}

// Revive prepares a restored or recovered state to run as a new cell, and flushes it. Raft must not be running.
func (f *FSM) Revive(origin string, now logtime.Time, fromBackup bool) error {
	f.mu.Lock()
	err := panics.AsError(func() { f.state.Revive(origin, now, fromBackup) })
	f.mu.Unlock()
	if err != nil {
		return fmt.Errorf("reviving the state: %w", err)
	}
	return f.Flush()
}

// Close closes the file without flushing.
func (f *FSM) Close() error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.haltOnce.Do(func() { close(f.halted) })
	return f.state.Store().Close()
}

func (f *FSM) at(point Point) error {
	if f.options.At == nil {
		return nil
	}
	return f.options.At(point)
}

func (f *FSM) notify(changes state.Changes) {
	if f.options.OnChange != nil {
		f.options.OnChange(changes)
	}
}

// halt stops all applying and flushing, since skipping an entry would fork this replica.
func (f *FSM) halt(cause error) {
	f.haltOnce.Do(func() {
		close(f.halted)
		if f.options.OnHalt != nil {
			f.options.OnHalt(cause)
		}
	})
}

func (f *FSM) isHalted() bool {
	select {
	case <-f.halted:
		return true
	default:
		return false
	}
}
