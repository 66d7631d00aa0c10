package api

import (
	"fmt"
	"time"

	"tiffin/raftfsm/refusal"
)

// The operations on a cell's members.
var (
	GetCell = declare(Operation[None, Cell]{
		Route: Route{
			Name:                    "getCell",
			Method:                  get,
			Path:                    "/cities/{id}/cell",
			Roles:                   operators,
			City:                    CityInID,
			ServedBeforeFirstLeader: true,
			Section:                 cellsSection,
			Summary:                 "Read the health of a city's nodes",
			Description: "The reply also lists what needs a person, and what the city lacks for going live. Any node can " +
				"answer, even while the city has no leader.",
		},
		ExampleReply: Cell{
			City:              exampleCityID,
			Leader:            "blr-1",
			CellVersion:       2,
			FailuresTolerable: 1,
			Members:           []Node{exampleNode(1, "leader"), exampleNode(2, "follower"), exampleNode(3, "follower")},
			PlacedOrders:      48210,
			Concerns:          exampleConcerns,
			Backlog: Backlog{
				LiveOrders:                212,
				OpenQuotes:                57,
				WaitingChildren:           9,
				ProviderCalls:             2,
				OldestProviderCallSeconds: 0.3,
			},
		},
	})

	AddCellMember = declare(Operation[NodeBody, None]{
		Route: Route{
			Name:       "addCellMember",
			Method:     put,
			Path:       "/cities/{id}/members/{member}",
			Roles:      operators,
			City:       CityInID,
			Leader:     true,
			IgnoresKey: true,
			Parameters: []Parameter{nodeIDInPath},
			Section:    cellsSection,
			Summary:    "Add a node",
			Description: "Start the node first, with an empty data directory. It gets its vote once it has caught up. Adding a " +
				"node that is already a member changes nothing.",
			Errors: []refusal.Code{refusal.WrongState},
		},
		ExampleRequest: exampleNode(4, "").NodeBody,
	})

	RemoveCellMember = declare(Operation[None, None]{
		Route: Route{
			Name:       "removeCellMember",
			Method:     del,
			Path:       "/cities/{id}/members/{member}",
			Roles:      operators,
			City:       CityInID,
			Leader:     true,
			IgnoresKey: true,
			Parameters: []Parameter{nodeIDInPath},
			Section:    cellsSection,
			Summary:    "Remove a node",
			Description: "The request is refused if the remaining nodes could not form a majority. Removing a node again " +
				"changes nothing.",
			Errors: []refusal.Code{refusal.WrongState},
		},
	})

	TransferLeader = declare(Operation[LeaderBody, None]{
		Route: Route{
			Name:             "transferLeader",
			Method:           put,
			Path:             "/cities/{id}/leader",
			Roles:            operators,
			City:             CityInID,
			Leader:           true,
			IgnoresKey:       true,
			Section:          cellsSection,
			Summary:          "Make a node the leader",
			Errors:           []refusal.Code{refusal.WrongState},
			ReplyDescription: "That node is the leader.",
		},
		ExampleRequest: LeaderBody{Member: "blr-2"},
	})
)

// Cell is the state of a city's nodes, and the work that the city has in progress.
type Cell struct {
	City string `json:"city"`
	// The leader's id. It is empty while there is no leader.
	Leader string `json:"leader"`
	// The version of the cell's behaviour. It rises once every member runs a release that supports the next version,
	// and it never falls.
	CellVersion int `json:"cellVersion"`
	// How many more nodes may fail. Below 0, too few are left for a majority.
	FailuresTolerable int     `json:"failuresTolerable"`
	Members           []Node  `json:"members"`
	Backlog           Backlog `json:"backlog"`
	// The number of orders that have been placed since the city was founded.
	PlacedOrders   uint64 `json:"placedOrders"`
	OrdersPaused   bool   `json:"ordersPaused"`
	PaymentsPaused bool   `json:"paymentsPaused"`
	Concerns
}

// Node is a member of a cell. A node that is down has a `failure`, and its figures are 0.
type Node struct {
	ID string `json:"id"`
	NodeBody
	Role    string `json:"role" enum:"NodeRole"`
	Voter   bool   `json:"voter"`
	Failure string `json:"failure,omitempty"`

	Release string `json:"release,omitempty"`
	// The highest `cellVersion` that the node's release supports.
	LatestCellVersion int    `json:"latestCellVersion,omitzero"`
	Term              uint64 `json:"term"`
	AppliedIndex      uint64 `json:"appliedIndex"`
	// How many log entries the node is behind the most advanced member.
	LagEntries           uint64    `json:"lagEntries"`
	DiskFreeBytes        uint64    `json:"diskFreeBytes"`
	DiskBytes            uint64    `json:"diskBytes"`
	StateBytes           int64     `json:"stateBytes"`
	ClockSkewSeconds     float64   `json:"clockSkewSeconds"`
	CertificateExpiresAt time.Time `json:"certificateExpiresAt,omitzero"`
	Forks
	ProviderTrouble
	Founding
}

// Backlog is the work that a city has in progress.
type Backlog struct {
	LiveOrders int `json:"liveOrders"`
	// The number of orders that Tiffin stopped working on because of a bug. They have the flag `set_aside`.
	OrdersSetAside int `json:"ordersSetAside"`
	OpenQuotes     int `json:"openQuotes"`
	// The number of children that are waiting for a courier.
	WaitingChildren           int     `json:"waitingChildren"`
	ProviderCalls             int     `json:"providerCalls"`
	OldestProviderCallSeconds float64 `json:"oldestProviderCallSeconds"`
	// The lag of whichever is furthest behind, of Kafka and the city's webhooks. Restaurants' webhooks do not count.
	ConsumerLagSeconds float64 `json:"consumerLagSeconds"`
}

// NodeBody is the addresses of a node. Either may be left out if the leader's configuration file lists the node.
type NodeBody struct {
	// The host and port that the node's peers dial.
	Raft string `json:"raft,omitempty"`
	// The URL at which the node serves the API.
	URL string `json:"url,omitempty"`
}

// LeaderBody is the id of the node that is to become the leader.
type LeaderBody struct {
	Member string `json:"member"`
}

var nodeIDInPath = inPath("member", Text, "The node's id.", "blr-4")

func exampleNode(number int, role string) Node {
	return Node{
		ID:            fmt.Sprint("blr-", number),
		NodeBody:      NodeBody{Raft: fmt.Sprintf("10.0.0.1%d:7001", number), URL: fmt.Sprintf("https://10.0.0.1%d:7000", number)},
		Role:          role,
		Voter:         true,
		Term:          4,
		AppliedIndex:  731902,
		DiskFreeBytes: 80 << 30,
		DiskBytes:     100 << 30,
		StateBytes:    310 << 20,
	}
}
