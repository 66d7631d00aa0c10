// Package raftfsm is a city's replicated state machine: the commands of the Raft log,
// what each does, and the state that they leave.
//
// An apply is a pure function of the state and the command. It reads no clock, network,
// randomness or local config, and never depends on the order of a map.
package raftfsm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/hashicorp/raft"
	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/store"
)

//go:generate go tool msgp -io=false -tests=false -unexported -file . -o codec_gen.go
//msgp:replace logtime.Time with:int64
//msgp:replace order.ID with:uint64
//msgp:replace order.Action with:uint8
//msgp:replace order.Adjustment with:uint8
//msgp:ignore FSM Options Point Changes Result

// maxBacklog bounds the memory of changes that wait for a slow disk.
const maxBacklog = 250_000

// Options configures an FSM.
type Options struct {
	// Path is the state file. If it is empty, the state lives in memory alone.
	Path string
	Log  *slog.Logger
	// OnChange is told what has changed, once it can be read. It must not block.
	OnChange func(Changes)
	// OnHalt is told, once, why the FSM can apply nothing more. It must not block.
	OnHalt func(error)
	// OnCheckpoint is given the state after each entry with a Checkpoint. It must not block.
	OnCheckpoint func(*Copy)
	// At is called at each Point, for a tester to crash there, or to fail or stall a flush.
	At func(Point) error
}

// Point is a moment at which a crash leaves the files out of step with each other.
type Point string

// The points.
const (
	BeforeFlush   Point = "before-flush"
	AfterFlush    Point = "after-flush"
	BeforeRestore Point = "before-restore" // Raft has stored a snapshot that the state lacks
	BeforeSwap    Point = "before-swap"    // its file is ready to replace the state's
)

func (f *FSM) at(point Point) error {
	if f.options.At == nil {
		return nil
	}
	return f.options.At(point)
}

// Changes says who should look at the state again.
type Changes struct {
	Topics    []Topic
	Outbox    []PaymentID  // these have a frozen provider call
	Consumers []ConsumerID // these have been added, changed or removed by hand
	Dispatch  bool         // a child wants a courier, or a courier came free
	Restored  bool         // anything may have changed
}

// Result is the answer to one request. Err is a *refusal.Error.
type Result struct {
	Outcome Outcome
	Err     error
}

// FSM applies the log. It implements raft.BatchingFSM.
type FSM struct {
	options Options

	// flushing is taken before mu, by whoever writes, copies or replaces the file.
	flushing sync.Mutex
	mu       sync.RWMutex
	state    *State

	haltOnce sync.Once
	halted   chan struct{}
}

var errHalted = errors.New("the state machine has halted")

// Open loads the state that was last flushed. Raft then replays the rest.
func Open(options Options) (*FSM, error) {
	state, err := openState(options.Path)
	if err != nil {
		return nil, err
	}
	return &FSM{options: options, state: state, halted: make(chan struct{})}, nil
}

// View calls read with the state, between two applies. It must be quick, and must not
// call the FSM. Records never change, so read may keep those it is given.
func (f *FSM) View(read func(*State)) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			if fault, damaged := cause.(store.Fault); damaged {
				f.halt(fault)
			}
			panic(cause)
		}
	}()
	read(f.state)
}

// Apply applies one entry.
func (f *FSM) Apply(entry *raft.Log) any { return f.ApplyBatch([]*raft.Log{entry})[0] }

// ApplyBatch gives each entry a []Result, or nil if it was not applied now.
func (f *FSM) ApplyBatch(entries []*raft.Log) []any {
	results := make([]any, len(entries))
	changes, backlog := f.applyAll(entries, results)
	f.notify(changes)
	if backlog > maxBacklog {
		_ = f.Flush() // a failure halts the FSM
	}
	return results
}

func (f *FSM) applyAll(entries []*raft.Log, results []any) (changes Changes, backlog int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := f.state
	for i, entry := range entries {
		// Raft replays from its last snapshot, and the file may be further on.
		if entry.Index <= state.meta.Applied || f.isHalted() {
			continue
		}
		checkpoints := state.meta.Checkpoints
		if entry.Type == raft.LogCommand {
			applied, err := state.applyEntry(entry.Data, f.options.Log)
			if err != nil {
				f.halt(fmt.Errorf("log entry %d: %w", entry.Index, err))
				break
			}
			results[i] = applied
		}
		state.meta.Applied = entry.Index
		state.store.Put(store.Meta, metaKey, new(state.meta))
		if state.meta.Checkpoints != checkpoints && f.options.OnCheckpoint != nil {
			if now, err := f.copyState(); err != nil {
				f.halt(err)
			} else {
				f.options.OnCheckpoint(now)
			}
		}
	}
	changes, state.changes = state.changes, Changes{}
	return changes, state.store.Backlog()
}

func (f *FSM) notify(changes Changes) {
	if f.options.OnChange != nil {
		f.options.OnChange(changes)
	}
}

// halt stops all applying and flushing: skipping an entry would fork this replica.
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

// Flush makes everything applied so far durable, with its applied index, in one
// transaction. Applies and reads go on meanwhile.
func (f *FSM) Flush() error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	f.mu.Lock()
	records, halted := f.state.store, f.isHalted()
	frozen := !halted && records.Freeze()
	f.mu.Unlock()
	if halted {
		return errHalted
	} else if !frozen {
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

// Close closes the file without flushing.
func (f *FSM) Close() error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.haltOnce.Do(func() { close(f.halted) })
	return f.state.store.Close()
}

// Hash digests every record. Replicas at the same index have the same hash, although
// their files differ. It reads all of history.
func (s *State) Hash() [sha256.Size]byte {
	digest := sha256.New()
	for key, value := range s.store.Everything {
		digest.Write(msgp.AppendBytes(msgp.AppendString(nil, key), value.Bytes()))
	}
	return [sha256.Size]byte(digest.Sum(nil))
}
