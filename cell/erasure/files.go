package erasure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

const (
	// Dropping entries that a member still lacks costs it a copy of the whole state, so the node waits a little.
	patienceWithSilent = 2 * time.Second
	patienceWithSlow   = 30 * time.Second

	// restFactor leaves the disk to orders for most of the time that a wipe takes.
	restFactor  = 3
	longestRest = 250 * time.Millisecond
)

// clearedKey, in the log's stable store, has the number of the last erasure that the files have been cleared of.
var clearedKey = []byte("ErasuresCleared")

// ClearedThrough returns the number of the last erasure that the files beside a log have been cleared of.
func ClearedThrough(logs *disk.Log) uint64 {
	number, _ := logs.GetUint64(clearedKey) // The error only says that the key is missing.
	return number
}

// SetClearedThrough records that durably.
func SetClearedThrough(logs *disk.Log, number uint64) error {
	return logs.SetUint64(clearedKey, number)
}

// ClearFiles removes from the node's data_dir whatever each erasure has erased, until ctx ends.
func (f *Finisher) ClearFiles(ctx context.Context) {
	f.follow(ctx, &f.files,
		step{"it is waiting for the other members to catch up", f.awaitOthers},
		step{"it is waiting for its backup store to catch up", f.awaitStore},
		step{"it is dropping its old log", f.dropLog},
		step{"it is wiping the free pages of its log", f.wipeLog},
		step{"it is wiping the free pages of its state", f.wipeState},
		step{"it is waiting for a check of the backup to end", f.awaitCheck},
		step{"it is deleting old copies of its files", f.deleteKeptFiles},
		step{"it is recording that it has finished", f.recordCleared},
	)
}

func (f *Finisher) recordCleared(_ context.Context, last latest) error {
	if err := SetClearedThrough(f.options.Raft.Logs, last.number); err != nil {
		return err
	}
	f.options.Log.Info("the files hold nothing that has been erased", "erasure", last.number)
	return nil
}

// awaitOthers returns once the log can be dropped through an erasure, as cheaply for the other members as is likely.
func (f *Finisher) awaitOthers(ctx context.Context, last latest) error {
	entry := last.entry
	// The entry itself must go, since it may hold earlier requests too, and a log cannot be left empty.
	for !f.hasAppliedBeyond(entry) {
		f.options.AddEntry(ctx)
		if !wait.Sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	if first, _ := f.options.Raft.Logs.FirstIndex(); first > entry {
		return nil
	}
	began := time.Now()
	isWorthWaitingFor := func(member membership.Health) bool {
		if member.Failure != "" {
			return time.Since(began) < patienceWithSilent
		}
		return member.Report.Applied <= entry && time.Since(began) < patienceWithSlow
	}
	for slices.ContainsFunc(f.options.Healths(ctx), isWorthWaitingFor) {
		if !wait.Sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	return nil
}

// awaitStore never gives up, since dropping entries that the store lacks would leave a gap that no restore could cross.
func (f *Finisher) awaitStore(ctx context.Context, last latest) error {
	shipper := f.options.Shipper
	if shipper == nil {
		return nil
	}
	for {
		briefly, cancel := context.WithTimeout(ctx, retryPause)
		err := shipper.Await(briefly, last.entry)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if failure := shipper.Status().Failure; failure != "" {
			return fmt.Errorf("it keeps its log until its backup store works again: %s", failure)
		}
	}
}

// awaitCheck waits for a trial restore that may have begun before the erasure. Later ones use only states from after it.
func (f *Finisher) awaitCheck(ctx context.Context, _ latest) error {
	removeCopy := func() error { return remove(f.options.Dir.File(datadir.CheckDir)) } // A crash may have left one.
	if f.options.Shipper == nil {
		return removeCopy()
	}
	return f.options.Shipper.BetweenChecks(ctx, removeCopy)
}

func (f *Finisher) hasAppliedBeyond(entry uint64) (has bool) {
	f.options.Replica.View(func(s *state.View) { has = s.Applied() > entry })
	return has
}

func (f *Finisher) dropLog(_ context.Context, last latest) error {
	if err := f.options.Raft.CompactThrough(last.entry); err != nil {
		return fmt.Errorf("it cannot drop its old log yet: %w", err)
	}
	if f.options.Raft.HasStaleTail() {
		return errors.New("its log ends in entries of a deposed leader, which the city's next write replaces")
	}
	// A snapshot that the first release received holds a whole state.
	return f.options.Snapshots.RemoveOlder()
}

func (f *Finisher) wipeLog(ctx context.Context, _ latest) error {
	wipe, err := f.options.Raft.Logs.BeginWipe()
	if err != nil {
		return err
	}
	return inSteps(ctx, wipe.Step)
}

func (f *Finisher) wipeState(ctx context.Context, _ latest) error {
	local := f.options.Replica
	if err := local.BeginWipe(); err != nil {
		return err
	}
	return inSteps(ctx, func() (done bool, err error) {
		done, err = local.WipeSome()
		if errors.Is(err, store.ErrOlderFork) {
			// Beginning again would also wait for the forks that have been made since, perhaps for good.
			f.files.describe(err.Error(), false)
			wait.Sleep(ctx, pollInterval)
			return false, nil
		}
		return done, err
	})
}

// inSteps rests after each step, for longer if it was slow.
func inSteps(ctx context.Context, step func() (done bool, err error)) error {
	for {
		began := time.Now()
		done, err := step()
		if done || err != nil {
			return err
		}
		if !wait.Sleep(ctx, min(restFactor*time.Since(began), longestRest)) {
			return ctx.Err()
		}
	}
}

// deleteKeptFiles deletes them whole, since nothing can be found reliably in a file that is damaged.
func (f *Finisher) deleteKeptFiles(context.Context, latest) error {
	dir := f.options.Dir
	names, err := dir.KeptFiles()
	if err != nil {
		return err
	}
	for _, name := range names {
		f.options.Log.Warn("deleting an old copy, which may hold what has been erased", "file", dir.File(name))
		if err := remove(dir.File(name)); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a file or a directory durably.
func remove(path string) error { return errors.Join(os.RemoveAll(path), store.SyncDirOf(path)) }
