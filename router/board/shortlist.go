package board

import (
	"math"
	"slices"

	"tiffin/geoindex"
	"tiffin/httpd/api"
)

// square identifies a shortlist: a square of the map, and whether only orderable restaurants are wanted.
type square struct {
	row, column int32
	orderable   bool
}

func squareAround(at geoindex.Point, orderable bool) square {
	return square{
		row:       int32(math.Floor(at.Lat * squaresPerDegree)),
		column:    int32(math.Floor(at.Lng * squaresPerDegree)),
		orderable: orderable,
	}
}

// shortlistFor returns a square's shortlist, and caches it while there is memory left.
func (b *Board) shortlistFor(s square) []int32 {
	if known, ok := b.shortlists.Load(s); ok {
		return known.([]int32)
	}
	made := b.shortlist(s)
	left := b.freeBytes.Add(-int64(128 + 4*len(made)))
	if left >= 0 {
		b.shortlists.Store(s, made)
	}
	return made
}

// shortlist returns the indexes of the restaurants that may be on the first page somewhere in a square.
// It leaves a restaurant out only if it delivers to no point of the square, or if more than a page of
// others are sure to rank before it at every point.
func (b *Board) shortlist(s square) (indexes []int32) {
	low := geoindex.Point{Lat: float64(s.row) / squaresPerDegree, Lng: float64(s.column) / squaresPerDegree}
	high := geoindex.Point{Lat: low.Lat + 1.0/squaresPerDegree, Lng: low.Lng + 1.0/squaresPerDegree}
	middle := geoindex.Point{Lat: (low.Lat + high.Lat) / 2, Lng: (low.Lng + high.Lng) / 2}
	centre := geoindex.PlaceOf(middle)
	// No point of the square is further than slack metres from its centre.
	slack := int64(max(geoindex.Meters(middle, low), geoindex.Meters(middle, high))) + 3

	var atBest, atWorst []rank
	for i := range b.ranking {
		t := &b.ranking[i]
		if s.orderable && !t.orderable {
			continue
		}
		if t.zone == nil && !t.place.MayBeWithin(&centre, t.radiusMeters+slack) {
			continue
		}
		meters := t.place.WholeMetersTo(&centre)
		reachesSome := meters-slack <= t.radiusMeters
		reachesAll := meters+slack <= t.radiusMeters
		if t.zone != nil {
			reachesSome, reachesAll = t.zone.Covers(low, high)
		}
		if reachesSome {
			atBest = append(atBest, b.rankOf(i, max(meters-slack, 0)))
		}
		if reachesAll {
			atWorst = append(atWorst, b.rankOf(i, meters+slack))
		}
	}
	last := rank(math.MaxUint64)
	if sure := lowest(slices.Grow(atWorst, len(atWorst)), api.UsualListings+1); len(sure) > api.UsualListings {
		last = sure[api.UsualListings]
	}
	for _, r := range atBest {
		if r <= last {
			indexes = append(indexes, int32(r.index()))
		}
	}
	return indexes
}
