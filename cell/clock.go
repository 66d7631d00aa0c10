package cell

import (
	"sync"
	"time"

	"tiffin/raftfsm/logtime"
)

// clock stamps a leader's entries.
type clock interface {
	now() logtime.Time
	// advanceTo moves the clock forward to t, if it is behind.
	advanceTo(t logtime.Time)
	isVirtual() bool
}

func (n *Node) onVirtualClock() bool { return !n.config.Testing.VirtualClock.IsZero() }

func (n *Node) newClock() clock {
	if n.onVirtualClock() {
		return &virtualClock{at: logtime.Of(n.config.Testing.VirtualClock)}
	}
	return newSteadyClock(n.time.agreed)
}

// steadyClock follows the monotonic clock, and leans towards the cell's time by at most a
// tenth. Log time cannot go back, so one leap forward would fire every deadline for good.
type steadyClock struct {
	read func() (wall, monotonic time.Duration)

	mu            sync.Mutex
	at, monotonic time.Duration
}

func newSteadyClock(read func() (wall, monotonic time.Duration)) *steadyClock {
	c := &steadyClock{read: read}
	c.at, c.monotonic = read()
	return c
}

func (c *steadyClock) now() logtime.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	wall, monotonic := c.read()
	elapsed := monotonic - c.monotonic
	c.at, c.monotonic = c.at+elapsed, monotonic
	c.at += min(max(wall-c.at, -elapsed/10), elapsed/10)
	return logtime.Time(c.at.Milliseconds())
}

func (c *steadyClock) advanceTo(t logtime.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = max(c.at, time.Duration(t)*time.Millisecond)
}

func (*steadyClock) isVirtual() bool { return false }

// virtualClock stands still until it is stepped.
type virtualClock struct {
	mu sync.Mutex
	at logtime.Time
}

func (c *virtualClock) now() logtime.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at
}

func (c *virtualClock) advanceTo(t logtime.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = max(c.at, t)
}

func (*virtualClock) isVirtual() bool { return true }
