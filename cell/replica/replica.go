// Package replica is one node's copy of the city's state.
//
// Start with [Replica]. It opens the state machine on the node's state file, sets a damaged file aside,
// makes room for a peer's state, and wakes those who wait for the state to change.
package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/internal/wait"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Options configures a Replica. None of its functions may block.
type Options struct {
	Dir      datadir.Dir
	InMemory bool // keep no file
	Log      *slog.Logger
	// Fail is told why the replica cannot go on, and must end the node.
	Fail func(error)
	// OnChange, if set, is told what has changed, after waiters and watchers have been woken.
	OnChange func(state.Changes)
	// OnCheckpoint, if set, is given a copy of the state at each checkpoint, and must close it.
	OnCheckpoint func(*raftfsm.Copy)
}

// Replica is the state machine, with what a running node needs around it.
//
// Parts that read the state hold a *Replica and not an interface. Through an interface,
// each function that is passed to View would be allocated on the heap.
type Replica struct {
	*raftfsm.FSM
	// Applies and Flushes show the disk's watchdog what is waiting for the disk.
	Applies, Flushes disk.Activity

	options    Options
	changed    wait.Broadcast
	watchers   watchers
	restores   atomic.Uint64
	isCompared atomic.Bool
}

// Open loads the state file. If that is damaged, it is set aside, and the replica starts empty.
func Open(options Options) (*Replica, error) {
	r := &Replica{options: options}
	fsmOptions := raftfsm.Options{
		Log:          options.Log,
		OnChange:     r.onChange,
		OnHalt:       r.onHalt,
		OnCheckpoint: options.OnCheckpoint,
		At:           r.injectFaults,
		MakeRoom:     r.makeRoom,
	}
	if faults := options.Dir.Faults; faults != nil {
		fsmOptions.Diverges = faults.Diverges
	}
	if !options.InMemory {
		if err := os.MkdirAll(options.Dir.Path, 0o700); err != nil {
			return nil, fmt.Errorf("data_dir: %w", err)
		}
		fsmOptions.Path = options.Dir.File(datadir.StateFile)
	}

	var err error
	r.FSM, err = raftfsm.Open(fsmOptions)
	if errors.Is(err, store.ErrDamaged) {
		cause := options.Dir.SetDamagedStateAside(err)
		options.Log.Error("the state cannot be used", "cause", cause)
		r.FSM, err = raftfsm.Open(fsmOptions)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replica) injectFaults(point raftfsm.Point) error {
	faults := r.options.Dir.Faults
	faults.Reach(point)
	if point == raftfsm.BeforeFlush {
		return faults.BeforeWrite()
	}
	return nil
}

func (r *Replica) onChange(changes state.Changes) {
	if changes.Restored {
		r.restores.Add(1)
		r.isCompared.Store(false)
	}
	r.changed.Notify()
	r.watchers.notify(changes)
	if r.options.OnChange != nil {
		r.options.OnChange(changes)
	}
}

func (r *Replica) onHalt(cause error) {
	if errors.Is(cause, store.ErrDamaged) {
		cause = r.options.Dir.SetDamagedStateAside(cause)
	}
	r.options.Fail(cause)
}

// FlushWatched is a flush that the watchdog can see. A failure halts the state machine, which ends the node.
func (r *Replica) FlushWatched() {
	r.Flushes.Begin()
	defer r.Flushes.End()
	_ = r.Flush()
}

// Await returns once a condition holds for the state, or with an error once ctx ends.
func (r *Replica) Await(ctx context.Context, holds func(*state.View) bool) error {
	return r.changed.Until(ctx, func() (held bool) {
		r.View(func(s *state.View) { held = holds(s) })
		return held
	})
}

// AwaitIndex returns once the state has applied an entry, or with an error once ctx ends.
func (r *Replica) AwaitIndex(ctx context.Context, index uint64) error {
	return r.Await(ctx, func(s *state.View) bool { return s.Applied() >= index })
}

// City is zero until the city has been founded.
func (r *Replica) City() (city state.City) {
	r.View(func(s *state.View) { city = s.City() })
	return city
}

// Founded tells whether there is any state to serve.
func (r *Replica) Founded() bool { return r.City().ID != "" }

// Origin tells this cell from other cells of the same city. It is "" until the city has been founded.
func (r *Replica) Origin() (origin string) {
	r.View(func(s *state.View) { origin = s.Origin() })
	return origin
}

// CellVersion is the replicated version of the cell's behaviour, as far as this node has applied the log.
func (r *Replica) CellVersion() (version int) {
	r.View(func(s *state.View) { version = s.Version() })
	return version
}

// CheckVersionAllows refuses a command that the cell's version does not have yet.
func (r *Replica) CheckVersionAllows(cmd command.Command) (err error) {
	r.View(func(s *state.View) { err = command.CheckVersionAllows(s, cmd) })
	return err
}

// Restores counts the states that have been taken from a peer since Open.
func (r *Replica) Restores() uint64 { return r.restores.Load() }

// IsCompared tells whether the whole state has matched a majority's since it was opened or replaced.
func (r *Replica) IsCompared() bool { return r.isCompared.Load() }

// SetCompared records whether a comparison of whole states found a majority with this one.
func (r *Replica) SetCompared(matched bool) { r.isCompared.Store(matched) }
