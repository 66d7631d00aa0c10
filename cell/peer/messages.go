package peer

import (
	"time"

	"tiffin/configs"
	"tiffin/raftfsm/audit"
)

// These types travel between nodes as gob, which matches fields by name and silently drops the rest.
// A field may be added, but none may be renamed. An embedded field is named after its type.

// Member is a node of the cell.
type Member struct {
	configs.Member
	Voter bool // false while a new member is catching up
}

// History is what a node tells one that has started empty.
type History struct {
	Term       uint64
	HasHistory bool // its log has more than the first entry, which only lists the members
	Leads      bool // a majority has just confirmed that it leads
	Members    []Member
	// Objection is why this node would not have the city founded, if it is empty too.
	Objection string
}

// LeaderCheck is what a node has found out about the leader of a term.
type LeaderCheck struct {
	LeaderGone bool
	LastIndex  uint64 // of the node's own log
}

// Audit is how far one node has come with the audit of a checkpoint.
type Audit struct {
	Node    string
	Pending bool
	Failure string // why there is no report
	Report  audit.Report
}

// Fork is what a node knows of replicas that differ.
type Fork string

// The values of Fork.
const (
	NoFork     Fork = ""
	Outvoted   Fork = "odd"         // a majority has another state, so this node has stopped
	NoMajority Fork = "no_majority" // a peer has another state, and no majority says which is right
)

// Status is a node's view of its cell.
type Status struct {
	Role          string
	Leader        configs.Member // zero if none is known
	Term          uint64
	Applied       uint64
	SnapshotIndex uint64
	Restores      uint64        // how many states it has taken from a peer since it started
	ClockSkew     time.Duration // how far its host's clock is ahead of the cell's
	DiskStuck     bool
	Fork          Fork
	LastForkAt    time.Time // when its own state was last outvoted, if ever
	CellVersion   int
	// FoundingObjection is why it is empty and waits, instead of founding the city. Its first sentence is the reason.
	FoundingObjection string

	// ProviderError is what the payment provider rejects the leader's calls for, until such calls succeed again.
	ProviderError   string
	ProviderErrorAt time.Time
}

// Report is what a node says about itself.
type Report struct {
	ID      string
	Release string
	Status
	Members       []Member
	Catching      bool // it started empty, and has yet to catch up
	HasBelonged   bool // its log has a cell's entries, whether or not it has applied them
	LatestVersion int  // the highest cell version that it can follow
	StateCompared bool // its whole state has matched a majority's since it last started or took a peer's state

	DiskFreeBytes        uint64
	DiskBytes            uint64
	StateBytes           int64
	CertificateExpiresAt time.Time
	Setup                Setup
	Backup               Backup
	Erasures             Erasures
}
