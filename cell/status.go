package cell

import (
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/configs"
	"tiffin/raftfsm"
)

// Status is a node's view of its cell.
type Status struct {
	Role                         string
	Leader                       configs.Member // zero if none is known
	Term, Applied, SnapshotIndex uint64
	Restores                     uint64        // states taken from a peer since the node started
	ClockSkew                    time.Duration // how far this host's clock is ahead of the cell's
	DiskStuck                    bool
}

// Status needs no leader.
func (n *Node) Status() Status {
	status := Status{
		Role:          strings.ToLower(n.consensus.State().String()),
		Leader:        n.Leader(),
		Term:          n.consensus.CurrentTerm(),
		SnapshotIndex: n.consensus.snapshotIndex(),
		Restores:      n.restores.Load(),
		ClockSkew:     n.time.skew(),
		DiskStuck:     n.isAside(),
	}
	// Raft itself, waiting for the disk, has yet to notice.
	if status.DiskStuck {
		status.Role = "follower"
	}
	n.View(func(s *raftfsm.State) { status.Applied = s.Applied() })
	return status
}

// Leader is the member that this node takes for the leader, or zero.
func (n *Node) Leader() configs.Member {
	_, id := n.consensus.LeaderWithID()
	if id == "" || n.isAside() {
		return configs.Member{}
	}
	leader, known := findMember(n.Members(), string(id))
	if !known { // a node that is catching up has yet to hear who the members are
		leader, _ = findMember(membersOf(raft.Configuration{}, n.config.Members), string(id))
	}
	return leader.Member
}

// Identity is the node's certificate, or nil without TLS.
func (n *Node) Identity() *configs.Identity { return n.credentials.identity }
