// Package cell runs one node of a city's Raft cell. It wires the node's parts together, and is how
// the rest of the program writes to the city's state and reads it.
//
// Begin with [Start] in start.go, which makes the parts and starts their loops. Then follow a write from
// [Node.Submit], a read from [Node.CatchUp], and the leader's work from leadership.go.
//
// Each part is a package that owns its data and knows nothing of [Node]:
//
//   - The state: replica holds this node's copy, and datadir knows its files.
//   - Raft: consensus runs the library, election decides who campaigns, and membership changes the members.
//     snapshots and disk store Raft's data.
//   - Other nodes: wire is the port, peer the calls between nodes, and refill the copying of a state.
//   - Safety: compare finds replicas that differ, diskhealth finds a stuck or damaged disk, and repair
//     checks the files at each start. repair also has the offline tools, such as a restore from a backup.
//   - Losing the whole cell: backup/shipping keeps the continuous backup, and founding keeps the city from starting again empty.
//   - Personal data: erasure clears the node's files of what has been erased.
//   - Time: clock is the time of day as most of the cell has it.
//   - Questions that any node answers: marketplace, search and positions.
//   - The leader's work: budget bounds what one caller stores, survey measures a command, and proposer puts it in the log.
//     timers, payments, payouts, dispatch and relay act on the state.
package cell

import (
	"log/slog"
	"sync/atomic"

	"tiffin/cell/backup/shipping"
	"tiffin/cell/clock"
	"tiffin/cell/compare"
	"tiffin/cell/consensus"
	"tiffin/cell/datadir"
	"tiffin/cell/election"
	"tiffin/cell/erasure"
	"tiffin/cell/marketplace"
	"tiffin/cell/membership"
	"tiffin/cell/positions"
	"tiffin/cell/replica"
	"tiffin/cell/search"
	"tiffin/cell/wire"
	"tiffin/configs"
)

// Node is one member of a cell.
type Node struct {
	// These parts are for callers to use directly.
	Clock       *clock.Cell
	Marketplace *marketplace.Marketplace
	Menus       *search.Index
	Positions   *positions.Tracker

	config      configs.Node
	log         *slog.Logger
	dir         datadir.Dir
	credentials *wire.Credentials
	city        city
	lifetime    *lifetime
	closeOnce   func() error

	replica  *replica.Replica
	raft     *consensus.Raft
	elector  *election.Elector
	monitor  *membership.Monitor
	forks    *compare.Forks
	comparer *compare.Comparer
	backups  backups
	shipper  *shipping.Shipper // nil unless there is a store

	erasures   atomic.Pointer[erasure.Finisher] // nil until the node has started, and in memory
	leadership atomic.Pointer[leadership]       // nil unless this node leads
}
