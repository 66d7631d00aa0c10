// Package repair checks and repairs a node's files while Raft is not running on them.
//
// [Startup] runs at each start. It refuses files that do not fit together, and replaces a state that is lost or behind.
// The rest is what an operator runs on a stopped node: [Restore] from a backup, [Recover] after the loss of
// a majority, [Compact], and [AuditDirectory].
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/refill"
	"tiffin/cell/replica"
	"tiffin/cell/snapshots"
	"tiffin/cell/wire"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/store"
)

// Startup is a node's files, opened and not yet given to Raft.
type Startup struct {
	Config    configs.Node
	Dir       datadir.Dir
	Logs      *disk.Log
	Snapshots *snapshots.Store
	Replica   *replica.Replica
	// Credentials is given the origin that the files name, before any peer is asked for its state.
	Credentials *wire.Credentials
	// ForkIndex is the entry at which the node's state was last outvoted, or 0.
	ForkIndex uint64
	Log       *slog.Logger
}

// Run refuses files that do not fit each other or the config, and repairs a state that can be repaired.
// It tells whether Raft has run on these files before.
func (s *Startup) Run(ctx context.Context) (isUsed bool, err error) {
	isUsed, err = s.hasRaftState()
	if err != nil {
		return false, err
	}
	if err := s.checkComplete(isUsed); err != nil {
		return false, err
	}
	if err := datadir.Claim(s.Logs, s.Config); err != nil {
		return false, err
	}
	// The log's origin comes first, since the state may have been lost.
	s.Credentials.SetOrigin(cmp.Or(datadir.Origin(s.Logs), s.Replica.Origin()))
	if err := s.Snapshots.AlignLog(s.Logs); err != nil {
		return false, err
	}
	if err := s.replaceForkedState(ctx); err != nil {
		return false, err
	}
	err = s.verifySnapshot()
	if errors.Is(err, raftfsm.ErrBehind) {
		err = s.rebuildState(ctx, err)
	}
	if err != nil {
		return false, err
	}
	if err := s.checkLogFollowsSnapshot(); err != nil {
		return false, err
	}
	// Syncing a file does not make its name durable.
	return isUsed, errors.Join(store.SyncDirOf(s.Logs.Path), store.SyncDirOf(s.Dir.Path))
}

// hasRaftState does not count a first start that a crash cut short, after Raft had saved the term but not the members.
func (s *Startup) hasRaftState() (bool, error) {
	term, _ := s.Logs.GetUint64(disk.TermKey)
	if last, err := s.Logs.LastIndex(); err == nil && term == 1 && last == 0 {
		_ = s.Logs.SetUint64(disk.TermKey, 0)
	}
	return raft.HasExistingState(s.Logs, s.Logs, s.Snapshots)
}

// checkComplete refuses a directory that has lost its log, or that a restore has left half made.
func (s *Startup) checkComplete(isUsed bool) error {
	// A new log would number its entries from 1 again, and the state machine would skip them all.
	if term, _ := s.Logs.GetUint64(disk.TermKey); term == 0 && (isUsed || s.Replica.Founded()) {
		return fmt.Errorf("%s is missing or empty, and the files beside it are not; %s", s.Logs.Path, disk.RefillAdvice)
	}
	if _, err := os.Stat(s.Dir.File(datadir.StagingDir)); err == nil && !isUsed {
		return fmt.Errorf("a restore or recovery of %s was cut short; empty it and restore again, "+
			"or move back what is in its before-… directory and recover again", s.Dir.Path)
	}
	return nil
}

func (s *Startup) verifySnapshot() error { return s.Snapshots.Verify(s.Replica) }

// checkLogFollowsSnapshot refuses a gap after the newest snapshot, at which Raft would panic.
func (s *Startup) checkLogFollowsSnapshot() error {
	newestFirst, err := s.Snapshots.List()
	if err != nil {
		return err
	}
	first := uint64(1)
	if len(newestFirst) > 0 {
		first = newestFirst[0].Index + 1
	}
	last, err := s.Logs.LastIndex()
	if err != nil {
		return err
	}
	for index := first; index <= last; index++ {
		err := s.Logs.GetLog(index, new(raft.Log))
		if errors.Is(err, raft.ErrLogNotFound) {
			return fmt.Errorf("%s lacks entry %d, and no snapshot stands for it: %s was deleted or replaced by an older copy",
				s.Logs.Path, index, s.Dir.File(datadir.SnapshotsDir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Startup) fetcher() *refill.Fetcher {
	return &refill.Fetcher{Replica: s.Replica, Credentials: s.Credentials, Log: s.Log}
}
