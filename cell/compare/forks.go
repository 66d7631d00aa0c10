package compare

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/peer"
	"tiffin/raftfsm/store"
)

// These keys in the log's stable store keep the findings across restarts.
var (
	forkIndexKey = []byte("ForkIndex") // the entry at which this node's state was last outvoted
	forkTimeKey  = []byte("ForkTime")  // when that was, in Unix seconds
	// Each of these holds the entry of an open dispute, or 0.
	digestsDifferKey = []byte("DigestsDiffer")
	statesDifferKey  = []byte("StatesDiffer")
)

// Forks remembers what the comparisons have found, and stops a node whose state has been outvoted.
type Forks struct {
	Dir        datadir.Dir
	Log        *slog.Logger
	Now        func() time.Time
	FlushState func() error
	// Fail must end the node.
	Fail func(error)

	stable        raft.StableStore
	isOutvoted    atomic.Bool
	digestsDiffer dispute
	statesDiffer  dispute
	lastAt        time.Time
	lastIndex     uint64
}

// dispute is a difference from a peer, with no majority on either side. Only a majority ends it. If it lapsed with
// the peer's silence or a restart, a third node could copy this node's state. The two would then be a majority,
// although nobody knows which state is right.
type dispute struct {
	key   []byte
	since atomic.Uint64 // the entry at which they differ, or 0
}

func (d *dispute) isOpen() bool { return d.since.Load() != 0 }

// Load reads what earlier runs have found. New findings are saved in the same store,
// so every comparison must end before that is closed.
func (f *Forks) Load(stable raft.StableStore) {
	read := func(key []byte) uint64 {
		value, _ := stable.GetUint64(key) // The error only says that the key is missing.
		return value
	}
	f.stable = stable
	f.lastIndex = read(forkIndexKey)
	if at := read(forkTimeKey); at != 0 {
		f.lastAt = time.Unix(int64(at), 0).UTC()
	}
	f.digestsDiffer.key = digestsDifferKey
	f.digestsDiffer.since.Store(read(digestsDifferKey))
	f.statesDiffer.key = statesDifferKey
	f.statesDiffer.since.Store(read(statesDifferKey))
}

// Current says whether this node's state is known to differ from a peer's.
func (f *Forks) Current() peer.Fork {
	switch {
	case f.isOutvoted.Load():
		return peer.Outvoted
	case f.digestsDiffer.isOpen() || f.statesDiffer.isOpen():
		return peer.NoMajority
	default:
		return peer.NoFork
	}
}

// HasFork tells whether Current is anything but peer.NoFork.
func (f *Forks) HasFork() bool { return f.Current() != peer.NoFork }

// LastAt is when this node's state was last outvoted before this start, or zero.
func (f *Forks) LastAt() time.Time { return f.lastAt }

// LastIndex is the entry at which that happened, or 0. The log up to there may hold the cause.
func (f *Forks) LastIndex() uint64 { return f.lastIndex }

// record acts on a verdict about the state at an entry. It need not handle a failure to write, which ends the node.
func (f *Forks) record(outcome verdict, index uint64, about *dispute) {
	since := about.since.Load()
	switch {
	case outcome == outvoted:
		f.giveUpState(index)
	case f.isOutvoted.Load():
	case outcome == disputed:
		opened := about.since.CompareAndSwap(0, index)
		if opened {
			f.Log.Error("the replicas differ, and no majority says which is right; no money moves until one does", "entry", index)
			_ = f.stable.SetUint64(about.key, index)
		}
	case outcome == agreed && since != 0 && index >= since:
		closed := about.since.CompareAndSwap(since, 0)
		if closed {
			f.Log.Warn("a majority has this node's state, so money moves again", "entry", index)
			_ = f.stable.SetUint64(about.key, 0)
		}
	}
}

// giveUpState stops the node, and makes its next start take the majority's state.
func (f *Forks) giveUpState(index uint64) {
	alreadyKnown := f.isOutvoted.Swap(true)
	if alreadyKnown {
		return
	}
	f.Fail(fmt.Errorf("this node's state differs from the majority's at entry %d, and is kept as %s; %w",
		index, f.Dir.File(datadir.ForkedFile), datadir.ErrRestart))
	// After an error here, the next start finds the fork again.
	if err := f.setStateAside(index); err != nil && !os.IsNotExist(err) {
		f.Log.Error("could not set the state aside", "error", err)
	}
}

func (f *Forks) setStateAside(index uint64) error {
	if err := f.stable.SetUint64(forkIndexKey, index); err != nil {
		return err
	}
	if err := f.stable.SetUint64(forkTimeKey, uint64(f.Now().Unix())); err != nil {
		return err
	}
	// Without a flush, the file that is kept might end before the fork.
	if err := f.FlushState(); err != nil {
		return err
	}
	if err := store.Replace(f.Dir.File(datadir.ForkedFile), f.Dir.File(datadir.StateFile)); err != nil {
		return err
	}
	// Any open disputes were about the state that has just gone.
	return errors.Join(f.stable.SetUint64(digestsDifferKey, 0), f.stable.SetUint64(statesDifferKey, 0))
}
