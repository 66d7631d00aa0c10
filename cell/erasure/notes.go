package erasure

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"tiffin/cell/backup/repository"
	"tiffin/configs"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// A note in the backup store is one or more erasures, encoded as the state has them, one after another.
// Its name is the time of the latest of them, and a hash of its content.
const (
	noteKind        = "erasures"
	erasuresPerNote = 1000
	nameTimeLayout  = "20060102T150405.000Z"
)

// WriteNotes records each erasure in the node's backup store, until ctx ends. It begins with all the earlier
// ones at every start, since the store may be a new one. That takes one note for a thousand.
func (f *Finisher) WriteNotes(ctx context.Context) {
	if f.options.Shipper != nil {
		f.follow(ctx, &f.notes, step{"it is recording the erasure in its backup store", f.note})
	}
}

func (f *Finisher) note(ctx context.Context, last latest) error {
	store, err := repository.Open(f.options.Config)
	if err != nil {
		return err
	}
	defer store.Close()
	noted := f.notes.read().Finished
	for noted < last.number {
		count := min(last.number-noted, erasuresPerNote)
		var erasures []state.Erasure
		f.options.Replica.View(func(s *state.View) { erasures = s.Erasures(noted, int(count)) })
		if err := putNote(ctx, store, erasures); err != nil {
			return fmt.Errorf("it cannot record the erasure in its backup store, %s: %w", f.options.Config.Backup.Where(), err)
		}
		noted += count
	}
	return nil
}

// putNote names a note after its content, so that nodes which share a store write the same one.
func putNote(ctx context.Context, store *repository.Repository, erasures []state.Erasure) (err error) {
	const nameBytes = 16
	var content []byte
	var latestAt logtime.Time
	for i := range erasures {
		latestAt = max(latestAt, erasures[i].At)
		content, err = erasures[i].MarshalMsg(content)
		if err != nil {
			return err
		}
	}
	hash := sha256.Sum256(content)
	return store.PutNote(ctx, noteKind, nameTime(latestAt)+"-"+hex.EncodeToString(hash[:nameBytes]), content)
}

func nameTime(at logtime.Time) string { return at.Clock().UTC().Format(nameTimeLayout) }

// Notes is what a store recalls of erasures.
type Notes struct {
	Erasures []state.Erasure // some perhaps more than once
	// Faults names the notes that could not be read, and that only a restore to an earlier moment would need.
	Faults []string
}

// ErrEmptyStore says that a store has no notes, which proves nothing, since it has no backup either.
var ErrEmptyStore = errors.New("it has nothing of this city")

// ReadNotes reads the notes in a node's store. It fails for one that is missing or damaged, or whose key has been retired,
// unless the state to be restored is later than that.
func ReadNotes(ctx context.Context, config configs.Node, stateOf logtime.Time) (read Notes, err error) {
	store, err := repository.Open(config)
	if err != nil {
		return read, err
	}
	defer store.Close()
	notes, notesErr := store.Notes(ctx, noteKind)
	histories, historiesErr := store.Histories(ctx)
	if err := cmp.Or(notesErr, historiesErr); err != nil {
		return read, err
	}
	if len(notes) == 0 && len(histories) == 0 {
		return read, ErrEmptyStore
	}
	const removal = "delete any object of that name from both notes/ and witnesses/"
	for _, note := range notes {
		if note.Damage != nil && note.Name >= nameTime(stateOf) {
			return Notes{}, fmt.Errorf("%w. To go on without that note, %s. The restore then brings back whoever it named, "+
				"so erase again everybody who has been erased since %s", note.Damage, removal, stateOf)
		}
		if note.Damage != nil && hasStateBefore(histories, note) {
			fault := fmt.Sprintf("%v; restart a node, which records every erasure again, and then %s", note.Damage, removal)
			read.Faults = append(read.Faults, fault)
		}
		for rest := note.Content; len(rest) > 0; {
			var erasure state.Erasure
			rest, err = erasure.UnmarshalMsg(rest)
			if err != nil {
				return Notes{}, fmt.Errorf("a note of erasures does not decode: %w", err)
			}
			read.Erasures = append(read.Erasures, erasure)
		}
	}
	return read, nil
}

func hasStateBefore(histories []repository.History, note repository.Note) bool {
	return slices.ContainsFunc(histories, func(history repository.History) bool {
		return len(history.States) > 0 && nameTime(history.States[0].At) <= note.Name
	})
}
