package router

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// nodes returns the nodes in the router's file, followed by the other voters that those have reported.
func (c *city) nodes() []*node { return *c.members.Load() }

// configure sets the city's nodes from the router's file, and starts its background watchers if it is new.
func (c *city) configure(ctx context.Context, urls []string) {
	c.updateMembers(func() {
		// A changed file may name a different cell, so the voters of the old one must be forgotten.
		if !slices.Equal(c.configured, urls) {
			c.configured = urls
			c.discovered = nil
		}
	})
	if c.stopWatchers == nil {
		ctx, c.stopWatchers = context.WithCancel(ctx)
		go c.watchForFrozenNodes(ctx)
		go c.followMembers(ctx)
	}
}

// updateMembers runs change under the lock, and rebuilds the list of nodes. A node that stays keeps its connections.
func (c *city) updateMembers(change func()) {
	c.membersMu.Lock()
	defer c.membersMu.Unlock()
	change()
	var nodes []*node
	for _, url := range slices.Concat(c.configured, c.discovered) {
		if nodeAt(nodes, url) != nil {
			continue
		}
		n := nodeAt(c.nodes(), url)
		if n == nil {
			n = newNode(url, c.id, c.identity, c.log)
		}
		nodes = append(nodes, n)
	}
	c.members.Store(&nodes)
}

func nodeAt(nodes []*node, url string) *node {
	for _, n := range nodes {
		if strings.EqualFold(n.url, url) {
			return n
		}
	}
	return nil
}

// followMembers refreshes the list of members regularly, and at once when a reply names an unknown leader.
func (c *city) followMembers(ctx context.Context) {
	ticks := time.NewTicker(c.timing.membersInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
		case <-c.unknownLeader:
		case <-ctx.Done():
			return
		}
		c.askForMembers()
		time.Sleep(roundPause) // the leader may remain unknown, which must not cause a busy loop
	}
}

// askForMembers asks the nodes who the voters are, and trusts the leader's answer over the others.
// It asks every node, which also keeps each one's node_up metric current.
func (c *city) askForMembers() {
	var voters []string
	asked := c.members.Load()
	for _, n := range *asked {
		if !n.usable(c.timing.attemptTimeout) {
			continue
		}
		var reply fasthttp.Response
		if err := n.getLivez(&reply, c.timing.attemptTimeout); err != nil {
			n.markDown(err)
			continue
		}
		isLeader := strings.EqualFold(string(reply.Header.Peek(api.HeaderLeader)), n.url)
		if voters == nil || isLeader {
			named := strings.Fields(string(reply.Header.Peek(api.HeaderMembers)))
			voters = append([]string(nil), named...) // nil if the node names none
		}
	}
	if voters != nil {
		c.updateMembers(func() {
			if c.members.Load() == asked { // otherwise a reload has made the answers out of date
				c.discovered = voters
			}
		})
	}
}
