package roads

import (
	"sync"

	"tiffin/geoindex"
)

const (
	// maxQueued is for each direction, so that neither crowds out the other.
	maxQueued = 20_000
	// maxBatch points and the kitchen make 100, which keeps the URL short and is far within OSRM's 10,000 pairs.
	maxBatch = 99
)

// queue holds the trips that are wanted. Its lock is never held across I/O.
type queue struct {
	added chan struct{}

	mu    sync.Mutex
	lanes [directions]lane
}

// lane holds the wanted trips of one direction.
type lane struct {
	turns   []row // the rows that have trips waiting, in the order in which they are fetched
	waiting map[row][]geoindex.Point
	wanted  map[trip]bool // waiting or being fetched
}

func newQueue() *queue {
	q := &queue{added: make(chan struct{}, 1)}
	for i := range q.lanes {
		q.lanes[i] = lane{waiting: map[row][]geoindex.Point{}, wanted: map[trip]bool{}}
	}
	return q
}

// add drops a trip that is already wanted, or for which there is no room.
func (q *queue) add(t trip) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := &q.lanes[t.direction]
	if len(l.wanted) >= maxQueued || l.wanted[t] {
		return
	}
	l.wanted[t] = true
	if len(l.waiting[t.row]) == 0 {
		l.turns = append(l.turns, t.row)
	}
	l.waiting[t.row] = append(l.waiting[t.row], t.block)
	select {
	case q.added <- struct{}{}:
	default:
	}
}

// take returns the next batch, if any. Its trips cannot be added again until finish.
func (q *queue) take() (row, []geoindex.Point) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.lanes {
		l := &q.lanes[i]
		if len(l.turns) == 0 {
			continue
		}
		r := l.turns[0]
		blocks := l.waiting[r]
		l.turns = l.turns[1:]
		delete(l.waiting, r)
		if len(blocks) > maxBatch {
			// The rest go to the back, so that one busy kitchen holds up no other.
			l.turns = append(l.turns, r)
			l.waiting[r] = blocks[maxBatch:]
			blocks = blocks[:maxBatch]
		}
		return r, blocks
	}
	return row{}, nil
}

func (q *queue) finish(r row, blocks []geoindex.Point) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, block := range blocks {
		delete(q.lanes[r.direction].wanted, trip{r, block})
	}
}
