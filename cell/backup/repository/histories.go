package repository

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"tiffin/raftfsm/logtime"
)

// History is what the store has of one cell's life. Its name is the cell's origin.
type History struct {
	Name   string
	States []FullState  // oldest first
	Start  logtime.Time // when it began, which may be before its oldest state
	End    Position     // the last entry that anything in the store speaks of
	LogEnd Position     // the last entry that was shipped, which a full state may be a moment ahead of
	// HasRun is false for a restore whose node was never started.
	HasRun bool
	// HasStartRecord says that Start has been recorded, and does not just go by the oldest state.
	HasStartRecord bool
}

// NewestState is zero if the history has no state.
func (h History) NewestState() (newest FullState) {
	if len(h.States) > 0 {
		newest = h.States[len(h.States)-1]
	}
	return newest
}

// A cell whose disks were all rolled back keeps its origin, but its log then differs from what it had shipped.
// It goes on in a branch, whose name is the origin and a number.

// OriginOf returns the origin that a history's states have.
func OriginOf(history string) string {
	origin, _, _ := strings.Cut(history, ".")
	return origin
}

// BranchOf returns the number of a branch, or 0 for a cell's first history.
func BranchOf(history string) int {
	_, number, _ := strings.Cut(history, ".")
	branch, _ := strconv.Atoi(number)
	return branch
}

// NextBranch names the branch that follows a history.
func NextBranch(history string) string {
	return fmt.Sprintf("%s.%d", OriginOf(history), BranchOf(history)+1)
}

// Histories returns every history, in the order of their starts.
func (r *Repository) Histories(ctx context.Context) ([]History, error) {
	ctx, cancel := context.WithTimeout(ctx, 4*smallTimeout)
	defer cancel()
	states := map[string][]FullState{}
	for name, err := range r.store.List(ctx, "states", "") {
		if err != nil {
			return nil, err
		}
		if full, ok := parseFullState(name); ok {
			states[full.History] = append(states[full.History], full)
		}
	}
	for name, err := range r.store.List(ctx, "ends", "") {
		if err != nil {
			return nil, err
		}
		history := strings.TrimSuffix(path.Base(name), suffix)
		if _, isKnown := states[history]; !isKnown && endName(history) == name {
			states[history] = nil
		}
	}
	starts, err := r.recordedStarts(ctx)
	if err != nil {
		return nil, err
	}
	for history := range starts {
		if _, isKnown := states[history]; !isKnown {
			states[history] = nil
		}
	}
	var histories []History
	for _, name := range slices.Sorted(maps.Keys(states)) {
		history, err := r.describe(ctx, name, states[name])
		if err != nil {
			return nil, err
		}
		if start, isRecorded := starts[name]; isRecorded {
			history.Start = start
			history.End.At = max(history.End.At, start)
			history.HasRun = true
			history.HasStartRecord = true
		}
		histories = append(histories, history)
	}
	slices.SortStableFunc(histories, func(a, b History) int { return cmp.Compare(a.Start, b.Start) })
	return histories, nil
}

func (r *Repository) describe(ctx context.Context, name string, states []FullState) (History, error) {
	slices.SortFunc(states, func(a, b FullState) int { return cmp.Compare(a.Index, b.Index) })
	end, err := r.recordedEnd(ctx, name)
	if err != nil {
		return History{}, err
	}
	for span, err := range r.spansAfter(ctx, name, end.Index) {
		if err != nil {
			return History{}, err
		}
		end = span.Last
	}
	history := History{Name: name, States: states, Start: end.At, End: end, LogEnd: end, HasRun: end.Index > 0}
	if len(states) > 0 {
		history.Start = states[0].At
	}
	if newest := history.NewestState(); newest.Index > end.Index {
		history.End = newest.Position
	}
	return history, nil
}

// choose finds the history that a target lies in. It refuses to guess between two cells that ran at the same time.
func choose(histories []History, target Target) (History, error) {
	if target.History != "" {
		at := slices.IndexFunc(histories, func(h History) bool { return h.Name == target.History })
		if at < 0 {
			return History{}, fmt.Errorf("it has no history %q, only these:%s", target.History, list(histories))
		}
		return histories[at], nil
	}
	candidates := slices.DeleteFunc(slices.Clone(histories), func(h History) bool { return !h.HasRun })
	if len(candidates) == 0 {
		candidates = histories
	}
	chosen := candidates[0]
	for _, history := range candidates {
		if history.Start <= target.limit() {
			chosen = history
		}
	}
	// The clock of the host that restored may differ a little from the old cell's.
	const slackSeconds = 5
	for _, other := range candidates {
		if other.Start < chosen.Start && other.End.At > chosen.Start.Plus(slackSeconds) {
			return History{}, fmt.Errorf("two cells of this city have run at the same time, so choose one with --history:%s",
				list(candidates))
		}
	}
	return chosen, nil
}

func list(histories []History) string {
	var lines strings.Builder
	for _, history := range histories {
		fmt.Fprintf(&lines, "\n  %s  from %s to %s", history.Name, history.Start, history.End.At)
	}
	return lines.String()
}
