package geoindex

import (
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

// Few points of a slanted border can be written exactly as floats, so a point
// within about a micrometre of a border is on it.
const borderDegrees = 1e-11

// Zone is an area made of polygons, which may have holes. It is immutable and
// safe for concurrent use.
//
// As in RFC 7946, an edge is straight in longitude and latitude, so an area
// that crosses the antimeridian must be cut in two there.
type Zone struct {
	bounds   orb.Bound
	polygons []polygon
}

type polygon struct {
	outline ring
	holes   []ring
}

type ring struct {
	bounds   orb.Bound
	vertices orb.Ring
}

func newZone(polygons []polygon) *Zone {
	zone := &Zone{bounds: polygons[0].outline.bounds, polygons: polygons}
	for _, p := range polygons {
		zone.bounds = zone.bounds.Union(p.outline.bounds)
	}
	return zone
}

// Contains reports whether p is in the zone. A point on a border, even that of
// a hole, is inside. An invalid point is not.
func (z *Zone) Contains(p Point) bool {
	point := orb.Point{p.Lng, p.Lat}
	if p.Check() != nil || !z.bounds.Contains(point) {
		return false
	}
	for i := range z.polygons {
		if z.polygons[i].contains(point) {
			return true
		}
	}
	return false
}

// Bounds returns the corners of the smallest box around the zone.
func (z *Zone) Bounds() (southWest, northEast Point) {
	return Point{Lat: z.bounds.Bottom(), Lng: z.bounds.Left()}, Point{Lat: z.bounds.Top(), Lng: z.bounds.Right()}
}

// contains differs from planar.PolygonContains in keeping the borders of holes.
func (p *polygon) contains(point orb.Point) bool {
	if !p.outline.encloses(point) {
		return p.outline.touches(point)
	}
	for i := range p.holes {
		if hole := &p.holes[i]; hole.encloses(point) && !hole.touches(point) {
			return false
		}
	}
	return true
}

func (r *ring) encloses(point orb.Point) bool {
	return r.bounds.Contains(point) && planar.RingContains(r.vertices, point)
}

func (r *ring) touches(point orb.Point) bool {
	return r.bounds.Contains(point) && planar.DistanceFrom(r.vertices, point) <= borderDegrees
}
