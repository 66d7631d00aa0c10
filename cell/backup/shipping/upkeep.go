package shipping

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/cell/datadir"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// checkEvery is half the time between full states, so that a check replays a good part of the log too.
func (s *Shipper) checkEvery() time.Duration {
	return time.Duration(s.options.Config.Backup.FullEvery) / 2
}

// KeepUp looks after the store once a minute, and whenever it has gained a state or a check, until ctx ends.
func (s *Shipper) KeepUp(ctx context.Context) {
	_ = os.RemoveAll(s.options.Dir.File(datadir.CheckDir)) // A crash may have left it, and the next check removes it too.
	const usualPause, pauseAfterFailure = time.Minute, 5 * time.Second
	for pause := usualPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.wantsUpkeep:
		case <-time.After(pause):
		}
		pause = usualPause
		if err := s.Upkeep(ctx); err != nil {
			pause = pauseAfterFailure
		}
	}
}

// Upkeep reads what the store holds. On the keeper it then does whatever is due: a full state, a check, and pruning.
func (s *Shipper) Upkeep(ctx context.Context) error {
	return s.report(ctx, keepingUp, s.upkeep(ctx))
}

func (s *Shipper) upkeep(ctx context.Context) error {
	name, shipped := s.position()
	if shipped.Index == 0 {
		return nil // The first state is still on its way.
	}
	histories, err := s.repository.Histories(ctx)
	if err != nil {
		return err
	}
	var own repository.History
	if at := slices.IndexFunc(histories, func(h repository.History) bool { return h.Name == name }); at >= 0 {
		own = histories[at]
	}
	if len(own.States) > 0 && !own.HasStartRecord {
		if err := s.repository.PutStart(ctx, own); err != nil {
			return err
		}
	}
	check, err := s.lastCheck(ctx, name)
	if err != nil {
		return err
	}
	newest := own.NewestState()
	s.noteState(newest)
	s.noteCheck(check)
	if !s.isKeeper() {
		return nil
	}
	// The store has lost its states, or the end of its log.
	if len(own.States) == 0 || own.End.Index < shipped.Index {
		s.askForState()
		return nil
	}

	config := s.options.Config.Backup
	now := s.options.CityTime()
	var checkErr error
	hasNewState := newest.Index != check.State || s.savedSinceCheck.Load()
	if hasNewState || since(check.At, now) >= s.checkEvery() {
		check, checkErr = s.runCheck(ctx, own, check)
	}
	if newest.Index < own.End.Index && since(newest.At, now) >= time.Duration(config.FullEvery) {
		s.askForState()
	}
	// Pruning goes on after a failure, since it may be what a full store needs.
	cutoff := logtime.Of(now.Clock().Add(-time.Duration(config.Retention)))
	return errors.Join(checkErr, s.repository.Prune(ctx, histories, name, check.SoundState, cutoff))
}

// lastCheck is the store's record, unless this node has made a later check that the store would not take.
func (s *Shipper) lastCheck(ctx context.Context, history string) (repository.Check, error) {
	stored, err := s.repository.LastCheck(ctx, history)
	if s.unrecordedCheck != nil && s.unrecordedCheck.At > stored.At {
		return *s.unrecordedCheck, err
	}
	return stored, err
}

// runCheck restores the history, and records the result. A full state mends most faults, so it asks for one after a
// failure, though not after two in a row, which would go on without end.
func (s *Shipper) runCheck(ctx context.Context, own repository.History, last repository.Check) (repository.Check, error) {
	if err := s.checkRoomForState(); err != nil {
		return last, err
	}
	if err := s.checking.Acquire(ctx, 1); err != nil {
		return last, err
	}
	defer s.checking.Release(1)
	own.States = s.sinceLastErasure(own.States)
	if len(own.States) == 0 {
		// Without this pause, a series of erasures would have full states saved back to back.
		if now := s.options.CityTime(); since(s.askedAfterErasure, now) >= s.checkEvery()/4 {
			s.askedAfterErasure = now
			s.askForState()
		}
		return last, nil
	}
	s.savedSinceCheck.Store(false)
	fault, err := s.repository.Try(ctx, own, s.options.Dir.File(datadir.CheckDir))
	if err != nil {
		return last, err
	}
	newest := own.NewestState().Index
	check := repository.Check{At: s.options.CityTime(), State: newest, Failure: fault, SoundState: newest}
	if fault != "" {
		check.SoundState = last.SoundState
		s.options.Log.Error("the backup has failed its check", "cause", fault)
	}
	if fault != "" && (last.Failure == "" || since(last.At, check.At) >= s.checkEvery()) {
		s.askForState()
	}
	s.noteCheck(check)
	if err := s.repository.PutCheck(ctx, own.Name, check); err != nil {
		s.unrecordedCheck = &check
		return check, err
	}
	return check, nil
}

// sinceLastErasure leaves out the states whose check would write what has been erased back into data_dir.
func (s *Shipper) sinceLastErasure(states []repository.FullState) []repository.FullState {
	var entry uint64
	s.options.Replica.View(func(view *state.View) { entry = view.LastErasureEntry() })
	return slices.DeleteFunc(slices.Clone(states), func(full repository.FullState) bool { return full.Index < entry })
}

// BetweenChecks waits for any check that is under way, and begins no other until work has returned.
func (s *Shipper) BetweenChecks(ctx context.Context, work func() error) error {
	if err := s.checking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.checking.Release(1)
	return work()
}

func (s *Shipper) noteCheck(check repository.Check) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.check = check
}
