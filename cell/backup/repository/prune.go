package repository

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"tiffin/raftfsm/logtime"
)

// Prune deletes what no restore to the cutoff or later needs. own names the caller's history, and sound is the index of
// its newest full state that has passed a check. That state and everything after it stay, however old they are.
func (r *Repository) Prune(ctx context.Context, histories []History, own string, sound uint64, cutoff logtime.Time) error {
	if sound == 0 {
		return nil
	}
	ownStart := histories[slices.IndexFunc(histories, func(h History) bool { return h.Name == own })].Start
	for _, history := range histories {
		var err error
		switch {
		case history.Name == own:
			err = r.trim(ctx, history, sound, cutoff)
		case history.Start > ownStart && history.HasRun && history.End.At >= cutoff:
			// That cell may have replaced this one, and looks after its own history.
		case history.End.At < cutoff:
			err = r.remove(ctx, history)
		default:
			err = r.trim(ctx, history, math.MaxUint64, cutoff)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// trim keeps the last full state before the cutoff, and all that follows it.
func (r *Repository) trim(ctx context.Context, history History, sound uint64, cutoff logtime.Time) error {
	states := history.States
	for len(states) > 1 && states[1].At <= cutoff && states[1].Index <= sound {
		if err := r.store.Delete(ctx, states[0].Name()); err != nil {
			return err
		}
		states = states[1:]
	}
	if len(states) == 0 || states[0].At > cutoff {
		return nil
	}
	return r.deletePieces(ctx, history.Name, states[0].Index)
}

// remove deletes the record of the end last, so that a removal which is cut short is found and finished.
func (r *Repository) remove(ctx context.Context, history History) error {
	for _, full := range history.States {
		if err := r.store.Delete(ctx, full.Name()); err != nil {
			return err
		}
	}
	if err := r.deletePieces(ctx, history.Name, math.MaxUint64); err != nil {
		return err
	}
	if err := r.store.Delete(ctx, checkName(history.Name)); err != nil {
		return err
	}
	if err := r.store.Delete(ctx, startName(history.Name, history.Start)); err != nil {
		return err
	}
	return r.store.Delete(ctx, endName(history.Name))
}

func (r *Repository) deletePieces(ctx context.Context, history string, through uint64) error {
	var deletions errgroup.Group
	deletions.SetLimit(parallelCalls)
	for span, err := range r.spansAfter(ctx, history, 0) {
		if err != nil {
			deletions.Go(func() error { return err })
			break
		}
		if span.Last.Index > through {
			break
		}
		deletions.Go(func() error { return r.store.Delete(ctx, span.Name()) })
	}
	return deletions.Wait()
}
