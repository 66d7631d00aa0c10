package nemesis

import (
	"fmt"
	"sync/atomic"
	"time"
)

// delayKind makes one kind of message late on some links, and returns once one has been.
func delayKind(kind messageKind, by time.Duration, links ...*link) error {
	return impair(func(_ *link, c *condition) {
		c.delay = by
		c.delaysOnly = kind
	}, links...)
}

// leadersLinks picks the links between the leader and one follower, or both followers.
func (e *episode) leadersLinks() (description string, links []*link) {
	if e.IntN(2) == 0 {
		return "each follower", e.linksOf(e.leader, e.others(e.leader)...)
	}
	follower := e.follower()
	return follower, e.linksOf(e.leader, follower)
}

// delayEntries delays log entries. The leader stays leader, since its heartbeats are answered at once.
func (e *episode) delayEntries() (string, error) {
	by := e.between(100*time.Millisecond, 900*time.Millisecond).Round(time.Millisecond)
	whom, links := e.leadersLinks()
	return fmt.Sprintf("to %s, by %s", whom, by), delayKind(entries, by, links...)
}

// delayHeartbeats lets entries overtake heartbeats, which may then arrive in a later term.
func (e *episode) delayHeartbeats() (string, error) {
	by := e.between(200*time.Millisecond, 1200*time.Millisecond).Round(time.Millisecond)
	whom, links := e.leadersLinks()
	return fmt.Sprintf("to %s, by %s", whom, by), delayKind(heartbeats, by, links...)
}

// delayVotes cuts the leader off to bring on an election, and lets it back while the votes are on their way.
func (e *episode) delayVotes() (string, error) {
	by := e.between(50*time.Millisecond, 600*time.Millisecond).Round(time.Millisecond)
	followers := e.others(e.leader)
	leaders := e.linksOf(e.leader, followers...)
	late := condition{delay: by, delaysOnly: votes}

	setAll(condition{refuses: true}, leaders...)
	err := delayKind(votes, by, e.linksOf(followers[0], followers[1:]...)...)
	setAll(late, leaders...)
	return fmt.Sprint("every link, by ", by), err
}

// resetConnections keeps cutting one node's connections to its peers, or everybody's. New ones are let through.
func (e *episode) resetConnections() (string, error) {
	whose := "every node's"
	links := e.allLinks()
	if e.IntN(3) > 0 {
		node := e.anyNode()
		whose = node + "'s"
		links = e.linksOf(node, e.others(node)...)
	}
	interval := e.between(10*time.Millisecond, 250*time.Millisecond).Round(time.Millisecond)
	var cut atomic.Int64
	e.repeat(interval, func() { cut.Add(int64(resetAll(links...))) })
	err := await("a connection was reset", func() bool { return cut.Load() > 0 })
	return fmt.Sprintf("%s, every %s", whose, interval), err
}

func setAll(next condition, links ...*link) {
	for _, l := range links {
		l.set(next)
	}
}

func resetAll(links ...*link) (cut int) {
	for _, l := range links {
		cut += l.reset()
	}
	return cut
}
