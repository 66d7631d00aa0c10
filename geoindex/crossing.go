package geoindex

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

// CheckCrossings refuses a zone in which a polygon's border crosses itself or a hole, and says where.
// A border may touch itself, and separate polygons may overlap. ParseZone leaves this out so that stored zones still load.
func (z *Zone) CheckCrossings() error {
	for _, p := range z.polygons {
		edges := ringEdgesOf(p.outline.vertices)
		for _, hole := range p.holes {
			edges = append(edges, ringEdgesOf(hole.vertices)...)
		}
		if at, found := findCrossing(edges); found {
			return fmt.Errorf("the polygon crosses itself at latitude %.8g, longitude %.8g", at.Lat(), at.Lon())
		}
	}
	return nil
}

// ringEdge runs between two vertices of a ring. The vertex before them shows how the ring passes through the first.
type ringEdge struct {
	before, from, to orb.Point
	bounds           orb.Bound
}

func ringEdgesOf(closed orb.Ring) []ringEdge {
	vertices := slices.Compact(slices.Clone(closed))
	count := len(vertices) - 1
	edges := make([]ringEdge, count)
	for i := range edges {
		edges[i] = ringEdge{
			before: vertices[(i+count-1)%count],
			from:   vertices[i],
			to:     vertices[i+1],
			bounds: vertices[i : i+2].Bound().Pad(borderDegrees),
		}
	}
	return edges
}

// findCrossing sweeps from west to east, so that an edge is compared only with those at its own longitudes.
func findCrossing(edges []ringEdge) (orb.Point, bool) {
	slices.SortFunc(edges, func(a, b ringEdge) int { return cmp.Compare(a.bounds.Left(), b.bounds.Left()) })
	for i := range edges {
		a := &edges[i]
		for j := i + 1; j < len(edges) && edges[j].bounds.Left() <= a.bounds.Right(); j++ {
			if !a.bounds.Intersects(edges[j].bounds) {
				continue
			}
			if at, found := a.crossing(&edges[j]); found {
				return at, true
			}
		}
	}
	return orb.Point{}, false
}

func (e *ringEdge) crossing(other *ringEdge) (orb.Point, bool) {
	switch {
	case e.separates(other.from, other.to) && other.separates(e.from, e.to):
		fromOffset, toOffset := other.offsetOf(e.from), other.offsetOf(e.to)
		share := fromOffset / (fromOffset - toOffset)
		return orb.Point{e.from[0] + share*(e.to[0]-e.from[0]), e.from[1] + share*(e.to[1]-e.from[1])}, true
	case e.from == other.from:
		return e.from, e.cornerSeparates(other.before, other.to)
	case e.runsThrough(other.from):
		return other.from, e.separates(other.before, other.to)
	case other.runsThrough(e.from):
		return e.from, other.separates(e.before, e.to)
	default:
		return orb.Point{}, false
	}
}

// offsetOf is a point's distance to the left of the edge's line, in degrees. It is 0 for a point on the line.
func (e *ringEdge) offsetOf(p orb.Point) float64 {
	area := (e.to[0]-e.from[0])*(p[1]-e.from[1]) - (e.to[1]-e.from[1])*(p[0]-e.from[0])
	offset := area / planar.Distance(e.from, e.to)
	if math.Abs(offset) <= borderDegrees {
		return 0
	}
	return offset
}

func (e *ringEdge) separates(a, b orb.Point) bool { return e.offsetOf(a)*e.offsetOf(b) < 0 }

// runsThrough tells whether a point lies on the edge, between its ends.
func (e *ringEdge) runsThrough(p orb.Point) bool {
	return p != e.from && p != e.to && e.bounds.Contains(p) && e.offsetOf(p) == 0
}

// cornerSeparates tells whether two points lie on opposite sides of the corner that the ring makes at the edge's start.
func (e *ringEdge) cornerSeparates(a, b orb.Point) bool {
	bearing := func(p orb.Point) float64 { return math.Atan2(p[1]-e.from[1], p[0]-e.from[0]) }
	side := func(p orb.Point) float64 {
		const sameBearing = 1e-9
		pastBefore, pastTo := bearing(p)-bearing(e.before), bearing(p)-bearing(e.to)
		if min(math.Abs(pastBefore), math.Abs(pastTo)) < sameBearing {
			return 0
		}
		return pastBefore * pastTo
	}
	return side(a)*side(b) < 0
}
