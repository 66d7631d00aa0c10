// Package compare finds out whether a cell's replicas hold the same state, and acts if they do not.
// "Comparing replicas" in docs/raft.md gives the rules.
//
// Start with [Comparer], which runs on every node. It compares running digests (digests.go) and hashes of the
// whole state (states.go), which the [Auditor] makes. [Forks] remembers the findings, and stops a node that is
// outvoted. [Leader] adds the leader's share: it holds provider calls back until a majority agrees, orders
// comparisons of whole states, and raises the cell's version.
package compare

import (
	"sync/atomic"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/cell/replica"
)

// Comparer compares one node's state with the voters'.
type Comparer struct {
	replica *replica.Replica
	peers   *peer.Group
	auditor *Auditor
	forks   *Forks

	agreedUpTo   atomic.Uint64  // a majority is known to have this node's digest at this entry
	newVerdict   wait.Broadcast // wakes those who wait for agreement
	digestWanted wait.Signal    // asks for a comparison before the next one is due
}

// New returns a Comparer, which does nothing until its loops are run.
func New(local *replica.Replica, peers *peer.Group, auditor *Auditor, forks *Forks) *Comparer {
	return &Comparer{replica: local, peers: peers, auditor: auditor, forks: forks, digestWanted: wait.NewSignal()}
}

func (c *Comparer) record(outcome verdict, index uint64, about *dispute) {
	c.forks.record(outcome, index, about)
	c.newVerdict.Notify()
}
