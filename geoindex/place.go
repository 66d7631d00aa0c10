package geoindex

import "math"

// Place is a point that is to be measured against many others.
type Place struct {
	vector vector
	point  Point
}

// PlaceOf does the trigonometry, once.
func PlaceOf(p Point) Place { return Place{vectorOf(p), p} }

// MayBeWithin is false only for a place that is further away than that.
func (p *Place) MayBeWithin(other *Place, meters int64) bool {
	chord := float64(meters+1) / earthRadiusMeters
	return p.vector.squaredChordTo(other.vector) <= chord*chord
}

// WholeMetersTo is Meters, rounded up.
func (p *Place) WholeMetersTo(other *Place) int64 {
	// Up to 60 km, two terms of the arc's series are good to a micrometre.
	const longestChord, doubt = 0.01, 1e-4
	squared := p.vector.squaredChordTo(other.vector)
	meters := earthRadiusMeters * math.Sqrt(squared) * (1 + squared/24)
	if whole := math.Ceil(meters); squared < longestChord*longestChord && whole-meters > doubt && whole-meters < 1-doubt {
		return int64(whole)
	}
	return int64(math.Ceil(Meters(p.point, other.point)))
}
