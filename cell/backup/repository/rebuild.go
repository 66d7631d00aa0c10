package repository

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// Progress is told of a step, and of how much of it is done.
type Progress func(step string, done, total int64)

// Target is the moment that a restore is to reach. Its zero value is the latest.
type Target struct {
	At      logtime.Time
	History string // needed only if two cells have run at the same time
}

func (t Target) limit() logtime.Time {
	if t.At == 0 {
		return math.MaxInt64
	}
	return t.At
}

// Rebuilt says what a state file was made from.
type Rebuilt struct {
	City    state.City
	From    FullState
	Entries int          // that were applied to it
	EndsAt  logtime.Time // the last moment that the store has, which may be later than the target
	// Faults are what was wrong in the store, but did not keep the target from being reached.
	Faults []string
}

// ErrEmpty says that a store has nothing of the city.
var ErrEmpty = errors.New("it has no backup of this city")

// Shortfall is the error of a restore that cannot reach its target.
type Shortfall struct {
	Cause error
	// Reaches is the latest moment before the target that can be restored, or 0.
	Reaches logtime.Time
	// Resumes is the earliest moment after the target that has a full state, or 0.
	Resumes logtime.Time
}

func (s *Shortfall) Error() string {
	text := s.Cause.Error() + "."
	if s.Reaches != 0 {
		text += fmt.Sprintf(" A restore can go as far as %s, with --at %[1]s.", s.Reaches)
	}
	if s.Resumes != 0 {
		text += fmt.Sprintf(" The next moment that can be restored is %s.", s.Resumes)
	}
	if s.Reaches == 0 && s.Resumes == 0 {
		text += " Nothing can be restored."
	}
	return text
}

func (s *Shortfall) Unwrap() error { return s.Cause }

// Rebuild makes a new state file from the last sound full state before the target, and the log that follows it.
// It never stops short of the target without an error, which is a [Shortfall] if the store's contents are the cause.
func (r *Repository) Rebuild(ctx context.Context, statePath string, target Target, progress Progress) (Rebuilt, error) {
	histories, err := r.Histories(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	if len(histories) == 0 {
		return Rebuilt{}, ErrEmpty
	}
	history, err := choose(histories, target)
	if err != nil {
		return Rebuilt{}, err
	}
	rebuilt, err := r.rebuild(ctx, statePath, history, target.limit(), progress)
	for _, other := range histories {
		if other.HasRun || other.Name == history.Name {
			rebuilt.EndsAt = max(rebuilt.EndsAt, other.End.At)
		}
	}
	if shortfall, ok := errors.AsType[*Shortfall](err); ok {
		shortfall.addAlternatives(histories, history, target.limit())
	}
	return rebuilt, err
}

func (r *Repository) rebuild(ctx context.Context, path string, history History, limit logtime.Time, progress Progress) (Rebuilt, error) {
	var rebuilt Rebuilt
	cause := errors.New("it has no full state from before that moment")
	if len(history.States) == 0 {
		cause = fmt.Errorf("it has no full state of the cell that ran until %s", history.End.At)
	}
	for _, full := range slices.Backward(history.States) {
		if full.At > limit {
			continue
		}
		replay, err := r.openState(ctx, full, path, progress)
		if IsDamage(err) {
			cause = err
			rebuilt.Faults = append(rebuilt.Faults, err.Error())
			_ = os.Remove(path) // If it is still there, the next state's check fails.
			continue
		}
		if err != nil {
			return rebuilt, err
		}
		err = replay.run(ctx, history.End, limit, progress)
		replay.fsm.View(func(s *state.View) { rebuilt.City = s.City() })
		rebuilt.From = full
		rebuilt.Entries = replay.applied
		rebuilt.Faults = append(rebuilt.Faults, replay.faults...)
		return rebuilt, errors.Join(err, replay.close())
	}
	return rebuilt, &Shortfall{Cause: cause}
}

// addAlternatives looks beyond the part of the store that failed.
func (s *Shortfall) addAlternatives(histories []History, failed History, limit logtime.Time) {
	isEmptyHanded := s.Reaches == 0
	for _, history := range histories {
		if isEmptyHanded && history.End.At < min(failed.Start, limit) && len(history.States) > 0 {
			s.Reaches = history.End.At
		}
	}
	if next := slices.IndexFunc(failed.States, func(full FullState) bool { return full.At > limit }); next >= 0 {
		s.Resumes = failed.States[next].At
	}
}
