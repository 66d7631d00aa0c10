package repair

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"tiffin/cell/backup/repository"
	"tiffin/cell/datadir"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
)

// RestoreFromStore is [Restore] from the continuous backup that the node's config names.
func RestoreFromStore(ctx context.Context, config configs.Node, target repository.Target, progress Progress) (*NewCell, error) {
	if err := clearIfUnused(config.DataDir); err != nil {
		return nil, err
	}
	return inStaging(config, func(staging string) (*NewCell, error) {
		made, err := stageFromStore(ctx, config, target, staging, progress)
		if err != nil {
			return nil, err
		}
		return made, moveNewCellIn(ctx, config, staging, made, progress)
	})
}

// Drill does all that [RestoreFromStore] does in a temporary directory, and then removes it.
// It changes neither the node's files nor the store, so the city may be running.
// It fails even for a fault that a restore would get round.
func Drill(ctx context.Context, config configs.Node, target repository.Target, progress Progress) (*NewCell, error) {
	dir, err := os.MkdirTemp("", "tiffin-drill-")
	if err != nil {
		return nil, err
	}
	made, err := stageFromStore(ctx, config, target, dir, progress)
	if err == nil && len(made.faults) > 0 {
		err = fmt.Errorf("the city could be restored as of %s, but the store has faults:\n  %s",
			made.StateOf, strings.Join(made.faults, "\n  "))
	}
	return made, errors.Join(err, os.RemoveAll(dir))
}

func stageFromStore(ctx context.Context, config configs.Node, target repository.Target, dir string, progress Progress) (*NewCell, error) {
	store, err := repository.Open(config)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	path := filepath.Join(dir, datadir.StateFile)
	rebuilt, err := store.Rebuild(ctx, path, target, repository.Progress(progress))
	if err != nil {
		return nil, fmt.Errorf("nothing was restored from %s: %w", config.Backup.Where(), err)
	}
	if err := checkCity(rebuilt.City, config); err != nil {
		return nil, fmt.Errorf("the backup cannot be used: %w", err)
	}
	const fromBackup = true
	made, err := makeCellOfOne(ctx, config, dir, fromBackup, progress)
	if err != nil {
		return nil, err
	}
	made.noteFaults(rebuilt.Faults)
	if made.StateOf < rebuilt.EndsAt && target.At != 0 {
		made.Warnings = append(made.Warnings, fmt.Sprintf("the store goes on until %s, and that part has been left out", rebuilt.EndsAt))
	}
	return made, nil
}

// moveNewCellIn first gives the store the new cell's state, so that the cell's first write can already be restored.
// If that fails, the node saves one when it starts.
func moveNewCellIn(ctx context.Context, config configs.Node, staging string, made *NewCell, progress Progress) error {
	if config.Backup.IsSet() {
		progress("Backing up", 0, -1)
		if err := saveFirstState(ctx, config, staging); err != nil {
			made.Warnings = append(made.Warnings, fmt.Sprintf("the new cell has no backup yet: %v", err))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return moveIn(staging, config.DataDir)
}

func saveFirstState(ctx context.Context, config configs.Node, dir string) error {
	store, err := repository.Open(config)
	if err != nil {
		return err
	}
	defer store.Close()
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(dir, datadir.StateFile), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	var origin string
	fsm.View(func(s *state.View) { origin = s.Origin() })
	_, err = store.SaveState(ctx, origin, fsm, dir)
	return errors.Join(err, fsm.Close())
}
