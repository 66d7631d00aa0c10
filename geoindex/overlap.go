package geoindex

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"
	"github.com/paulmach/orb/project"
)

const (
	metersPerDegree = earthRadiusMeters * radiansPerDegree

	// A tile is halved until it is simple enough to compare every edge with every other.
	verticesPerTile    = 40
	smallestTileMeters = 4
)

// Overlaps reports whether two zones share an area, and gives a point inside both.
// Neighbours seldom write their border alike, so a sliver under about a metre wide
// does not count.
func (z *Zone) Overlaps(other *Zone) (at Point, overlap bool) {
	if !z.bounds.Intersects(other.bounds) {
		return Point{}, false
	}
	shared := orb.Bound{
		Min: orb.Point{max(z.bounds.Left(), other.bounds.Left()), max(z.bounds.Bottom(), other.bounds.Bottom())},
		Max: orb.Point{min(z.bounds.Right(), other.bounds.Right()), min(z.bounds.Top(), other.bounds.Top())},
	}
	return tile{shared, z.shapeNear(shared), other.shapeNear(shared)}.findOverlap()
}

// shapeNear returns the polygons that may reach into bounds.
func (z *Zone) shapeNear(bounds orb.Bound) (shape orb.MultiPolygon) {
	for _, p := range z.polygons {
		if !p.outline.bounds.Intersects(bounds) {
			continue
		}
		rings := orb.Polygon{p.outline.vertices}
		for _, hole := range p.holes {
			rings = append(rings, hole.vertices)
		}
		shape = append(shape, rings)
	}
	return shape
}

// tile is a box, with the parts of two zones that lie in it. The parts may reach beyond the box.
type tile struct {
	bounds orb.Bound
	a, b   orb.MultiPolygon
}

func (t tile) findOverlap() (Point, bool) {
	// The margin keeps an overlap from being cut into two slivers.
	flat := planeAround(t.bounds.Center())
	withMargin := flat.pad(t.bounds, probeMeters)
	// Clipping overwrites what it is given.
	t.a = clip.MultiPolygon(withMargin, t.a.Clone())
	if len(t.a) == 0 {
		return Point{}, false
	}
	t.b = clip.MultiPolygon(withMargin, t.b.Clone())
	if len(t.b) == 0 {
		return Point{}, false
	}
	corner := flat.toMeters(t.bounds.Max)
	width, height := 2*corner.X(), 2*corner.Y()
	if countVertices(t.a)+countVertices(t.b) <= verticesPerTile || max(width, height) <= smallestTileMeters {
		at, found := probeOverlap(flat.shapeInMeters(t.a), flat.shapeInMeters(t.b))
		if !found {
			return Point{}, false
		}
		at = flat.toDegrees(at)
		return Point{Lat: at.Lat(), Lng: at.Lon()}, true
	}
	longerAxis := 0
	if height > width {
		longerAxis = 1
	}
	first, second := t, t
	first.bounds.Max[longerAxis] = flat.origin[longerAxis]
	second.bounds.Min[longerAxis] = flat.origin[longerAxis]
	if at, found := first.findOverlap(); found {
		return at, true
	}
	return second.findOverlap()
}

func countVertices(shape orb.MultiPolygon) (count int) {
	for _, rings := range shape {
		for _, vertices := range rings {
			count += len(vertices)
		}
	}
	return count
}

// plane measures in metres east and north of its origin.
type plane struct {
	origin       orb.Point
	metersPerLng float64
}

func planeAround(origin orb.Point) plane {
	return plane{origin, metersPerDegree * math.Cos(origin.Lat()*radiansPerDegree)}
}

func (p plane) toMeters(degrees orb.Point) orb.Point {
	return orb.Point{(degrees.Lon() - p.origin.Lon()) * p.metersPerLng, (degrees.Lat() - p.origin.Lat()) * metersPerDegree}
}

func (p plane) toDegrees(meters orb.Point) orb.Point {
	return orb.Point{p.origin.Lon() + meters.X()/p.metersPerLng, p.origin.Lat() + meters.Y()/metersPerDegree}
}

func (p plane) pad(bounds orb.Bound, meters float64) orb.Bound {
	lng, lat := meters/p.metersPerLng, meters/metersPerDegree
	return orb.Bound{Min: orb.Point{bounds.Left() - lng, bounds.Bottom() - lat}, Max: orb.Point{bounds.Right() + lng, bounds.Top() + lat}}
}

// shapeInMeters overwrites shape.
func (p plane) shapeInMeters(shape orb.MultiPolygon) orb.MultiPolygon {
	return project.MultiPolygon(shape, p.toMeters)
}
