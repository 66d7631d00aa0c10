package geoindex

import "math"

// Place is a point that is to be measured against many others.
type Place struct {
	vector vector
	point  Point
}

// PlaceOf prepares a point, so that measuring from it needs no more trigonometry.
func PlaceOf(p Point) Place { return Place{vectorOf(p), p} }

// MayBeWithin is a cheap first test of distance. If it is false, other is certainly further away than meters.
func (p *Place) MayBeWithin(other *Place, meters int64) bool {
	chord := float64(meters+1) / earthRadiusMeters
	return p.vector.squaredChordTo(other.vector) <= chord*chord
}

// WholeMetersTo returns the same distance as Meters, rounded up, and is usually much faster.
func (p *Place) WholeMetersTo(other *Place) int64 {
	// Up to 60 km, two terms of the arc's series are good to a micrometre.
	const longestChord = 0.01
	// Within this many metres of a whole number, the series and Meters might round differently.
	const roundingMargin = 1e-4

	squared := p.vector.squaredChordTo(other.vector)
	meters := earthRadiusMeters * math.Sqrt(squared) * (1 + squared/24)
	whole := math.Ceil(meters)
	isShort := squared < longestChord*longestChord
	roundsSafely := whole-meters > roundingMargin && whole-meters < 1-roundingMargin
	if isShort && roundsSafely {
		return int64(whole)
	}
	return int64(math.Ceil(Meters(p.point, other.point)))
}
