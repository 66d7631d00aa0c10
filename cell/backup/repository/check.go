package repository

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// Check is what the last trial restore of a history found.
type Check struct {
	At      logtime.Time `json:"at"`
	State   uint64       `json:"state"` // the index of the newest full state at the time
	Failure string       `json:"failure,omitempty"`
	// SoundState is the newest full state that has ever been restored without a fault.
	SoundState uint64 `json:"soundState"`
}

func checkName(history string) string { return "checks/" + history + suffix }

// LastCheck is zero if the history has not been checked, or if the record of that is damaged.
func (r *Repository) LastCheck(ctx context.Context, history string) (check Check, err error) {
	err = r.getJSON(ctx, checkName(history), &check)
	if errors.Is(err, ErrDamaged) {
		return Check{}, nil
	}
	return check, err
}

// PutCheck records the result of a trial restore.
func (r *Repository) PutCheck(ctx context.Context, history string, check Check) error {
	return r.putJSON(ctx, checkName(history), check)
}

// Try restores the latest state of a history in a new directory, examines it, and removes the directory.
// It returns what is wrong with the backup. An error says only that it could not find out.
func (r *Repository) Try(ctx context.Context, history History, dir string) (fault string, err error) {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "state.db")
	rebuilt, err := r.rebuild(ctx, path, history, Target{}.limit(), func(string, int64, int64) {})
	if shortfall, ok := errors.AsType[*Shortfall](err); ok {
		return shortfall.Cause.Error(), nil
	}
	if err != nil {
		return "", err
	}
	if len(rebuilt.Faults) > 0 {
		return rebuilt.Faults[0], nil
	}
	return examine(ctx, path)
}

// examine returns when ctx ends, though the audit cannot be interrupted and goes on until the process exits.
func examine(ctx context.Context, path string) (fault string, err error) {
	var report audit.Report
	done := make(chan error, 1)
	go func() { done <- raftfsm.ReadFile(path, func(s *state.View) { report = audit.Examine(s) }) }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil || report.Violations == 0 {
			return "", err
		}
	}
	first := report.Listed[0]
	return fmt.Sprintf("the restored state breaks the invariant %s: %s", first.Invariant, first.Detail), nil
}
