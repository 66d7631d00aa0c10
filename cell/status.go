package cell

import (
	"context"
	"os"
	"strings"

	"tiffin/cell/datadir"
	"tiffin/cell/peer"
	"tiffin/cell/roads"
	"tiffin/configs"
	"tiffin/raftfsm/state"
)

// Status is this node's view of its cell. It needs no leader.
func (n *Node) Status() peer.Status {
	status := peer.Status{
		Role:          strings.ToLower(n.raft.State().String()),
		Leader:        n.Leader(),
		Term:          n.raft.CurrentTerm(),
		SnapshotIndex: n.raft.SnapshotIndex(),
		Restores:      n.replica.Restores(),
		ClockSkew:     n.Clock.Skew(),
		DiskStuck:     n.raft.IsSuspended(),
		Fork:          n.Fork(),
		LastForkAt:    n.forks.LastAt(),

		FoundingObjection: n.raft.Newcomer.Objection(),
	}
	// Raft keeps its old role while it waits for the disk, and for a while after it has lost an election.
	hasLostElection := status.Role == "candidate" && status.Leader.ID != ""
	if status.DiskStuck || hasLostElection {
		status.Role = "follower"
	}
	if l := n.leadership.Load(); l != nil {
		trouble := l.payments.Trouble()
		status.ProviderError = trouble.Reason
		status.ProviderErrorAt = trouble.At
	}
	n.View(func(s *state.View) {
		status.Applied = s.Applied()
		status.CellVersion = s.Version()
	})
	return status
}

// Report is Status with what else peers and operators ask about a node. It needs no leader.
func (n *Node) Report() peer.Report {
	free, size := n.dir.Space()
	report := peer.Report{
		ID:                   n.config.ID,
		Release:              configs.Release(),
		Status:               n.Status(),
		Members:              n.raft.Peers.Refresh(),
		Catching:             n.raft.Newcomer.IsCatchingUp(),
		HasBelonged:          n.raft.HasHistory(),
		LatestVersion:        state.LatestVersion,
		StateCompared:        n.replica.IsCompared(),
		DiskFreeBytes:        uint64(free),
		DiskBytes:            uint64(size),
		CertificateExpiresAt: n.Identity().ExpiresAt(),
		Setup:                peer.SetupOf(&n.config),
		Backup:               n.Backup(),
		Erasures:             n.erasuresReport(),
	}
	if file, err := os.Stat(n.dir.File(datadir.StateFile)); err == nil {
		report.StateBytes = file.Size()
	}
	return report
}

// Fork says whether this node's state is known to differ from a peer's.
func (n *Node) Fork() peer.Fork { return n.forks.Current() }

// Audits asks every member for its audit of a checkpoint.
func (n *Node) Audits(ctx context.Context, checkpoint uint64) []peer.Audit {
	return n.comparer.Audits(ctx, checkpoint)
}

// Identity is the node's certificate, or nil without TLS.
func (n *Node) Identity() *configs.Identity { return n.credentials.Identity() }

// MapsStats says how the maps provider is doing.
func (n *Node) MapsStats() roads.Stats { return n.city.roads.Stats() }
