package cell

import (
	"context"
	"slices"

	"tiffin/cell/consensus"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/configs"
)

// Members is the cell as this node last saw it.
func (n *Node) Members() []peer.Member { return n.raft.Peers.Members() }

// Leader is the member that this node takes for the leader, or zero.
func (n *Node) Leader() configs.Member { return n.raft.LeaderMember() }

// Healths asks every member how it is.
func (n *Node) Healths(ctx context.Context) []membership.Health { return n.monitor.Healths(ctx) }

// AddMember adds a node that is running and empty. It gets its vote once it has caught up. Adding it again changes nothing.
func (n *Node) AddMember(ctx context.Context, member configs.Member) error {
	l := n.leadership.Load()
	if l == nil {
		return consensus.ErrNotLeader
	}
	return l.members.Add(ctx, member)
}

// RemoveMember takes a node out, unless the rest could not go on without it. Removing it again changes nothing.
func (n *Node) RemoveMember(ctx context.Context, id string) error {
	l := n.leadership.Load()
	if l == nil {
		return consensus.ErrNotLeader
	}
	return l.members.Remove(ctx, id)
}

// TransferLeader makes a member the leader. If that is this node, it changes nothing.
func (n *Node) TransferLeader(ctx context.Context, id string) error {
	l := n.leadership.Load()
	if l == nil {
		return consensus.ErrNotLeader
	}
	return l.members.TransferLeader(ctx, id)
}

// HandOver passes leadership to the first follower that has the whole log. It does nothing unless this node leads.
func (n *Node) HandOver() {
	l := n.leadership.Load()
	if l == nil || n.raft.IsSuspended() || n.lifetime.ctx.Err() != nil {
		return
	}
	candidates := slices.DeleteFunc(n.raft.Peers.Voters(), func(m peer.Member) bool { return m.ID == n.config.ID })
	if len(candidates) == 0 {
		return
	}
	if err := l.members.HandOverTo(candidates); err != nil {
		n.log.Warn("could not hand leadership over", "error", err)
	}
}
