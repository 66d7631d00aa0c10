package store

import (
	"errors"
	"slices"
	"sync"

	"tiffin/raftfsm/store/pages"
)

// A wipe overwrites the file's unused pages with zeros, so that what has been deleted cannot be read there.
//
// It lists the pages that are unused when it begins, and each later flush takes off the list those that it has
// written. A page that stays listed belongs to no commit since the wipe began, so only an older fork can need it.
// A crash never goes back to an older commit: Tiffin takes a file whose newest header is lost for damaged.

// wipeStepPages is how many pages one step looks at.
const wipeStepPages = 512

// ErrOlderFork says that a wipe must wait for a fork that was made before it began.
var ErrOlderFork = errors.New("a backup, an audit or a peer is still reading the state as it was before")

// wipe is how far a wipe has come. Both lists are in order.
type wipe struct {
	began uint64   // the commit that was the newest then
	left  []uint64 // the pages that may still hold something
	// blank has the pages that are known to hold only zeros, which spares the next wipe from reading them again.
	blank, blanked []uint64 // by earlier wipes, and by this one
}

// noteCommit forgets the pages that a commit has written.
func (w *wipe) noteCommit(after pages.File) {
	w.left = after.KeepUnused(w.left)
	w.blank = after.KeepUnused(w.blank)
	w.blanked = after.KeepUnused(w.blanked)
}

// openForks has the commit that each open fork reads.
type openForks struct{ sync.Map }

func (o *openForks) anyBefore(txID uint64) bool {
	for _, reads := range o.Range {
		if reads.(uint64) < txID {
			return true
		}
	}
	return false
}

// BeginWipe starts a wipe of everything that was deleted or replaced before the last flush, in place of any wipe
// that is under way. It must not run together with Flush, and reads from before that flush must have ended.
func (s *Store) BeginWipe() error {
	if s.db == nil {
		return nil
	}
	// After a crash the newest header may be only in the page cache, and a power cut would bring back the one before.
	if err := s.file.Sync(); err != nil {
		return err
	}
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	return guarded(func() error {
		s.view(func(file pages.File) {
			blank := slices.Concat(s.wiped.blank, s.wiped.blanked)
			slices.Sort(blank)
			left := slices.DeleteFunc(file.Unused(info.Size()), func(id uint64) bool {
				_, isBlank := slices.BinarySearch(blank, id)
				return isBlank
			})
			s.wiped = wipe{began: file.TxID, left: left, blank: blank}
		})
		return nil
	})
}

// WipeSome takes one short step of the wipe, durably, and tells whether that was the last.
// It must not run together with Flush, or with itself.
func (s *Store) WipeSome() (done bool, err error) {
	if s.db == nil {
		return true, nil
	}
	w := &s.wiped
	if s.forks.anyBefore(w.began) {
		return false, ErrOlderFork
	}
	step := w.left[:min(len(w.left), wipeStepPages)]
	pageSize := s.commit.Load().PageSize
	written, err := pages.NotBlank(s.file, pageSize, step)
	if err == nil && len(written) > 0 {
		err = errors.Join(pages.Blank(s.file, pageSize, written), s.file.Sync())
	}
	if err != nil {
		return false, err
	}
	w.blanked = append(w.blanked, step...)
	w.left = w.left[len(step):]
	return len(w.left) == 0, nil
}

// Wipe does a whole wipe of a store that nobody else is using.
func (s *Store) Wipe() error {
	err := s.BeginWipe()
	for done := false; !done && err == nil; {
		done, err = s.WipeSome()
	}
	return err
}
