package store

import (
	"errors"
	"io"
)

// errClosing ends the reads of a fork when its store is being closed, since Close waits for every fork.
var errClosing = errors.New("the state file is being closed")

// Fork returns a snapshot of the store, for one goroutine to read and then close. Nothing is copied, but the
// file reuses no page while the fork is open. Like Put, it must not run together with any other method.
func (s *Store) Fork() (fork *Store, err error) {
	fork = &Store{db: s.db, pending: new(layer), frozen: s.frozen, closing: s.closing, forks: s.forks}
	for table := range s.pending {
		fork.pending[table] = *s.pending[table].Copy()
	}
	fork.commit.Store(s.commit.Load())
	if s.db != nil {
		err = guarded(func() (err error) {
			fork.tx, err = s.db.Begin(false)
			return err
		})
	}
	if fork.tx != nil {
		s.forks.Store(fork, fork.commit.Load().TxID)
	}
	return fork, err
}

// Export writes a fork's file, without the changes that had not reached it.
func (s *Store) Export(to io.Writer) (size int64, err error) {
	if uint64(s.tx.ID()) < s.commit.Load().TxID {
		return 0, errHeaderLost
	}
	return s.tx.WriteTo(to)
}

// ExportSize is how many bytes Export writes.
func (s *Store) ExportSize() int64 { return s.tx.Size() }
