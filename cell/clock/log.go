package clock

import (
	"sync"
	"time"

	"tiffin/raftfsm/logtime"
)

// Log is the clock that stamps a leader's entries. It never goes back.
type Log interface {
	Now() logtime.Time
	// AdvanceTo moves the clock forward to t, if it is behind.
	AdvanceTo(t logtime.Time)
	IsVirtual() bool
}

// NewSteady returns a clock that runs with the source's monotonic clock, and up to a tenth faster or slower
// to approach its wall clock. Log time cannot go back, so one jump forward would fire every deadline for good.
func NewSteady(source Source) Log {
	c := &steady{source: source}
	c.at, c.monotonic = source()
	return c
}

type steady struct {
	source Source

	mu        sync.Mutex
	at        time.Duration
	monotonic time.Duration // at the last reading
}

func (c *steady) Now() logtime.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	wall, monotonic := c.source()
	elapsed := monotonic - c.monotonic
	c.monotonic = monotonic
	c.at += elapsed

	largestCorrection := elapsed / 10
	c.at += min(max(wall-c.at, -largestCorrection), largestCorrection)
	return logtime.Time(c.at.Milliseconds())
}

func (c *steady) AdvanceTo(t logtime.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = max(c.at, time.Duration(t)*time.Millisecond)
}

func (*steady) IsVirtual() bool { return false }

// NewVirtual returns a clock that stands still until it is advanced.
func NewVirtual(start logtime.Time) Log { return &virtual{at: start} }

type virtual struct {
	mu sync.Mutex
	at logtime.Time
}

func (c *virtual) Now() logtime.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.at
}

func (c *virtual) AdvanceTo(t logtime.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = max(c.at, t)
}

func (*virtual) IsVirtual() bool { return true }
