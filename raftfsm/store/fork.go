package store

import (
	"errors"
	"io"
)

// errClosing ends the reads of a fork whose store is being closed, which waits for it.
var errClosing = errors.New("the state file is being closed")

// Fork returns the store as it is now, to be read at leisure by one goroutine and then
// closed. It costs no copy, but the file reuses no page meanwhile. Like Put, it excludes all else.
func (s *Store) Fork() (fork *Store, err error) {
	fork = &Store{db: s.db, pending: new(layer), frozen: s.frozen, closing: s.closing}
	for table := range s.pending {
		fork.pending[table] = *s.pending[table].Copy()
	}
	if s.db != nil {
		err = guarded(func() (err error) {
			fork.tx, err = s.db.Begin(false)
			return err
		})
	}
	return fork, err
}

// Export writes a fork's file, without the changes that had not reached it.
func (s *Store) Export(to io.Writer) (size int64, err error) { return s.tx.WriteTo(to) }
