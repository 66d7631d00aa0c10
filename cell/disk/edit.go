package disk

import (
	"iter"

	"github.com/hashicorp/raft"
	bolterrors "go.etcd.io/bbolt/errors"

	"tiffin/raftfsm/store/pages"
)

// edit is one transaction of raft-boltdb's.
type edit struct {
	bucket string
	keys   iter.Seq2[[]byte, bool]          // the keys that it touches, in order, each with whether it is deleted
	result func(before *contents) *contents // what the log will hold afterwards
	commit func() error
}

func (f *logFile) storeEntries(entries []*raft.Log) error {
	return f.apply(edit{
		bucket: entriesBucket,
		keys: func(yield func([]byte, bool) bool) {
			for _, entry := range entries {
				if !yield(encodeNumber(entry.Index), false) {
					return
				}
			}
		},
		result: func(before *contents) *contents { return before.withEntries(entries) },
		commit: func() error { return f.store.StoreLogs(entries) },
	})
}

func (f *logFile) deleteEntries(from, to uint64) error {
	return f.apply(edit{
		bucket: entriesBucket,
		keys: func(yield func([]byte, bool) bool) {
			more := yield(encodeNumber(from), false) // raft-boltdb looks here even if nothing is to be deleted
			for _, r := range f.contents.Load().runs {
				for index := max(r.first, from); more && index <= min(r.last, to); index++ {
					more = yield(encodeNumber(index), true)
				}
			}
		},
		result: func(before *contents) *contents { return before.withoutEntries(from, to) },
		commit: func() error { return f.store.DeleteRange(from, to) },
	})
}

func (f *logFile) setValue(key, value []byte) error {
	return f.apply(edit{
		bucket: valuesBucket,
		keys:   func(yield func([]byte, bool) bool) { yield(key, false) },
		result: func(before *contents) *contents { return before.withValue(key, value) },
		commit: func() error { return f.store.Set(key, value) },
	})
}

// apply commits an edit. It first checks the pages that bbolt will rewrite, and writes the note of the commit.
func (f *logFile) apply(e edit) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.mapped == nil {
		return bolterrors.ErrDatabaseNotOpen
	}
	return guarded(func() error {
		if pages.NewestHeader(f.mapped, f.last.PageSize) != f.last.Header {
			return damaged("its newest header is not the one that was last written")
		}
		rewrite := f.last.Rewrite()
		rewrite.Prepare(bucketOf(f.last, e.bucket), nil, e.keys)
		before := f.contents.Load()
		after := e.result(before)
		if err := writeNote(f.handle, f.last.Header, before, after); err != nil {
			return err
		}
		if err := e.commit(); err != nil {
			return err
		}
		rewrite.Confirm(f.mapped)
		if err := f.readCommit(pages.NewestHeader(f.mapped, f.last.PageSize)); err != nil {
			return err
		}
		f.contents.Store(after)
		return nil
	})
}
