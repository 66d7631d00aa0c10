package geoindex

import (
	"sync"

	"github.com/uber/h3-go/v4"
)

// inboxLimit is how many reports may wait before a reporter must put them into the tree itself.
const inboxLimit = 256

// inbox holds reports until the tree is next read. If each report
// took the tree's lock instead, reporters and searchers would take turns, and
// spend longer waking each other than working.
type inbox struct {
	mu      sync.Mutex
	waiting []report
	taken   []report // kept for its capacity
}

type report struct {
	occupant
	cell h3.Cell
}

// add returns how many reports are now waiting.
func (b *inbox) add(r report) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, r)
	return len(b.waiting)
}

func (b *inbox) isEmpty() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting) == 0
}

// take returns the waiting reports, oldest first. The slice is good until the
// next take.
func (b *inbox) take() []report {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting, b.taken = b.taken[:0], b.waiting
	return b.taken
}
