package consensus

import (
	"context"
	"errors"
	"time"

	"tiffin/cell/internal/wait"
)

// CompactThrough drops the log's entries up to and including an index. It takes a snapshot first if none covers them.
func (r *Raft) CompactThrough(index uint64) error {
	if r.SnapshotIndex() <= index {
		if err := r.Snapshot().Error(); err != nil {
			return err
		}
	}
	if r.SnapshotIndex() <= index {
		return errors.New("no snapshot covers it yet")
	}
	first, err := r.Logs.FirstIndex()
	if err != nil || first > index {
		return err
	}
	return r.Cache.DeleteRange(first, index)
}

// CompactOnceApplied waits until a later entry than index has been applied, and then compacts the log through index.
// It tries until it has succeeded or ctx ends. With an index of 0 it does nothing.
func (r *Raft) CompactOnceApplied(ctx context.Context, index uint64) {
	const interval = 250 * time.Millisecond
	for wait.Sleep(ctx, interval) {
		first, err := r.Logs.FirstIndex()
		if err != nil || index == 0 || first > index {
			return
		}
		if r.AppliedIndex() > index {
			_ = r.CompactThrough(index) // The next round tries again.
		}
	}
}
