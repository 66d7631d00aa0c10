package peer

// Erasures is how far a node has come in finishing its city's erasures, which are numbered from 1.
type Erasures struct {
	// Finished is the last of those that its files hold nothing of, and that its backup store has a note of.
	Finished   uint64
	WaitingFor string // why a later one is not finished, if the node knows of one
	IsFailing  bool   // WaitingFor is a failure, and not work that is going on
}
