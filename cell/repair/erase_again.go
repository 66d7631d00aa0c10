package repair

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/cell/erasure"
	"tiffin/configs"
	"tiffin/raftfsm"
)

// ErrErasuresUnknown stops a restore that might bring back somebody's personal data.
var ErrErasuresUnknown = errors.New("nothing was restored, since it is not known who has been erased since the backup")

// recoveryPatience is how long a recovery waits for the store's notes.
const recoveryPatience = 15 * time.Second

// eraseAgain repeats, in a revived state, the erasures that the backup store has notes of.
//
// A recovery goes on without the notes. No erasure succeeds until every member has applied it, so a survivor needs them
// only if its files are an old copy.
func eraseAgain(ctx context.Context, config configs.Node, fsm *raftfsm.FSM, fromBackup bool, made *NewCell) (err error) {
	const advice = "erase again whoever has been erased since %s"
	if !config.Backup.IsSet() {
		if fromBackup {
			made.Warnings = append(made.Warnings, fmt.Sprintf("without a backup store nothing recalls erasures, so "+advice, made.StateOf))
		}
		return nil
	}
	if !fromBackup {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, recoveryPatience)
		defer cancel()
	}
	notes, err := erasure.ReadNotes(ctx, config, made.StateOf)
	// An empty store may simply be a new one.
	if err != nil && fromBackup && !errors.Is(err, erasure.ErrEmptyStore) {
		return fmt.Errorf("%w: %s: %w", ErrErasuresUnknown, config.Backup.Where(), err)
	}
	if err != nil {
		made.Warnings = append(made.Warnings, fmt.Sprintf("the backup store cannot recall erasures (%v), so "+advice, err, made.StateOf))
	}
	made.noteFaults(notes.Faults)
	made.ErasuresRepeated, err = fsm.EraseAgain(notes.Erasures)
	return err
}

// carryOverErasures tells a new log which erasures the old files have been cleared of. The node would otherwise
// delete the files that a recovery keeps, as soon as it started.
func carryOverErasures(old *disk.Log, dir string) error {
	logs, err := disk.OpenLog(disk.LogOptions{
		Path:        filepath.Join(dir, datadir.LogFile),
		BeforeWrite: func() error { return nil },
	})
	if err != nil {
		return err
	}
	return errors.Join(erasure.SetClearedThrough(logs, erasure.ClearedThrough(old)), logs.Close())
}
