package raftfsm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// maxBacklog bounds the changes that wait in memory for a slow disk.
const maxBacklog = 250_000

// Apply applies one entry, as ApplyBatch does.
func (f *FSM) Apply(entry *raft.Log) any { return f.ApplyBatch([]*raft.Log{entry})[0] }

// ApplyBatch applies entries. It answers each with a []command.Result, or
// with nil if the state had it already or the FSM has halted.
func (f *FSM) ApplyBatch(entries []*raft.Log) []any {
	results := make([]any, len(entries))
	changes, backlog := f.applyAll(entries, results)
	f.notify(changes)
	if backlog > maxBacklog {
		_ = f.Flush() // a failure halts the FSM
	}
	return results
}

func (f *FSM) applyAll(entries []*raft.Log, results []any) (changes state.Changes, backlog int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, entry := range entries {
		// Raft replays from its last snapshot, and the file may be further on.
		if entry.Index <= f.state.Applied() || f.isHalted() {
			continue
		}
		checkpoints := f.state.Checkpoints()
		result, err := f.applyEntry(entry)
		if err != nil {
			f.halt(fmt.Errorf("log entry %d: %w", entry.Index, err))
			break
		}
		results[i] = result
		if f.state.Checkpoints() != checkpoints {
			f.reportCheckpoint()
		}
	}
	return f.state.TakeChanges(), f.state.Store().Backlog()
}

// applyEntry fails only if this replica cannot go on. The caller holds mu for writing.
func (f *FSM) applyEntry(entry *raft.Log) (results any, err error) {
	records := f.state.Store()
	records.OpenJournal()
	defer records.CloseJournal()
	if entry.Type == raft.LogCommand {
		results, err = f.applyRequests(entry.Data)
		if err != nil {
			return nil, err
		}
	}
	if f.options.Diverges != nil && f.options.Diverges() {
		f.state.WriteStrayRecord(entry.Index)
	}
	if err := f.state.FinishEntry(entry.Index); err != nil {
		return nil, err
	}
	return results, nil
}

// applyRequests answers each request of an entry. A panic that reaches it becomes its error.
func (f *FSM) applyRequests(entry []byte) (results []command.Result, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case store.Fault:
			err = cause
		default:
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	at, requests, err := unpack(entry)
	if err != nil {
		return nil, err
	}
	previous := f.state.Now()
	f.state.AdvanceTime(at)
	results = make([]command.Result, len(requests))
	for i := range requests {
		request := &requests[i]
		results[i] = command.Apply(f.state, request.command, &request.envelope, previous, f.options.Log)
		f.logApplied(request, results[i].Err)
		// Only the entry's first request follows a silence in the log, so an outage is made up for once.
		previous = f.state.Now()
	}
	return results, nil
}

func (f *FSM) logApplied(request *loggedRequest, err error) {
	log := f.options.Log
	if request.envelope.Trace == "" || !log.Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	var code refusal.Code
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		code = refused.Code
	}
	log.Debug("applied", "request", request.envelope.Trace, "command", command.NameOf(request.command), "refusal", code)
}

// reportCheckpoint hands a copy of the state to OnCheckpoint. The caller holds mu for writing.
func (f *FSM) reportCheckpoint() {
	if f.options.OnCheckpoint == nil {
		return
	}
	copied, err := f.copyState()
	if err != nil {
		f.halt(err)
		return
	}
	f.options.OnCheckpoint(copied)
}
