package election

import (
	"sync/atomic"
	"time"
)

const (
	// TicksPerTimeout is how many heartbeats a leader sends in one election timeout.
	TicksPerTimeout = 5
	// A node tolerates a silence of two election timeouts at first, and doubles that at most this many times.
	mostDoublings = 3
	// calmTimeouts is for how many election timeouts a leader must be heard steadily before the limit halves.
	calmTimeouts = 20
)

// backoff is how long a node tolerates silence from its leader or, as the leader, from its followers.
type backoff struct {
	electionTimeout time.Duration
	doublings       atomic.Int32
}

func (b *backoff) tick() time.Duration { return b.electionTimeout / TicksPerTimeout }

func (b *backoff) limit() time.Duration { return (2 * b.electionTimeout) << b.doublings.Load() }

func (b *backoff) double() { b.doublings.Store(min(b.doublings.Load()+1, mostDoublings)) }

func (b *backoff) halve() { b.doublings.Store(max(b.doublings.Load()-1, 0)) }

// silenceMeter measures how long nothing has been heard. It counts ticks and does not read a clock,
// so that a node which was itself held up blames nobody else.
type silenceMeter struct {
	*backoff
	silence time.Duration
	calm    time.Duration // since the last silence of more than a quarter of the limit
}

// recordTick notes one tick and whether anything was heard during it, and adjusts the limit.
// It tells whether the silence has reached the limit.
func (m *silenceMeter) recordTick(heard bool) (timedOut bool) {
	if heard {
		if m.silence >= m.limit() {
			m.double()
		}
		m.silence = 0
	} else {
		m.silence += m.tick()
	}
	m.calm += m.tick()
	if m.silence > m.limit()/4 {
		m.calm = 0
	}
	if m.calm >= calmTimeouts*m.electionTimeout {
		m.calm = 0
		m.halve()
	}
	return m.silence >= m.limit()
}
