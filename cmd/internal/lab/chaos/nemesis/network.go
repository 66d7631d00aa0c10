package nemesis

import (
	"context"
	"fmt"
	"time"

	"tiffin/httpd/api"
)

// impair changes the condition of some links, and returns once that has affected their traffic.
func impair(edit func(*link, *condition), links ...*link) error {
	touched := func() (sum int64) {
		for _, l := range links {
			sum += l.affected.Load()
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
	return "every node from every other", impair(holdBothWays, e.allLinks()...)
}

// isolateLeader cuts the leader off from its peers. The router and the workload can still reach it.
func (e *episode) isolateLeader() (string, error) {
	if err := impair(holdBothWays, e.linksOf(e.leader, e.others(e.leader)...)...); err != nil {
		return e.leader, err
	}
	return e.leader, e.awaitStatus(e.follower(), "follows another leader", func(status api.NodeStatus) bool {
		return status.Leader != "" && status.Leader != e.leader
	})
}

// partitionPair leaves the third node in touch with both. Half the time the link refuses, as a firewall may.
func (e *episode) partitionPair() (string, error) {
	follower := e.follower()
	target := e.leader + " from " + follower
	links := e.linksOf(e.leader, follower)
	if e.IntN(2) == 0 {
		return target, impair(holdBothWays, links...)
	}
	return target + ", refusing", impair(func(_ *link, c *condition) { c.refuses = true }, links...)
}

// partitionOneWay holds all that a node sends, or all that is sent to it.
func (e *episode) partitionOneWay() (string, error) {
	node := e.anyNode()
	mute := e.IntN(2) == 0
	dials := map[*link]bool{}
	for _, peer := range e.others(node) {
		dials[e.links[path{node, peer}]] = true
	}
	target := "to " + node
	if mute {
		target = "from " + node
	}
	return target, impair(func(l *link, c *condition) {
		c.holdsOut = dials[l] == mute
		c.holdsBack = dials[l] != mute
	}, e.linksOf(node, e.others(node)...)...)
}

func (e *episode) delay() (string, error) {
	by := e.between(10*time.Millisecond, 60*time.Millisecond).Round(time.Millisecond)
	err := impair(func(_ *link, c *condition) { c.delay = by }, e.allLinks()...)
	return fmt.Sprint("every link, by ", by), err
}

// leaveBehind isolates a follower until no log can bring it up to date, and then lets it back.
func (e *episode) leaveBehind(node string) error {
	const underWay = 160 // entries that are held on the way to it
	links := e.linksOf(node, e.others(node)...)
	if err := impair(holdBothWays, links...); err != nil {
		return err
	}
	last, err := e.Status(e.leader)
	// The apps alone may take long to fill the log.
	filling, filled := context.WithCancel(e.active)
	defer filled()
	e.repeating.Go(func() {
		for filling.Err() == nil {
			if e.operatorAt(e.leader).PutCourier(e.city()+".filler", "Fills the log") != nil {
				time.Sleep(pollInterval)
			}
		}
	})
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
	return node, e.awaitStatus(node, "has installed a snapshot", func(status api.NodeStatus) bool {
		return status.Restores > before.Restores
	})
}

func (e *episode) slowProvider() (string, error) {
	by := e.between(300*time.Millisecond, 1500*time.Millisecond).Round(100 * time.Millisecond)
	_, err := e.impairProvider(condition{delay: by})
	return fmt.Sprint("the sandbox, by ", by, " each way"), err
}

func (e *episode) impairProvider(how condition) (string, error) {
	return "the sandbox", impair(func(_ *link, c *condition) { *c = how }, e.provider)
}
