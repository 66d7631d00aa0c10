package geoindex

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// Neighbour is a position and its distance from the origin of a search.
type Neighbour struct {
	Position
	Meters float64
}

// Nearest returns the n live positions nearest to origin that wanted accepts,
// none further than withinMeters, ordered by distance and then by ID. An
// invalid origin finds nobody.
//
// A nil wanted accepts all. It runs under the index's lock, so it must be
// quick and must not call the index.
func (x *Index) Nearest(origin Point, n int, withinMeters float64, now time.Time, wanted func(Position) bool) []Neighbour {
	if n <= 0 || withinMeters < 0 || math.IsNaN(withinMeters) || origin.Check() != nil {
		return nil
	}
	s := search{origin: origin, place: vectorOf(origin), n: n, liveAfter: x.liveAfter(now), wanted: wanted}
	s.narrowTo(withinMeters)

	x.catchUp()
	x.mu.RLock()
	defer x.mu.RUnlock()
	s.best = make([]candidate, 0, min(n, len(x.tree.seats)))
	s.descend(&x.tree.root)
	return s.neighbours()
}

// search is a branch-and-bound walk of the tree.
type search struct {
	origin    Point
	place     vector
	n         int
	liveAfter time.Time
	wanted    func(Position) bool

	best []candidate // sorted once there are n

	// The reach is how far away a courier can be and still matter: the radius
	// asked for, until there are n candidates, and then the last of those.
	reachMeters       float64
	reachSquaredChord float64
}

type candidate struct {
	meters  float64
	courier *Position
}

func compareCandidates(a, b candidate) int {
	if a.meters != b.meters {
		return cmp.Compare(a.meters, b.meters)
	}
	return strings.Compare(a.courier.ID, b.courier.ID)
}

func (s *search) narrowTo(meters float64) {
	s.reachMeters, s.reachSquaredChord = meters, squaredChordCovering(meters)
}

// descend visits the nearest child first, since what it finds there narrows
// the reach and usually rules out the rest.
func (s *search) descend(n *node) {
	for i := range n.occupants {
		if o := &n.occupants[i]; o.place.squaredChordTo(s.place) <= s.reachSquaredChord {
			s.consider(&o.Position)
		}
	}

	queue := make([]branch, 0, 7) // a cell's children fit, on the stack
	for _, child := range n.children {
		if squaredChord := child.bounds.squaredChordTo(s.place); squaredChord <= s.reachSquaredChord {
			queue = enqueue(queue, branch{squaredChord, child})
		}
	}
	for _, next := range queue {
		if next.squaredChord > s.reachSquaredChord {
			return
		}
		s.descend(next.node)
	}
}

// branch is a child that is within reach.
type branch struct {
	squaredChord float64
	node         *node
}

// enqueue keeps a short queue sorted, nearest first.
func enqueue(queue []branch, b branch) []branch {
	at := len(queue)
	queue = append(queue, b)
	for ; at > 0 && queue[at-1].squaredChord > b.squaredChord; at-- {
		queue[at] = queue[at-1]
	}
	queue[at] = b
	return queue
}

func (s *search) consider(c *Position) {
	if !c.At.After(s.liveAfter) || (s.wanted != nil && !s.wanted(*c)) {
		return
	}
	found := candidate{Meters(s.origin, c.Point), c}
	if found.meters > s.reachMeters {
		return
	}
	if len(s.best) < s.n {
		if s.best = append(s.best, found); len(s.best) < s.n {
			return
		}
		slices.SortFunc(s.best, compareCandidates)
	} else if at, _ := slices.BinarySearchFunc(s.best, found, compareCandidates); at < s.n {
		s.best = slices.Insert(s.best[:s.n-1], at, found)
	}
	s.narrowTo(s.best[s.n-1].meters)
}

func (s *search) neighbours() []Neighbour {
	if len(s.best) == 0 {
		return nil
	}
	if len(s.best) < s.n {
		slices.SortFunc(s.best, compareCandidates)
	}
	neighbours := make([]Neighbour, len(s.best))
	for i, c := range s.best {
		neighbours[i] = Neighbour{*c.courier, c.meters}
	}
	return neighbours
}
