package geoindex

import (
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

const (
	// A point counts as shared only this far from every border, which no point of a sliver is.
	clearanceMeters = 0.5
	probeMeters     = 0.6
)

// probeOverlap looks for a point well inside two small shapes that are given in metres.
// Whatever they share is bounded by pieces of their edges, so it tries a point on either side of each piece.
func probeOverlap(a, b orb.MultiPolygon) (orb.Point, bool) {
	edges := slices.Concat(edgesOf(a), edgesOf(b))
	for _, e := range edges {
		cuts := e.cutsBy(edges)
		for i, end := range cuts[1:] {
			for _, offset := range []float64{probeMeters, -probeMeters} {
				probe := e.beside((cuts[i]+end)/2, offset)
				if covers(a, probe) && covers(b, probe) && isClearOf(edges, probe) {
					return probe, true
				}
			}
		}
	}
	return orb.Point{}, false
}

// covers reports whether p is in shape. On a border it may answer either way.
// planar.MultiPolygonContains would work out each ring's bounds again for every point.
func covers(shape orb.MultiPolygon, p orb.Point) bool {
	surrounds := func(vertices orb.Ring) bool {
		return (&stretch{vertices: orb.LineString(vertices)}).crossingsEastOf(p)%2 == 1
	}
	return slices.ContainsFunc(shape, func(rings orb.Polygon) bool {
		return surrounds(rings[0]) && !slices.ContainsFunc(rings[1:], surrounds)
	})
}

type edge struct{ from, to orb.Point }

func edgesOf(shape orb.MultiPolygon) (edges []edge) {
	for _, vertices := range slices.Concat(shape...) {
		for i := 1; i < len(vertices); i++ {
			if vertices[i-1] != vertices[i] {
				edges = append(edges, edge{vertices[i-1], vertices[i]})
			}
		}
	}
	return edges
}

// cutsBy returns the shares of e's length at which others meet it, in order from 0 to 1.
func (e edge) cutsBy(others []edge) []float64 {
	cuts := []float64{0, 1}
	for _, other := range others {
		before, after := other.leftness(e.from), other.leftness(e.to)
		if before*after < 0 && e.leftness(other.from)*e.leftness(other.to) <= 0 {
			cuts = append(cuts, before/(before-after))
		}
	}
	slices.Sort(cuts)
	return cuts
}

// leftness grows with p's distance to the left of e's line, and is negative to its right.
func (e edge) leftness(p orb.Point) float64 {
	return (e.to.X()-e.from.X())*(p.Y()-e.from.Y()) - (e.to.Y()-e.from.Y())*(p.X()-e.from.X())
}

// beside returns the point at a share of e's length, moved to its left by offset.
func (e edge) beside(share, offset float64) orb.Point {
	dx, dy := e.to.X()-e.from.X(), e.to.Y()-e.from.Y()
	aside := offset / planar.Distance(e.from, e.to)
	return orb.Point{e.from.X() + share*dx - aside*dy, e.from.Y() + share*dy + aside*dx}
}

func isClearOf(edges []edge, p orb.Point) bool {
	return !slices.ContainsFunc(edges, func(e edge) bool {
		return planar.DistanceFromSegmentSquared(e.from, e.to, p) < clearanceMeters*clearanceMeters
	})
}
