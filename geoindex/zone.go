package geoindex

import (
	"math/rand/v2"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

const (
	// Few points of a slanted border can be written exactly as floats, so a
	// point within about a micrometre of a border is on it.
	borderDegrees = 1e-11

	edgesPerStretch = 32
)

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

// ring is cut into stretches, each with its bounds. A real city's border has
// thousands of edges, and a test needs only those level with the point.
type ring struct {
	bounds    orb.Bound
	vertices  orb.Ring
	stretches []stretch
}

type stretch struct {
	bounds   orb.Bound // padded by borderDegrees
	vertices orb.LineString
}

func newRing(vertices orb.Ring) ring {
	r := ring{bounds: vertices.Bound(), vertices: vertices}
	for from := 0; from < len(vertices)-1; from += edgesPerStretch {
		line := orb.LineString(vertices[from:min(from+edgesPerStretch+1, len(vertices))])
		r.stretches = append(r.stretches, stretch{line.Bound().Pad(borderDegrees), line})
	}
	return r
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

// Covers compares the zone with a box. If some is false, no point of the box is in the zone.
// If all is true, every point of it is.
func (z *Zone) Covers(southWest, northEast Point) (some, all bool) {
	box := orb.Bound{Min: orb.Point{southWest.Lng, southWest.Lat}, Max: orb.Point{northEast.Lng, northEast.Lat}}
	if !z.bounds.Intersects(box) {
		return false, false
	}
	mayCrossBox := func(border ring) bool { return border.mayCross(box) }
	for i := range z.polygons {
		p := &z.polygons[i]
		if p.outline.mayCross(box) || slices.ContainsFunc(p.holes, mayCrossBox) {
			return true, false
		}
	}
	all = z.Contains(southWest)
	return all, all
}

func (r *ring) mayCross(box orb.Bound) bool {
	for i := range r.stretches {
		s := &r.stretches[i]
		if !s.bounds.Intersects(box) {
			continue
		}
		for j := 1; j < len(s.vertices); j++ {
			if s.vertices[j-1 : j+1].Bound().Pad(borderDegrees).Intersects(box) {
				return true
			}
		}
	}
	return false
}

// Bounds returns the corners of the smallest box around the zone.
func (z *Zone) Bounds() (southWest, northEast Point) {
	return Point{Lat: z.bounds.Bottom(), Lng: z.bounds.Left()}, Point{Lat: z.bounds.Top(), Lng: z.bounds.Right()}
}

func (p *polygon) contains(point orb.Point) bool {
	if side := p.outline.sideOf(point); side != inside {
		return side == onBorder
	}
	for i := range p.holes {
		if p.holes[i].sideOf(point) == inside {
			return false
		}
	}
	return true
}

type side int

const (
	outside side = iota
	onBorder
	inside
)

// sideOf counts the edges that lie due east of point: an odd number means inside.
// planar.RingContains visits every edge, and cannot tell a border from the inside.
func (r *ring) sideOf(point orb.Point) side {
	if !r.bounds.Contains(point) {
		return outside
	}
	crossings := 0
	for i := range r.stretches {
		s := &r.stretches[i]
		if point.Lat() < s.bounds.Bottom() || point.Lat() > s.bounds.Top() || point.Lon() > s.bounds.Right() {
			continue
		}
		if s.bounds.Contains(point) && planar.DistanceFrom(s.vertices, point) <= borderDegrees {
			return onBorder
		}
		crossings += s.crossingsEastOf(point)
	}
	if crossings%2 == 1 {
		return inside
	}
	return outside
}

func (s *stretch) crossingsEastOf(point orb.Point) int {
	crossings := 0
	for i, to := range s.vertices[1:] {
		from := s.vertices[i]
		// A vertex level with the point counts as below it, for both of its edges.
		if (from.Lat() > point.Lat()) == (to.Lat() > point.Lat()) {
			continue
		}
		share := (point.Lat() - from.Lat()) / (to.Lat() - from.Lat())
		if from.Lon()+share*(to.Lon()-from.Lon()) > point.Lon() {
			crossings++
		}
	}
	return crossings
}

// RandomPoint returns a point in the zone. It fails only for a zone that fills almost none of its bounds.
func (z *Zone) RandomPoint(random *rand.Rand) (p Point, found bool) {
	const tries = 100_000
	low, high := z.Bounds()
	for range tries {
		p.Lat = low.Lat + random.Float64()*(high.Lat-low.Lat)
		p.Lng = low.Lng + random.Float64()*(high.Lng-low.Lng)
		if z.Contains(p) {
			return p, true
		}
	}
	return Point{}, false
}
