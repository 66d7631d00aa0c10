package store

// Write is one Put or Delete.
type Write struct {
	Table  Table
	Key    string
	Record Record // nil for a deletion

	replaced    Record // the pending change that it took the place of
	hadReplaced bool
}

// journal lists the writes of the log entry that is being applied.
type journal struct {
	isOpen bool
	writes []Write
}

// OpenJournal starts to list writes. The store must not be frozen until CloseJournal.
func (s *Store) OpenJournal() { s.journal.isOpen = true }

// Journal returns the writes since OpenJournal, oldest first. The slice is valid until the next change to the store.
func (s *Store) Journal() []Write { return s.journal.writes }

// CloseJournal forgets the list. The writes themselves stay.
func (s *Store) CloseJournal() {
	clear(s.journal.writes)
	s.journal = journal{writes: s.journal.writes[:0]}
}

func (j *journal) note(write Write) {
	if j.isOpen {
		j.writes = append(j.writes, write)
	}
}

// UndoLast takes back the journal's last write, and returns it.
func (s *Store) UndoLast() Write {
	last := len(s.journal.writes) - 1
	write := s.journal.writes[last]
	s.journal.writes[last] = Write{}
	s.journal.writes = s.journal.writes[:last]
	if write.hadReplaced {
		s.pending[write.Table].Set(write.Key, write.replaced)
	} else {
		s.pending[write.Table].Delete(write.Key)
	}
	return write
}
