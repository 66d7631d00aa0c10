package geoindex

import "math"

// vector is a place on the unit sphere. The straight line between two vectors,
// their chord, grows with the distance over the surface, costs no trigonometry
// and has no special case at the poles or the antimeridian.
type vector struct{ x, y, z float64 }

func vectorOf(p Point) vector {
	sinLat, cosLat := math.Sincos(p.Lat * radiansPerDegree)
	sinLng, cosLng := math.Sincos(p.Lng * radiansPerDegree)
	return vector{cosLat * cosLng, cosLat * sinLng, sinLat}
}

func (v vector) squaredChordTo(w vector) float64 {
	dx, dy, dz := v.x-w.x, v.y-w.y, v.z-w.z
	return dx*dx + dy*dy + dz*dz
}

// chordSlack is about 6 mm, so that rounding never discards what Meters would accept.
const chordSlack = 1e-9

// squaredChordCovering returns a squared chord that no two points within
// meters of each other exceed.
func squaredChordCovering(meters float64) float64 {
	chord := 2*math.Sin(min(meters/earthRadiusMeters, math.Pi)/2) + chordSlack
	return chord * chord
}

// box is an axis-aligned bounding box of vectors.
type box struct{ low, high vector }

// emptyBox contains nothing, and takes the shape of whatever extends it.
func emptyBox() box {
	return box{low: vector{1, 1, 1}, high: vector{-1, -1, -1}}
}

// squaredChordTo returns a lower bound for every vector in the box.
func (b *box) squaredChordTo(v vector) float64 {
	return v.squaredChordTo(vector{
		clamp(v.x, b.low.x, b.high.x),
		clamp(v.y, b.low.y, b.high.y),
		clamp(v.z, b.low.z, b.high.z),
	})
}

func (b *box) contains(v vector) bool {
	return b.low.x <= v.x && v.x <= b.high.x &&
		b.low.y <= v.y && v.y <= b.high.y &&
		b.low.z <= v.z && v.z <= b.high.z
}

func (b *box) extend(v vector) {
	b.low = vector{min(b.low.x, v.x), min(b.low.y, v.y), min(b.low.z, v.z)}
	b.high = vector{max(b.high.x, v.x), max(b.high.y, v.y), max(b.high.z, v.z)}
}

func clamp(value, low, high float64) float64 {
	return min(max(value, low), high)
}
