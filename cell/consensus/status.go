package consensus

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/hashicorp/raft"

	"tiffin/cell/peer"
	"tiffin/configs"
)

// IsSuspended tells whether the node has cut itself off from its cell, as it does while its disk is stuck.
func (r *Raft) IsSuspended() bool { return r.Port != nil && r.Port.IsSuspended() }

// LeaderMember is the member that this node takes for the leader, or zero.
func (r *Raft) LeaderMember() configs.Member {
	_, id := r.LeaderWithID()
	if id == "" || r.IsSuspended() {
		return configs.Member{}
	}
	leader, known := peer.Find(r.Peers.Members(), string(id))
	if !known {
		// A node that is catching up has yet to hear who the members are.
		leader, _ = peer.Find(peer.Listed(r.options.Config.Members), string(id))
	}
	return leader.Member
}

// LeaderLink is the connection to the leader. It is nil if this node leads, or knows no leader.
func (r *Raft) LeaderLink() *peer.Link {
	if leader := r.LeaderMember(); leader.ID != "" && leader.ID != r.Peers.Self() {
		return r.Peers.Link(leader)
	}
	return nil
}

// HasHistory tells whether the log has more than its first entry, which only lists the members,
// and which a node writes by itself.
func (r *Raft) HasHistory() bool { return r.LastIndex() > 1 }

// Header is what this node's requests to its peers start with.
func (r *Raft) Header() raft.RPCHeader {
	id := r.options.Config.ID
	address := r.transport.EncodePeer(raft.ServerID(id), r.transport.LocalAddr())
	return raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(id), Addr: address}
}

// LoggedVoters returns the voters according to the log alone, so it is empty on a node that has yet to hear of any.
func (r *Raft) LoggedVoters() []raft.Server { return slices.Collect(votersOf(r.configuration())) }

func (r *Raft) configuration() raft.Configuration { return r.GetConfiguration().Configuration() }

// votersOf is an iterator and not a slice, so that a read allocates nothing for it.
func votersOf(configuration raft.Configuration) iter.Seq[raft.Server] {
	return func(yield func(raft.Server) bool) {
		for _, server := range configuration.Servers {
			if server.Suffrage == raft.Voter && !yield(server) {
				return
			}
		}
	}
}

// SnapshotIndex is the last entry that the newest snapshot covers.
func (r *Raft) SnapshotIndex() uint64 { return statOf(r.Stats(), "last_snapshot_index") }

// LogEnd is the last entry of a log. Voters compare it to decide whose log is later.
type LogEnd struct{ Term, Index uint64 }

func (e LogEnd) compare(other LogEnd) int {
	return cmp.Or(cmp.Compare(e.Term, other.Term), cmp.Compare(e.Index, other.Index))
}

// LogEnd returns the end of this node's log, or of its snapshot if that is further on.
func (r *Raft) LogEnd() LogEnd { return endOfLog(r.Raft) }

func endOfLog(node *raft.Raft) LogEnd {
	stats := node.Stats()
	entry := LogEnd{Term: statOf(stats, "last_log_term"), Index: statOf(stats, "last_log_index")}
	snapshot := LogEnd{Term: statOf(stats, "last_snapshot_term"), Index: statOf(stats, "last_snapshot_index")}
	if snapshot.Index > entry.Index {
		return snapshot
	}
	return entry
}

func statOf(stats map[string]string, name string) uint64 {
	number, _ := strconv.ParseUint(stats[name], 10, 64)
	return number
}
