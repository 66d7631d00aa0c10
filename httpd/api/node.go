package api

import "tiffin/raftfsm/logtime"

// NodeStatus is the reply of a node's GET /status.
type NodeStatus struct {
	ID            string `json:"id"`
	City          string `json:"city"`
	Role          string `json:"role"`   // leader, follower or candidate
	Leader        string `json:"leader"` // its id, or empty
	Term          uint64 `json:"term"`
	AppliedIndex  uint64 `json:"appliedIndex"`
	SnapshotIndex uint64 `json:"snapshotIndex"`

	Restores         uint64  `json:"restores"`         // states taken from a peer since the node started
	ClockSkewSeconds float64 `json:"clockSkewSeconds"` // how far its host's clock is ahead of the cell's
	DiskStuck        bool    `json:"diskStuck"`
}

// Clock is the body of POST /cities/{id}/clock, which exists only on a
// virtual clock. The reply comes once the cell has moved to Now, fired the deadlines
// that are due, had every open provider call answered and run one round of dispatch.
// A Now that is absent or past leaves the time as it is.
type Clock struct {
	Now          logtime.Time `json:"now,omitzero"`
	SkipDispatch bool         `json:"skipDispatch,omitzero"`
}

// Stepped is the reply to a Clock.
type Stepped struct {
	Now      logtime.Time `json:"now"`
	Couriers []string     `json:"couriers"` // who have a new offer or suggestion
}
