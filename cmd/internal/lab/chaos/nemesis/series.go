package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// Plan says what to break.
type Plan struct {
	Seed   uint64
	Faults []string // empty: all
	Alone  bool
	// UpgradeOver is the length of a run in which the cell is upgraded to this release. With 0, it stays on the one
	// that it has.
	UpgradeOver time.Duration
	History     *history.Recorder
	OnFault     func(history.Fault)
}

// series is the episodes of one run.
type series struct {
	*Rig
	Plan
	episodes int
}

// Break runs episodes until ctx ends or the cell fails to recover. It finishes the one under way.
func (r *Rig) Break(ctx context.Context, plan Plan) {
	s := &series{Rig: r, Plan: plan}
	recovered := true
	if plan.UpgradeOver > 0 {
		recovered = s.upgradeGradually(ctx)
		r.release = ThisRelease
	}
	upcoming := newSchedule(plan.Seed, s.chosen(), plan.Alone)
	for recovered && ctx.Err() == nil {
		recovered = s.runNextEpisode(ctx, upcoming)
	}
}

// chosen is the names of the faults that the run is to inject, and that every node has the hooks for.
func (s *series) chosen() []string {
	if len(s.Faults) == 0 {
		return s.release.withoutMissingHooks(episodeNames())
	}
	return s.release.withoutMissingHooks(s.Faults)
}

// runNextEpisode pauses and then runs the next episode, unless ctx has ended or there is no fault to inject.
func (s *series) runNextEpisode(ctx context.Context, upcoming *schedule) (recovered bool) {
	const shortestRest, longestRest = 300 * time.Millisecond, 700 * time.Millisecond
	together, random := upcoming.next()
	select {
	case <-time.After(between(random, shortestRest, longestRest)):
	case <-ctx.Done():
	}
	if ctx.Err() != nil || len(together) == 0 {
		return true
	}
	return s.runEpisode(together, random)
}

// runEpisode runs one episode, and records it.
func (s *series) runEpisode(together []kind, random *rand.Rand) (recovered bool) {
	s.episodes++
	e := s.newEpisode(s.History, random)
	injected, err := e.run(s.Plan, s.episodes, together)
	if err != nil {
		e.recordMishap("%v", err)
	}
	e.checkNoNodeDiverged()
	s.History.With(func(log *history.Log) {
		log.Faults = append(log.Faults, injected...)
		log.Mishaps = append(log.Mishaps, e.mishaps...)
	})
	return err == nil
}
