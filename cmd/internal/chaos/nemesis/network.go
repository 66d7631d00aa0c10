package nemesis

import (
	"fmt"
	"time"

	"tiffin/httpd/api"
)

// spoil changes some links, and returns once that has touched their traffic.
func spoil(edit func(*link, *condition), links ...*link) error {
	touched := func() (sum int64) {
		for _, l := range links {
			sum += l.spoilt.Load()
		}
		return sum
	}
	before := touched()
	for _, l := range links {
		l.change(func(c *condition) { edit(l, c) })
	}
	return await("any traffic met the fault", func() bool { return touched() > before })
}

// linksOf is the links between a node and some others, whichever side dials.
func (e *episode) linksOf(node string, peers ...string) (links []*link) {
	for _, peer := range peers {
		links = append(links, e.links[path{node, peer}], e.links[path{peer, node}])
	}
	return links
}

func (e *episode) allLinks() (links []*link) {
	for _, l := range e.links {
		links = append(links, l)
	}
	return links
}

func holdBothWays(_ *link, c *condition) { c.holdsOut, c.holdsBack = true, true }

func (e *episode) partitionAll() (string, error) {
	return "every node from every other", spoil(holdBothWays, e.allLinks()...)
}

// isolateLeader leaves the router and the readers their way to it.
func (e *episode) isolateLeader() (string, error) {
	if err := spoil(holdBothWays, e.linksOf(e.leader, e.others(e.leader)...)...); err != nil {
		return e.leader, err
	}
	return e.leader, e.awaitStatus(e.follower(), "follows another leader", func(status api.NodeStatus) bool {
		return status.Leader != "" && status.Leader != e.leader
	})
}

// partitionPair leaves the third node in touch with both. Half the time the link refuses, as a firewall may.
func (e *episode) partitionPair() (string, error) {
	follower := e.follower()
	target, links := e.leader+" from "+follower, e.linksOf(e.leader, follower)
	if e.IntN(2) == 0 {
		return target, spoil(holdBothWays, links...)
	}
	return target + ", refusing", spoil(func(_ *link, c *condition) { c.refuses = true }, links...)
}

// partitionOneWay holds all that a node sends, or all that is sent to it.
func (e *episode) partitionOneWay() (string, error) {
	node, mute := e.anyNode(), e.IntN(2) == 0
	dials := map[*link]bool{}
	for _, peer := range e.others(node) {
		dials[e.links[path{node, peer}]] = true
	}
	target := "to " + node
	if mute {
		target = "from " + node
	}
	return target, spoil(func(l *link, c *condition) {
		c.holdsOut, c.holdsBack = dials[l] == mute, dials[l] != mute
	}, e.linksOf(node, e.others(node)...)...)
}

func (e *episode) delay() (string, error) {
	by := e.between(10*time.Millisecond, 60*time.Millisecond).Round(time.Millisecond)
	return fmt.Sprint("every link, by ", by), spoil(func(_ *link, c *condition) { c.delay = by }, e.allLinks()...)
}

// leaveBehind isolates a follower until no log can bring it up to date, and then lets it back.
func (e *episode) leaveBehind(node string) error {
	const underWay = 160 // entries that are held on the way to it
	links := e.linksOf(node, e.others(node)...)
	if err := spoil(holdBothWays, links...); err != nil {
		return err
	}
	last, err := e.Status(e.leader)
	for _, peer := range e.others(node) {
		if err == nil {
			err = e.awaitStatus(peer, "has compacted its log", func(status api.NodeStatus) bool {
				return status.SnapshotIndex > last.AppliedIndex+trailingEntries+underWay
			})
		}
	}
	for _, l := range links {
		l.change(func(c *condition) { c.holdsOut, c.holdsBack = false, false })
	}
	return err
}

func (e *episode) forceSnapshot() (string, error) {
	node := e.follower()
	before, err := e.Status(node)
	if err == nil {
		err = e.leaveBehind(node)
	}
	if err != nil {
		return node, err
	}
	return node, e.awaitStatus(node, "has installed a snapshot", func(status api.NodeStatus) bool { return status.Restores > before.Restores })
}

func (e *episode) slowProvider() (string, error) {
	by := e.between(300*time.Millisecond, 1500*time.Millisecond).Round(100 * time.Millisecond)
	_, err := e.spoilProvider(condition{delay: by})
	return fmt.Sprint("the sandbox, by ", by, " each way"), err
}

func (e *episode) spoilProvider(how condition) (string, error) {
	return "the sandbox", spoil(func(_ *link, c *condition) { *c = how }, e.provider)
}
