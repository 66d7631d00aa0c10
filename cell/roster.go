package cell

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/configs"
)

// Who belongs to a cell is Raft's to say. A node's file only names those who found it, and
// says where members are, so that a host can move.

const rosterInterval = 50 * time.Millisecond

// Member is a node of the cell.
type Member struct {
	configs.Member
	Voter bool // it is not still catching up to join
}

// addressOf is a member's address as Raft keeps it. Its API's URL is part of it, so that both change in one step.
func addressOf(member configs.Member) raft.ServerAddress {
	return raft.ServerAddress(strings.TrimSpace(member.Raft + " " + member.URL))
}

func membership(members []configs.Member) (configuration raft.Configuration) {
	for _, member := range members {
		configuration.Servers = append(configuration.Servers, raft.Server{ID: raft.ServerID(member.ID), Address: addressOf(member)})
	}
	return configuration
}

// membersOf goes by the file until the log has said anything.
func membersOf(configuration raft.Configuration, listed []configs.Member) (members []Member) {
	if len(configuration.Servers) == 0 {
		configuration = membership(listed)
	}
	for _, server := range configuration.Servers {
		member := Member{Member: configs.Member{ID: string(server.ID)}, Voter: server.Suffrage == raft.Voter}
		member.Raft, member.URL, _ = strings.Cut(string(server.Address), " ")
		if i := slices.IndexFunc(listed, func(m configs.Member) bool { return m.ID == member.ID }); i >= 0 {
			member.Member = listed[i]
		}
		members = append(members, member)
	}
	return members
}

// Members is the cell as this node last saw it.
func (n *Node) Members() []Member { return *n.roster.Load() }

func (n *Node) readRoster() []Member {
	members := membersOf(n.consensus.GetConfiguration().Configuration(), n.config.Members)
	n.roster.Store(&members)
	n.time.follow(voterIDs(members), n.config.ID)
	return members
}

func voterIDs(members []Member) (ids []string) {
	for _, member := range members {
		if member.Voter {
			ids = append(ids, member.ID)
		}
	}
	return ids
}

func findMember(members []Member, id string) (Member, bool) {
	if i := slices.IndexFunc(members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}

// others is the members but this node.
func (n *Node) others() []Member {
	return slices.DeleteFunc(slices.Clone(n.Members()), func(m Member) bool { return m.ID == n.config.ID })
}

// withEachPeer runs work for each other member, for as long as that is one and ctx lasts.
func (n *Node) withEachPeer(ctx context.Context, work func(ctx context.Context, peer *peerLink)) {
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[*peerLink]context.CancelFunc{}
	for wait := time.Duration(0); pause(ctx, wait); wait = rosterInterval {
		var wanted []*peerLink
		for _, member := range n.others() {
			peer := n.peers.link(member.Member)
			if wanted = append(wanted, peer); stops[peer] == nil {
				var asMember context.Context
				asMember, stops[peer] = context.WithCancel(ctx)
				running.Go(func() { work(asMember, peer) })
			}
		}
		for peer, stop := range stops {
			if !slices.Contains(wanted, peer) {
				stop()
				delete(stops, peer)
			}
		}
	}
}
