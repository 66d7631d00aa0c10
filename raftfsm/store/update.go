package store

import (
	"bytes"

	bolt "go.etcd.io/bbolt"

	"tiffin/raftfsm/store/pages"
)

// update is a write transaction in which bbolt reads only pages that have been checked.
type update struct {
	tx      *bolt.Tx
	before  pages.File
	rewrite *pages.Rewrite
	// fingerprints has those of the tables that have been written.
	fingerprints map[Table]fingerprint
}

// update commits a change, and then lets reads see it. It panics if it meets damage.
func (s *Store) update(change func(*update) error) error {
	before := s.commit.Load()
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	if uint64(tx.ID()) != before.TxID+1 {
		return errHeaderLost
	}
	u := &update{tx: tx, before: fileAt(before, tx), fingerprints: map[Table]fingerprint{}}
	u.rewrite = u.before.Rewrite()
	if err := change(u); err != nil {
		return err
	}
	if err := u.saveFingerprints(); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return s.db.View(func(tx *bolt.Tx) error {
		u.rewrite.Confirm(pages.Mapped(tx, before.Size()))
		after := pages.ReadNewest(tx, before)
		checkFingerprints(after)
		s.wiped.noteCommit(after)
		s.commit.Store(after.Commit)
		return nil
	})
}

func (u *update) createTables() error {
	for table := range tableCount {
		bucket, err := u.tx.CreateBucket([]byte(tables[table].bucket))
		if err != nil {
			return err
		}
		u.noteFingerprint(table, bucket)
	}
	return nil
}

// write makes changes, which must be in key order, and keeps the table's tally.
// It tells tallied what each change adds to the tally.
func (u *update) write(table Table, changes []change, tallied func(key []byte, added uint64)) error {
	before := openTable(u.before, table).bucket
	u.rewrite.Prepare(before, checkRecord, func(yield func(key []byte, deletes bool) bool) {
		for _, next := range changes {
			if !yield(next.key, next.sealed == nil) {
				return
			}
		}
	})

	bucket, err := u.tx.CreateBucketIfNotExists([]byte(before.Name))
	if err != nil {
		return err
	}
	bucket.FillPercent = tables[table].fill
	tally := before.Sequence
	for _, next := range changes {
		var old []byte
		if bytes.Compare(next.key, before.Last) <= 0 {
			old = bucket.Get(next.key)
		}
		added, err := replace(bucket, old, next)
		if err != nil {
			return err
		}
		tally += added
		tallied(next.key, added)
	}
	if err := bucket.SetSequence(tally); err != nil {
		return err
	}
	u.noteFingerprint(table, bucket)
	return nil
}

// replace makes one change, and returns what it adds to the tally.
func replace(bucket *bolt.Bucket, old []byte, next change) (added uint64, err error) {
	if old != nil {
		added -= tallyOf(old)
	}
	switch {
	case next.sealed != nil:
		return added + tallyOf(next.sealed), bucket.Put(next.key, next.sealed)
	case old != nil:
		return added, bucket.Delete(next.key)
	default:
		return 0, nil
	}
}
