package geoindex

import (
	"sync"
	"time"

	"github.com/uber/h3-go/v4"
)

// A pass over all couriers lets go of the lock after this many, so that it
// holds up reports and searches for microseconds, not milliseconds.
const couriersPerLock = 512

// Position is where a courier was at one moment.
type Position struct {
	ID       string
	Point    Point
	At       time.Time
	ShiftEnd time.Time // zero if the courier declared none
}

// Index holds the latest position of each courier. It is safe for concurrent
// use and never reads a clock.
type Index struct {
	ttl time.Duration

	mu       sync.RWMutex
	couriers map[string]*courier
	tree     tree
}

// NewIndex returns an empty index, in which a position is live while
// now < At+ttl.
func NewIndex(ttl time.Duration) *Index {
	return &Index{
		ttl:      ttl,
		couriers: make(map[string]*courier),
		tree:     tree{nodes: make(map[h3.Cell]*node)},
	}
}

// Report records a courier's position. It ignores an invalid point and a
// report older than the one held; one with an equal At replaces it.
func (x *Index) Report(p Position) {
	if p.Point.Check() != nil {
		return
	}
	// Most of the cost is here, outside the lock.
	cell, place := p.Point.cell(leafResolution), vectorOf(p.Point)

	x.mu.Lock()
	defer x.mu.Unlock()
	c, known := x.couriers[p.ID]
	if !known {
		c = new(courier)
		x.couriers[p.ID] = c
	} else if p.At.Before(c.At) {
		return
	}
	c.Position = p
	x.tree.put(c, cell, place)
}

// Find returns a courier's position, if it is live.
func (x *Index) Find(id string, now time.Time) (Position, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if c, known := x.couriers[id]; known && c.At.After(x.liveAfter(now)) {
		return c.Position, true
	}
	return Position{}, false
}

// Since returns the positions with At >= t, in no particular order, for passing
// on to followers. Those reported during the call may or may not be included.
func (x *Index) Since(t time.Time) []Position {
	var positions []Position
	x.eachCourier(x.mu.RLocker(), func(c *courier) {
		if !c.At.Before(t) {
			positions = append(positions, c.Position)
		}
	})
	return positions
}

// Expire frees the positions that are no longer live. Find and Nearest skip
// those in any case, so it needs calling only now and then.
func (x *Index) Expire(now time.Time) {
	liveAfter := x.liveAfter(now)
	x.eachCourier(&x.mu, func(c *courier) {
		if !c.At.After(liveAfter) {
			x.tree.remove(c)
			delete(x.couriers, c.ID)
		}
	})
}

// Len returns the number of positions held, counting those that are no longer
// live until Expire frees them.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.couriers)
}

func (x *Index) liveAfter(now time.Time) time.Time {
	return now.Add(-x.ttl)
}

// eachCourier calls visit under lock. A map may change between the steps of a
// range, and still yields each entry that stays in it exactly once.
func (x *Index) eachCourier(lock sync.Locker, visit func(*courier)) {
	lock.Lock()
	defer lock.Unlock()
	visited := 0
	for _, c := range x.couriers {
		visit(c)
		if visited++; visited%couriersPerLock == 0 {
			lock.Unlock()
			lock.Lock()
		}
	}
}
