package api

import (
	"time"

	"tiffin/raftfsm/logtime"
)

// Cell is the reply of GET /cities/{id}/cell. Any node gives it, with or without a leader.
type Cell struct {
	City   string `json:"city"`
	Leader string `json:"leader"` // its id, or empty
	// FailuresTolerable is how many more members may fail. Below 0, too few are left for a majority.
	FailuresTolerable int     `json:"failuresTolerable"`
	Members           []Node  `json:"members"`
	Backlog           Backlog `json:"backlog"`
	PlacedOrders      uint64  `json:"placedOrders"` // ever
	OrdersPaused      bool    `json:"ordersPaused"`
	PaymentsPaused    bool    `json:"paymentsPaused"`
}

// Node is a member of a cell. One that is down has a failure, and no figures.
type Node struct {
	ID string `json:"id"`
	NodeBody
	Role    string `json:"role"` // leader, follower, candidate, joining, stuck or down
	Voter   bool   `json:"voter"`
	Failure string `json:"failure,omitempty"`

	Release              string    `json:"release,omitempty"`
	Term                 uint64    `json:"term"`
	AppliedIndex         uint64    `json:"appliedIndex"`
	LagEntries           uint64    `json:"lagEntries"` // behind the member that is furthest
	DiskFreeBytes        uint64    `json:"diskFreeBytes"`
	DiskBytes            uint64    `json:"diskBytes"`
	StateBytes           int64     `json:"stateBytes"`
	ClockSkewSeconds     float64   `json:"clockSkewSeconds"`
	CertificateExpiresAt time.Time `json:"certificateExpiresAt,omitzero"`
}

// Backlog is the work that a city has in hand.
type Backlog struct {
	LiveOrders                int     `json:"liveOrders"`
	OpenQuotes                int     `json:"openQuotes"`
	WaitingChildren           int     `json:"waitingChildren"` // for a courier
	ProviderCalls             int     `json:"providerCalls"`
	OldestProviderCallSeconds float64 `json:"oldestProviderCallSeconds"`
	ConsumerLagSeconds        float64 `json:"consumerLagSeconds"` // of the one that is furthest behind, restaurants' aside
}

// NodeBody is the body of PUT /cities/{id}/members/{member}.
type NodeBody struct {
	Raft string `json:"raft,omitempty"`
	URL  string `json:"url,omitempty"`
}

// LeaderBody is the body of PUT /cities/{id}/leader.
type LeaderBody struct {
	Member string `json:"member"`
}

// SuspensionBody is the body of PUT /restaurants/{id}/suspension and /couriers/{id}/suspension.
type SuspensionBody struct {
	Suspended *bool `json:"suspended"`
}

// Recovery is the reply of GET /cities/{id}/recovery: the last time that it was restored or recovered, if ever.
type Recovery struct {
	At             logtime.Time `json:"at,omitzero"`
	StateOf        logtime.Time `json:"stateOf,omitzero"` // the last moment that it still knew of
	PaymentsPaused bool         `json:"paymentsPaused"`
	// An order that the city lacks was lost if its id lies between these.
	LostFrom  string `json:"lostFrom,omitempty"`
	LostUntil string `json:"lostUntil,omitempty"`
}

// ResumeBody is the body of POST /cities/{id}/recovery/resume-payments.
type ResumeBody struct {
	LastOrderID string `json:"lastOrderId,omitempty"` // the highest that the provider has seen
}

// What a router must know of a backup to pass it on.
const (
	BackupType = "application/zstd"
	// BackupHead is followed by chunks, so that a reply which is cut short shows as such.
	BackupHead = "HTTP/1.1 200 OK\r\nContent-Type: " + BackupType + "\r\nCache-Control: no-store\r\nTransfer-Encoding: chunked\r\n" +
		"X-Accel-Buffering: no\r\nConnection: close\r\n\r\n"
	// BackupPatience is the longest that either side may be silent. A node first reads its whole state.
	BackupPatience = 15 * time.Minute
)
