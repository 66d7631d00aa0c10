package peer

import "time"

// Backup is a node's account of its backup store. It is zero for a node that has none.
type Backup struct {
	Store     string // its URL or directory
	OnOwnDisk bool   // it is on this node's own host, and would be lost with it

	// Lag is how long the oldest write that the store lacks has waited. In a healthy cell it stays under 2 seconds.
	Lag     time.Duration
	Failure string // why the store could not be used, until it has been used again

	FullAt       time.Time // the moment of the newest full state; zero while the store has none of this cell
	CheckedAt    time.Time // when the store was last checked by a restore; zero if it never was
	CheckFailure string    // what that check found wrong
	CheckOverdue bool      // no check has finished for twice as long as is usual

	// The nodes use the rest to share the work.
	Token       string // what this process has written to its store, by which a peer tells whether it has the same one
	History     string
	Shipped     uint64 // the entry up to which the store can restore
	ShippedAt   time.Time
	Leads       bool
	SavingState bool
}
