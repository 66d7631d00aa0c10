package state

// A cell has one replicated version, which says what an apply does and which format its state has.
// Nodes of two releases may share a cell, so a release behaves as the cell's version says, and not as
// its own newest. The leader raises the version once every member can follow, and it never falls.

// The versions.
const (
	// Version1 is how every city is founded.
	Version1 = 1
	// Version2 keeps a digest of each entry's writes, extends windows in batches, and sets faulty orders aside.
	Version2 = 2

	// LatestVersion is the highest that this release knows.
	LatestVersion = Version2
)

// Version returns the cell's version. It is stored as the state's format, so that an
// earlier release refuses to open a state that it would go on to fork.
func (s *shared) Version() int { return s.meta.Format }

// RaiseVersion moves the cell to a later version. An earlier one changes nothing.
func (t *Txn) RaiseVersion(to int) {
	t.OnCommit(func() { t.raiseVersion(to) })
}

func (s *shared) raiseVersion(to int) {
	if s.Version() == Version1 && to > Version1 {
		s.startRecount()
		s.noteVersion1Receipts()
	}
	s.meta.Format = max(s.meta.Format, to)
}
