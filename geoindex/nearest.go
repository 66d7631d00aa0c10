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
	var room [48]candidate
	s := search{
		place:             vectorOf(origin),
		n:                 n,
		liveAfter:         x.liveAfter(now),
		wanted:            wanted,
		best:              room[:0],
		reachSquaredChord: squaredChordCovering(withinMeters),
	}

	x.catchUp()
	x.mu.RLock()
	defer x.mu.RUnlock()
	s.descend(&x.tree.root)
	return s.neighbours(origin, withinMeters)
}

// search is a branch-and-bound walk of the tree.
type search struct {
	place     vector
	n         int
	liveAfter time.Time
	wanted    func(Position) bool

	// best holds the nearest couriers so far, sorted by chord, which is far cheaper to compute than metres.
	// It may hold more than n, since a near tie could come out the other way in metres.
	best []candidate

	// The reach is how far away a courier can be and still matter: the radius
	// asked for, until there are n candidates, and then the last of those.
	reachSquaredChord float64
}

type candidate struct {
	squaredChord float64
	courier      *Position
}

// descend visits the nearest child first, since what it finds there narrows
// the reach and usually rules out the rest.
func (s *search) descend(n *node) {
	for i := range n.occupants {
		if squaredChord := n.occupants[i].place.squaredChordTo(s.place); squaredChord <= s.reachSquaredChord {
			s.consider(candidate{squaredChord, &n.occupants[i].Position})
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

func (s *search) consider(c candidate) {
	if !c.courier.At.After(s.liveAfter) || (s.wanted != nil && !s.wanted(*c.courier)) {
		return
	}
	at := len(s.best)
	s.best = append(s.best, c)
	for ; at > 0 && s.best[at-1].squaredChord > c.squaredChord; at-- {
		s.best[at] = s.best[at-1]
	}
	s.best[at] = c
	if len(s.best) < s.n {
		return
	}
	reach := math.Sqrt(s.best[s.n-1].squaredChord) + chordSlack
	s.reachSquaredChord = min(s.reachSquaredChord, reach*reach)
	for s.best[len(s.best)-1].squaredChord > s.reachSquaredChord {
		s.best = s.best[:len(s.best)-1]
	}
}

func (s *search) neighbours(origin Point, withinMeters float64) []Neighbour {
	neighbours := make([]Neighbour, 0, len(s.best))
	for _, c := range s.best {
		if meters := Meters(origin, c.courier.Point); meters <= withinMeters {
			neighbours = append(neighbours, Neighbour{*c.courier, meters})
		}
	}
	if len(neighbours) == 0 {
		return nil
	}
	slices.SortFunc(neighbours, func(a, b Neighbour) int {
		if a.Meters != b.Meters {
			return cmp.Compare(a.Meters, b.Meters)
		}
		return strings.Compare(a.ID, b.ID)
	})
	return neighbours[:min(len(neighbours), s.n)]
}
