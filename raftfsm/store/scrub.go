package store

import "bytes"

// A step reads about this much. Each record counts for more than its bytes, since small ones cost more for their size.
const scrubStepBytes, scrubRecordBytes = 256 << 10, 64

// scrub is how far a reading of the whole file has come. A flush keeps its tally true, so that it needs
// no transaction between steps: one held for minutes would keep the file from reusing any page.
type scrub struct {
	table Table
	next  []byte
	tally uint64 // of the table's records before next
}

// Scrub reads every record, and so finds damage that no read has met yet. Unless the store is a fork, it excludes Flush.
func (s *Store) Scrub() (err error) {
	var at scrub
	for at.table < tableCount && err == nil {
		err = s.scrubStep(&at)
	}
	return err
}

// ScrubSome takes one short step of a scrub, and tells whether that was the last. It excludes Flush and itself.
func (s *Store) ScrubSome() (done bool, err error) {
	err = s.scrubStep(&s.scrubbed)
	if done = s.scrubbed.table == tableCount; done {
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
			s.view(at.table, func(file cursor) { left = at.advance(file, left) })
		}
		return nil
	})
}

func (at *scrub) advance(file cursor, left int) int {
	key, sealed := file.start(at.next)
	for key != nil {
		if left <= 0 {
			at.next = bytes.Clone(key)
			return 0
		}
		at.tally, left = at.tally+tallyOf(sealed), left-len(key)-len(sealed)-scrubRecordBytes
		previous := key
		if key, sealed = file.checked(file.at.Next()); key != nil && bytes.Compare(key, previous) <= 0 {
			panic(damage("the keys of %s are out of order", file.name))
		}
	}
	file.checkTally(at.tally)
	*at = scrub{table: at.table + 1}
	return left
}

// follow notes what a write has added to a table's tally.
func (at *scrub) follow(table Table, key []byte, added uint64) {
	if table == at.table && bytes.Compare(key, at.next) < 0 {
		at.tally += added
	}
}
