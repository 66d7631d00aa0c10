package disk

import (
	"os"
	"slices"

	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/raftfsm/store/pages"
)

// wipeStepPages is how many pages one step of a wipe looks at. Appends wait while it writes them.
const wipeStepPages = 256

// Wipe overwrites the unused pages of a log with zeros, so that the entries which were deleted before it began
// cannot be read there. The log is used as ever meanwhile.
type Wipe struct {
	log       *Log
	handle    *os.File
	pageSize  int
	next, end uint64 // ids of pages

	// The file has no freelist, so finding the unused pages takes a walk. Its result holds until the next commit.
	isUsed   func(id uint64) bool
	walkedAt uint64
}

// BeginWipe returns a wipe that has yet to take a step.
func (l *Log) BeginWipe() (*Wipe, error) {
	f := l.file
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.mapped == nil {
		return nil, bolterrors.ErrDatabaseNotOpen
	}
	info, err := f.handle.Stat()
	if err != nil {
		return nil, err
	}
	pageSize := f.last.PageSize
	return &Wipe{log: l, handle: f.handle, pageSize: pageSize, end: uint64(info.Size()) / uint64(pageSize)}, nil
}

// Step wipes the next few pages, durably, and tells whether they were the last.
func (w *Wipe) Step() (done bool, err error) {
	var step []uint64
	for id := w.next; id < min(w.next+wipeStepPages, w.end); id++ {
		step = append(step, id)
	}
	// This needs no lock: a page that is written after it was found blank holds nothing old.
	written, err := pages.NotBlank(w.handle, w.pageSize, step)
	if err == nil && len(written) > 0 {
		err = w.log.write(func() error { return w.blankUnused(written) })
	}
	if err != nil {
		return false, err
	}
	w.next += uint64(len(step))
	return w.next == w.end, nil
}

// blankUnused relies on readCommit, which lets no read of an earlier commit outlast a write.
func (w *Wipe) blankUnused(ids []uint64) error {
	f := w.log.file
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.mapped == nil {
		return bolterrors.ErrDatabaseNotOpen
	}
	return guarded(func() error {
		if w.isUsed == nil || w.walkedAt != f.last.TxID {
			f.last.CheckCatalogue()
			w.isUsed = f.last.Reached()
			w.walkedAt = f.last.TxID
		}
		unused := slices.DeleteFunc(ids, w.isUsed)
		if len(unused) == 0 {
			return nil
		}
		if err := pages.Blank(w.handle, w.pageSize, unused); err != nil {
			return err
		}
		return w.handle.Sync()
	})
}
