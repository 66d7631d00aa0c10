package cell

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	clockPollInterval = 250 * time.Millisecond
	// tolerableSkew is how far a wall clock may be from the cell's before the node complains.
	tolerableSkew = 5 * time.Second
)

// cellTime is the time of day as most of the cell has it, so that one wrong clock, even the
// leader's, ends no order and expires no key or token.
type cellTime struct {
	read func() (wall, monotonic time.Duration)

	mu      sync.RWMutex
	members int // the voters, and this node
	voters  []string
	peers   map[string]time.Duration // each one's wall clock, less this node's monotonic one
}

func newCellTime(skew func() time.Duration) *cellTime {
	started := time.Now()
	return &cellTime{members: 1, peers: map[string]time.Duration{}, read: func() (time.Duration, time.Duration) {
		now := time.Now()
		return time.Duration(now.UnixNano()) + skew(), now.Sub(started)
	}}
}

// follow counts only the clocks of voters, and its own.
func (c *cellTime) follow(voters []string, self string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.voters, c.members = voters, len(voters); !slices.Contains(voters, self) {
		c.members++
	}
	maps.DeleteFunc(c.peers, func(id string, _ time.Duration) bool { return !slices.Contains(voters, id) })
}

func (c *cellTime) hear(peer string, wall time.Duration) {
	_, monotonic := c.read()
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.voters, peer) {
		c.peers[peer] = wall - monotonic
	}
}

// agreed is the median of the clocks. Those that it has never heard count as early, since log
// time can catch up and never go back. One that has fallen silent counts as it last was.
func (c *cellTime) agreed() (wall, monotonic time.Duration) {
	wall, monotonic = c.read()
	c.mu.RLock()
	origins := slices.AppendSeq(append(make([]time.Duration, 0, 5), wall-monotonic), maps.Values(c.peers))
	early := c.members / 2
	c.mu.RUnlock()
	slices.Sort(origins)
	return origins[max(len(origins)-1-early, 0)] + monotonic, monotonic
}

// skew is how far this node's own clock is ahead of the cell's.
func (c *cellTime) skew() time.Duration {
	own, then := c.read()
	agreed, now := c.agreed()
	return own - agreed + now - then
}

// isKnown tells whether a majority of the clocks has been heard.
func (c *cellTime) isKnown() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return 2*(1+len(c.peers)) > c.members
}

// WallClock is the time of day as most of the cell has it. It is real even on a virtual clock.
func (n *Node) WallClock() time.Time {
	wall, _ := n.time.agreed()
	return time.Unix(0, int64(wall))
}

// KnowsTheTime is false while WallClock may be this host's word alone.
func (n *Node) KnowsTheTime() bool { return n.time.isKnown() }

func (n *Node) followClockOf(ctx context.Context, peer *peerLink) {
	for wait := time.Duration(0); pause(ctx, wait); {
		ctx, cancel := context.WithTimeout(ctx, peerTimeout)
		wait = min(wait+retryPause, clockPollInterval) // soon at first, as a new leader waits for an answer
		if wall := new(time.Duration); peer.call(ctx, "Clock", true, wall) == nil {
			n.time.hear(peer.id, *wall)
			wait = clockPollInterval
		}
		cancel()
	}
}

func (n *Node) watchClock() {
	wasWrong := false
	every(n.life, clockPollInterval, func() {
		skew := n.time.skew()
		wrong := skew.Abs() > tolerableSkew
		if wrong && !wasWrong {
			n.log.Warn("this host's clock disagrees with its peers', so the node goes by theirs", "aheadBy", skew.Round(time.Second))
		}
		wasWrong = wrong
	})
}
