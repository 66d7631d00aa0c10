package api

import "time"

// NodeStatus is the reply of a node's own GET /status, which routers do not serve.
type NodeStatus struct {
	ID   string `json:"id"`
	City string `json:"city"`
	// The node's role in Raft: leader, follower or candidate.
	Role string `json:"role"`
	// The leader's id. It is empty while there is no leader.
	Leader        string `json:"leader"`
	Term          uint64 `json:"term"`
	AppliedIndex  uint64 `json:"appliedIndex"`
	SnapshotIndex uint64 `json:"snapshotIndex"`
	// The replicated version of the cell's behaviour.
	CellVersion int `json:"cellVersion"`

	// How many times the node has taken its state from a peer since it started.
	Restores uint64 `json:"restores"`
	// How far the host's clock is ahead of the cell's.
	ClockSkewSeconds float64 `json:"clockSkewSeconds"`
	DiskStuck        bool    `json:"diskStuck"`
	Forks
	ProviderTrouble
	Founding
}

// Founding is what keeps an empty node from founding its city.
type Founding struct {
	// Why the node waits, and what to do. It is there while no node that answers has data, and the city may have existed before.
	FoundingObjection string `json:"foundingObjection,omitempty"`
}

// ProviderTrouble is something that an operator must put right before payments can go on. Only the leader has it.
type ProviderTrouble struct {
	// The payment provider's last rejection of a request as invalid. It goes once such requests succeed again.
	ProviderError   string    `json:"providerError,omitempty"`
	ProviderErrorAt time.Time `json:"providerErrorAt,omitzero"`
}

// Forks is what a node knows about replicas whose states differ.
type Forks struct {
	// This is `odd` while the node is stopping because its state differs from the majority's. It is `no_majority`
	// while its state differs from a peer's and no majority shows which is right.
	Fork string `json:"fork,omitempty"`
	// When the node's state last differed from the majority's, and was replaced.
	LastForkAt time.Time `json:"lastForkAt,omitzero"`
}
