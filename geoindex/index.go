package geoindex

import (
	"slices"
	"sync"
	"time"

	"github.com/uber/h3-go/v4"
)

// A pass over all couriers lets go of the lock after about this many, so that it
// holds up reports and searches for microseconds, not milliseconds.
const couriersPerLock = 512

// Position is where a courier was at one moment.
type Position struct {
	ID    string
	Point Point
	At    time.Time
}

// Index holds the latest position of each courier. It is safe for concurrent
// use and never reads a clock.
type Index struct {
	ttl   time.Duration
	inbox inbox

	mu   sync.RWMutex
	tree tree
}

// NewIndex returns an empty index, in which a position is live while
// now < At+ttl.
func NewIndex(ttl time.Duration) *Index {
	return &Index{ttl: ttl, tree: newTree()}
}

// Report records a courier's position. It ignores an invalid point and a
// report older than the one held; one with an equal At replaces it.
func (x *Index) Report(p Position) {
	if p.Point.Check() != nil {
		return
	}
	x.enqueue(p, p.Point.cell(leafResolution))
}

// enqueue puts a valid position in the inbox, and empties the inbox if it is full.
func (x *Index) enqueue(p Position, cell h3.Cell) {
	waiting := x.inbox.add(report{occupant{vectorOf(p.Point), p}, cell})
	if waiting >= inboxLimit {
		x.catchUp()
	}
}

// catchUp moves waiting reports into the tree. Every read calls it first, and so sees all earlier reports.
func (x *Index) catchUp() {
	if !x.inbox.isEmpty() {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.applyInbox()
	}
}

// applyInbox needs the write lock.
func (x *Index) applyInbox() {
	for _, r := range x.inbox.take() {
		if old, known := x.tree.slots[r.ID]; !known || !r.At.Before(old.occupant().At) {
			x.tree.put(r.occupant, r.cell, old)
		}
	}
}

// Find returns a courier's position, if it is live.
func (x *Index) Find(id string, now time.Time) (Position, bool) {
	x.catchUp()
	x.mu.RLock()
	defer x.mu.RUnlock()
	if s, known := x.tree.slots[id]; known && s.occupant().At.After(x.liveAfter(now)) {
		return s.occupant().Position, true
	}
	return Position{}, false
}

// since returns the positions with At >= t, in no particular order.
// A courier who reports during the call may be left out, or
// appear with both positions.
func (x *Index) since(t time.Time) []Position {
	var positions []Position
	x.eachNode(x.mu.RLocker(), func(n *node) {
		for i := range n.occupants {
			if o := &n.occupants[i]; !o.At.Before(t) {
				positions = append(positions, o.Position)
			}
		}
	})
	return positions
}

// Live returns the positions that are live, in no particular order. A courier who reports
// during the call may be left out, or appear twice.
func (x *Index) Live(now time.Time) []Position { return x.since(x.liveAfter(now).Add(1)) }

// Expire frees the positions that are no longer live. Find and Nearest skip
// those in any case, so it needs calling only now and then.
func (x *Index) Expire(now time.Time) {
	liveAfter := x.liveAfter(now)
	x.eachNode(&x.mu, func(n *node) {
		// Backwards, since a removal moves the last occupant.
		for i, o := range slices.Backward(n.occupants) {
			if !o.At.After(liveAfter) {
				x.tree.remove(slot{n, i})
			}
		}
	})
}

// Len returns the number of positions held, counting those that are no longer
// live until Expire frees them.
func (x *Index) Len() int {
	x.catchUp()
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.tree.slots)
}

func (x *Index) liveAfter(now time.Time) time.Time {
	return now.Add(-x.ttl)
}

// eachNode calls visit under lock. A map may change between the steps of a
// range, and still yields each entry that stays in it exactly once.
func (x *Index) eachNode(lock sync.Locker, visit func(*node)) {
	x.catchUp()
	lock.Lock()
	defer lock.Unlock()
	couriers := 0
	for _, n := range x.tree.nodes {
		couriers += len(n.occupants)
		visit(n)
		if couriers >= couriersPerLock {
			couriers = 0
			lock.Unlock()
			lock.Lock()
		}
	}
}
