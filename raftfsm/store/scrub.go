package store

import (
	"bytes"

	"tiffin/raftfsm/store/pages"
)

const (
	// scrubStepBytes is about how much one step reads.
	scrubStepBytes = 256 << 10
	// scrubRecordBytes is counted for each record on top of its size, since small records cost more for their size.
	scrubRecordBytes = 64
)

// scrub is how far a reading of the whole file has come. Each flush corrects its tally, so it needs no
// transaction between steps. One that was held for minutes would keep the file from reusing any page.
type scrub struct {
	table Table
	next  []byte
	tally uint64 // of the table's records before next
}

// Scrub reads every record, and so finds damage that no read has met yet.
// Unless the store is a fork, it must not run together with Flush.
func (s *Store) Scrub() (err error) {
	var at scrub
	for at.table < tableCount && err == nil {
		err = s.scrubStep(&at)
	}
	return err
}

// ScrubSome takes one short step of a scrub, and tells whether that was the last.
// It must not run together with Flush, or with itself.
func (s *Store) ScrubSome() (done bool, err error) {
	err = s.scrubStep(&s.scrubbed)
	done = s.scrubbed.table == tableCount
	if done {
		s.scrubbed = scrub{}
	}
	return done, err
}

func (s *Store) scrubStep(at *scrub) error {
	if s.db == nil {
		at.table = tableCount
	}
	return guarded(func() error {
		for left := scrubStepBytes; left > 0 && at.table < tableCount; {
			s.view(func(file pages.File) {
				if at.table == 0 && at.next == nil {
					file.CheckCatalogue()
				}
				left = at.advance(openTable(file, at.table), left)
			})
		}
		return nil
	})
}

// advance reads on until the current table ends or a budget of bytes runs out. It returns the rest of the budget.
func (at *scrub) advance(file cursor, left int) int {
	key, sealed := file.Seek(at.next)
	for key != nil {
		if left <= 0 {
			at.next = bytes.Clone(key)
			return 0
		}
		at.tally += tallyOf(sealed)
		left -= len(key) + len(sealed) + scrubRecordBytes
		previous := key
		key, sealed = file.Next()
		if key != nil && bytes.Compare(key, previous) <= 0 {
			panic(damage("the keys of %s are out of order", file.bucket.Name))
		}
	}
	file.checkTally(at.tally)
	*at = scrub{table: at.table + 1}
	return left
}

// noteWrite corrects the scrub's tally for a write to a key that the scrub has passed.
func (at *scrub) noteWrite(table Table, key []byte, added uint64) {
	if table == at.table && bytes.Compare(key, at.next) < 0 {
		at.tally += added
	}
}
