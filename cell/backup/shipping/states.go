package shipping

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tiffin/cell/backup/repository"
	"tiffin/cell/internal/wait"
)

// KeepSavingStates saves a full state whenever one is asked for, until ctx ends.
func (s *Shipper) KeepSavingStates(ctx context.Context) {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 30 * time.Second
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wantsState:
		}
		if err := s.SaveStateIfAsked(ctx); err == nil {
			pauses.Reset()
		} else {
			wait.Sleep(ctx, pauses.NextBackOff())
			s.wantsState.Notify()
		}
	}
}

// askForState does nothing while any node is saving one to this store.
func (s *Shipper) askForState() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, other := range s.partners() {
		if other.SavingState {
			return
		}
	}
	if !s.isSaving {
		s.isAsked = true
		s.wantsState.Notify()
	}
}

// SaveStateIfAsked saves a full state if one is still wanted.
func (s *Shipper) SaveStateIfAsked(ctx context.Context) error {
	s.mu.Lock()
	isAsked := s.isAsked
	s.isSaving = isAsked
	s.mu.Unlock()
	var err error
	if isAsked {
		err = s.saveState(ctx)
	}
	s.mu.Lock()
	s.isSaving = false
	s.mu.Unlock()
	return s.report(ctx, savingState, err)
}

func (s *Shipper) saveState(ctx context.Context) error {
	if s.options.HasFork() {
		return errors.New("this node's state differs from a peer's")
	}
	if err := s.checkRoomForState(); err != nil {
		return err
	}
	// Reading the whole state is too much work to waste on a store that is down.
	if err := s.repository.PutToken(ctx, s.options.Config.ID, s.token); err != nil {
		return err
	}
	history, _ := s.position()
	full, err := s.repository.SaveState(ctx, history, s.options.Replica.FSM, s.options.Dir.Path)
	if err != nil {
		return err
	}
	// Wherever it can, the log goes on through the state, so that the state before can stand in for this one.
	if !s.canLogGoOn() {
		if err := s.repository.PutEnd(ctx, history, full.Position); err != nil {
			return err
		}
		s.advance(history, full.Position)
	}
	s.noteState(full)
	s.mu.Lock()
	s.isAsked = false
	s.mu.Unlock()
	s.options.Log.Info("saved a full state to the backup", "entry", full.Index)
	s.savedSinceCheck.Store(true)
	s.wantsUpkeep.Notify()
	return nil
}

// canLogGoOn tells whether the node's log still has whatever follows the last entry that was shipped.
func (s *Shipper) canLogGoOn() bool {
	_, shipped := s.position()
	first, err := s.options.Entries.FirstIndex()
	return err == nil && shipped.Index > 0 && first <= shipped.Index+1
}

// noteState records the newest state that the store has. One that is new to this node answers any wish for one.
func (s *Shipper) noteState(full repository.FullState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if full.At > s.fullAt {
		s.isAsked = false
	}
	s.fullAt = full.At
}
