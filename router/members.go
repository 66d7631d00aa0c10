package router

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// A city's nodes are those in the router's file, and the voters that any of them has named since.

func (c *city) nodes() []*node { return *c.members.Load() }

// configure also starts the scouts of a city that is new.
func (c *city) configure(ctx context.Context, urls []string) {
	c.regroup(func() {
		// The file may now name another cell, whose place the old one's voters would keep.
		if !slices.Equal(c.configured, urls) {
			c.configured, c.discovered = urls, nil
		}
	})
	if c.stopScouts == nil {
		ctx, c.stopScouts = context.WithCancel(ctx)
		go c.scout(ctx)
		go c.followMembers(ctx)
	}
}

// regroup keeps each node that stays, with its connections.
func (c *city) regroup(change func()) {
	c.regrouping.Lock()
	defer c.regrouping.Unlock()
	change()
	var nodes []*node
	for _, url := range slices.Concat(c.configured, c.discovered) {
		if known := nodeAt(c.nodes(), url); known == nil && nodeAt(nodes, url) == nil {
			nodes = append(nodes, newNode(url, c.id, c.identity, c.log))
		} else if nodeAt(nodes, url) == nil {
			nodes = append(nodes, known)
		}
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

// followMembers asks now and then, and at once when a reply has named a leader who is a stranger.
func (c *city) followMembers(ctx context.Context) {
	ticks := time.NewTicker(c.timing.membersInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
		case <-c.heardOfStranger:
		case <-ctx.Done():
			return
		}
		c.askForMembers()
		time.Sleep(roundPause) // a leader may stay a stranger
	}
}

// askForMembers asks every node, which keeps the metric of each true. It believes the leader before the rest.
func (c *city) askForMembers() {
	var voters []string
	asked := c.members.Load()
	for _, n := range *asked {
		if !n.usable(c.timing.attemptTimeout) {
			continue
		}
		var reply fasthttp.Response
		if err := n.ask(&reply, c.timing.attemptTimeout); err != nil {
			n.markDown(err)
		} else if named := strings.Fields(string(reply.Header.Peek(api.HeaderMembers))); voters == nil || strings.EqualFold(string(reply.Header.Peek(api.HeaderLeader)), n.url) {
			voters = append([]string(nil), named...)
		}
	}
	if voters != nil {
		c.regroup(func() {
			if c.members.Load() == asked { // or a reload has overtaken the answers
				c.discovered = voters
			}
		})
	}
}
