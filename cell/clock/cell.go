// Package clock tells the time in a cell without trusting any one host.
//
// Start with [Cell], which is the median of the voters' wall clocks. Every node keeps one.
// A leader also keeps a [Log] clock, which stamps its entries and follows the median without ever jumping.
package clock

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"tiffin/cell/internal/wait"
)

const (
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 2 * time.Second
	// tolerableSkew is how far a wall clock may be from the cell's before the node logs a warning.
	tolerableSkew = 5 * time.Second
)

// Source reads a wall clock, as the time since the Unix epoch, and a monotonic clock at the same instant.
type Source func() (wall, monotonic time.Duration)

// Host returns this host's clocks. A tester's skew is added to the wall clock.
func Host(skew func() time.Duration) Source {
	started := time.Now()
	return func() (wall, monotonic time.Duration) {
		now := time.Now()
		return time.Duration(now.UnixNano()) + skew(), now.Sub(started)
	}
}

// Cell is the time of day as most of the cell has it. One wrong clock, even the leader's,
// therefore ends no order and expires no key or token.
type Cell struct {
	host Source

	mu      sync.RWMutex
	clocks  int // how many count: the voters', and this node's
	voters  []string
	offsets map[string]time.Duration // each peer's wall clock, minus this node's monotonic clock
}

// NewCell returns a clock that follows the host alone until it is told of other voters.
func NewCell(host Source) *Cell {
	return &Cell{host: host, clocks: 1, offsets: map[string]time.Duration{}}
}

// SetVoters says whose clocks count besides this node's own.
func (c *Cell) SetVoters(voters []string, self string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.voters = voters
	c.clocks = len(voters)
	if !slices.Contains(voters, self) {
		c.clocks++
	}
	maps.DeleteFunc(c.offsets, func(id string, _ time.Duration) bool { return !slices.Contains(voters, id) })
}

// record notes what a peer's wall clock has just shown.
func (c *Cell) record(peer string, wall time.Duration) {
	_, monotonic := c.host()
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.voters, peer) {
		c.offsets[peer] = wall - monotonic
	}
}

// Median is a [Source] that gives the median of the clocks. A clock that has never been heard counts as early,
// since log time can catch up but never go back. A peer that has stopped answering keeps its last offset.
func (c *Cell) Median() (wall, monotonic time.Duration) {
	wall, monotonic = c.host()
	offsets := make([]time.Duration, 0, 5)
	offsets = append(offsets, wall-monotonic)

	c.mu.RLock()
	offsets = slices.AppendSeq(offsets, maps.Values(c.offsets))
	laterThanMedian := c.clocks / 2
	c.mu.RUnlock()

	slices.Sort(offsets)
	median := offsets[max(len(offsets)-1-laterThanMedian, 0)]
	return median + monotonic, monotonic
}

// Now is the median as a time. It is the real time even in a cell whose log runs on a virtual clock.
func (c *Cell) Now() time.Time {
	wall, _ := c.Median()
	return time.Unix(0, int64(wall))
}

// HostWall is this host's own wall clock, which is what it tells its peers.
func (c *Cell) HostWall() time.Duration {
	wall, _ := c.host()
	return wall
}

// Skew is how far this host's clock is ahead of the cell's.
func (c *Cell) Skew() time.Duration {
	own, ownReadAt := c.host()
	median, medianReadAt := c.Median()
	betweenReadings := medianReadAt - ownReadAt
	return own + betweenReadings - median
}

// IsKnown tells whether a majority of the clocks has been heard. Until then, Now may rest on this host alone.
func (c *Cell) IsKnown() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	heard := 1 + len(c.offsets)
	return 2*heard > c.clocks
}

// Peer is another node, whose wall clock can be asked for.
type Peer interface {
	ID() string
	Clock(ctx context.Context) (wall time.Duration, err error)
}

// Poll keeps reading a peer's clock until ctx ends.
func (c *Cell) Poll(ctx context.Context, peer Peer) {
	var delay time.Duration
	for wait.Sleep(ctx, delay) {
		attempt, cancel := context.WithTimeout(ctx, pollTimeout)
		if wall, err := peer.Clock(attempt); err == nil {
			c.record(peer.ID(), wall)
			delay = pollInterval
		} else {
			// The first retries come quickly, since a new leader waits for an answer.
			delay = min(delay+wait.RetryPause, pollInterval)
		}
		cancel()
	}
}

// WarnOfSkew logs a warning each time that this host's clock goes wrong, until ctx ends.
func (c *Cell) WarnOfSkew(ctx context.Context, log *slog.Logger) {
	wasWrong := false
	wait.Every(ctx, pollInterval, func() {
		skew := c.Skew()
		isWrong := skew.Abs() > tolerableSkew
		if isWrong && !wasWrong {
			log.Warn("this host's clock disagrees with its peers', so the node goes by theirs",
				"aheadBy", skew.Round(time.Second))
		}
		wasWrong = isWrong
	})
}
