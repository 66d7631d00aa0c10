// Package peer knows who the other nodes of a cell are, and carries the calls between nodes that are not Raft's own.
//
// Start with [Group], which lists the members and keeps a [Link] to each. protocol.go has every call and
// messages.go every reply. Nodes of different releases exchange these, so the names in those two files are fixed.
package peer

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
	"tiffin/cell/wire"
	"tiffin/configs"
)

// RefreshInterval is how often a node should call [Group.Refresh].
const RefreshInterval = 50 * time.Millisecond

// Options configures a Group.
type Options struct {
	Self      string                    // this node's id
	Listed    []configs.Member          // the members in its config file
	Logged    func() raft.Configuration // returns the latest configuration in its log
	Port      *wire.Port                // nil in a cell that has no network
	OnRefresh func(voterIDs []string)
}

// Group is the members of a cell as this node last saw them, with a connection to each.
type Group struct {
	options Options
	members atomic.Pointer[[]Member]
	links   sync.Map // of *Link, by configs.Member
}

// NewGroup reads the members for the first time.
func NewGroup(options Options) *Group {
	g := &Group{options: options}
	g.Refresh()
	return g
}

// Refresh reads the members from the log again, and returns them.
func (g *Group) Refresh() []Member {
	members := MembersOf(g.options.Logged(), g.options.Listed)
	g.members.Store(&members)
	g.options.OnRefresh(VoterIDs(members))
	return members
}

// Self is this node's id.
func (g *Group) Self() string { return g.options.Self }

// Members returns a shared slice, which the caller must not change.
func (g *Group) Members() []Member { return *g.members.Load() }

// Voters returns the members that have a vote, which may include this node.
func (g *Group) Voters() []Member {
	return slices.DeleteFunc(slices.Clone(g.Members()), func(m Member) bool { return !m.Voter })
}

// Others returns all members except this node.
func (g *Group) Others() []Member {
	return slices.DeleteFunc(slices.Clone(g.Members()), func(m Member) bool { return m.ID == g.Self() })
}

// Link returns the connection to a node, which need not be a member yet.
func (g *Group) Link(member configs.Member) *Link {
	link, known := g.links.Load(member)
	if !known {
		link, _ = g.links.LoadOrStore(member, &Link{port: g.options.Port, id: member.ID, address: member.Raft})
	}
	return link.(*Link)
}

// WithEach runs work in a goroutine for each other member, including those that join later. The context that
// work is given ends when its member leaves. WithEach returns once ctx has ended and all work has returned.
func (g *Group) WithEach(ctx context.Context, work func(ctx context.Context, link *Link)) {
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[*Link]context.CancelFunc{}
	wait.NowAndEvery(ctx, RefreshInterval, func() {
		var current []*Link
		for _, member := range g.Others() {
			link := g.Link(member.Member)
			current = append(current, link)
			if stops[link] == nil {
				whileMember, stop := context.WithCancel(ctx)
				stops[link] = stop
				running.Go(func() { work(whileMember, link) })
			}
		}
		for link, stop := range stops {
			if !slices.Contains(current, link) {
				stop()
				delete(stops, link)
			}
		}
	})
}

// Close closes every link's connection.
func (g *Group) Close() {
	for _, link := range g.links.Range {
		link.(*Link).drop(nil)
	}
}
