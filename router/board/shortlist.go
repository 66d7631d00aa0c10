package board

import (
	"math"
	"slices"

	"tiffin/geoindex"
	"tiffin/httpd/api"
)

type square struct {
	row, column int32
	orderable   bool
}

func (b *Board) shortlistFor(s square) []int32 {
	if known, is := b.shortlists.Load(s); is {
		return known.([]int32)
	}
	made := b.shortlist(s)
	if b.room.Add(-int64(128+4*len(made))) >= 0 {
		b.shortlists.Store(s, made)
	}
	return made
}

// shortlist leaves out a restaurant only if it reaches no point of the square, or if at every point more than a page of others are sure to come first.
func (b *Board) shortlist(s square) (indexes []int32) {
	low := geoindex.Point{Lat: float64(s.row) / squaresPerDegree, Lng: float64(s.column) / squaresPerDegree}
	high := geoindex.Point{Lat: low.Lat + 1.0/squaresPerDegree, Lng: low.Lng + 1.0/squaresPerDegree}
	middle := geoindex.Point{Lat: (low.Lat + high.Lat) / 2, Lng: (low.Lng + high.Lng) / 2}
	centre, slack := geoindex.PlaceOf(middle), int64(max(geoindex.Meters(middle, low), geoindex.Meters(middle, high)))+3

	var atBest, atWorst []rank
	for i := range b.traits {
		t := &b.traits[i]
		if s.orderable && !t.orderable || t.zone == nil && !t.place.MayBeWithin(&centre, t.radiusMeters+slack) {
			continue
		}
		meters := t.place.WholeMetersTo(&centre)
		some, all := meters-slack <= t.radiusMeters, meters+slack <= t.radiusMeters
		if t.zone != nil {
			some, all = t.zone.Covers(low, high)
		}
		if some {
			atBest = append(atBest, b.rankOf(i, max(meters-slack, 0)))
		}
		if all {
			atWorst = append(atWorst, b.rankOf(i, meters+slack))
		}
	}
	last := rank(math.MaxUint64)
	if sure := least(slices.Grow(atWorst, len(atWorst)), api.UsualListings+1); len(sure) > api.UsualListings {
		last = sure[api.UsualListings]
	}
	for _, r := range atBest {
		if r <= last {
			indexes = append(indexes, int32(r.index()))
		}
	}
	return indexes
}
