package planner

import (
	"math"

	"tiffin/geoindex"
)

// spot is a place projected onto a plane, where a distance takes only a few nanoseconds to work out.
type spot struct {
	x, y      float64
	point     geoindex.Point
	isKitchen bool
}

// travelTimes gives times by road where they are known, and otherwise by the city's speed model.
type travelTimes struct {
	metersPerLat, metersPerLng float64
	origin                     geoindex.Point
	stepsPerMeter, step        float64
	roads                      Roads
	asked                      map[[2]*spot]leg // so that the roads cannot change in the middle of a round
}

type leg struct {
	seconds float64
	byRoad  bool
}

func newTravelTimes(s *Situation) travelTimes {
	a := travelTimes{roads: s.Roads, asked: map[[2]*spot]leg{}, step: float64(s.Rules.TravelStepSeconds)}
	a.stepsPerMeter = 60 / float64(s.Rules.CourierMetersPerMinute) / a.step
	if len(s.Couriers) > 0 {
		a.origin = s.Couriers[0].Point
	}
	if len(s.Jobs) > 0 {
		a.origin = s.Jobs[0].Kitchen.Point
	}
	a.metersPerLat = geoindex.Meters(geoindex.Point{}, geoindex.Point{Lat: 1})
	a.metersPerLng = a.metersPerLat * math.Cos(a.origin.Lat*math.Pi/180)
	return a
}

func (a *travelTimes) spotAt(p geoindex.Point) spot {
	return spot{
		x:     math.Remainder(p.Lng-a.origin.Lng, 360) * a.metersPerLng,
		y:     (p.Lat - a.origin.Lat) * a.metersPerLat,
		point: p,
	}
}

func (s *spot) metersTo(other *spot) float64 {
	dx, dy := s.x-other.x, s.y-other.y
	return math.Sqrt(dx*dx + dy*dy)
}

func (a *travelTimes) straight(from, to *spot) float64 {
	return math.Ceil(from.metersTo(to)*a.stepsPerMeter) * a.step
}

func (a *travelTimes) seconds(from, to *spot) float64 {
	if a.roads == nil {
		return a.straight(from, to)
	}
	return a.leg(from, to).seconds
}

func (a *travelTimes) leg(from, to *spot) leg {
	found := leg{seconds: a.straight(from, to)}
	if a.roads == nil || found.seconds == 0 || !from.isKitchen && !to.isKitchen {
		return found
	}
	if earlier, asked := a.asked[[2]*spot{from, to}]; asked {
		return earlier
	}
	ask := a.roads.FromKitchen
	if to.isKitchen {
		ask = a.roads.ToKitchen
	}
	if seconds, known := ask(from.point, to.point); known {
		found = leg{float64(seconds), true}
	}
	a.asked[[2]*spot{from, to}] = found
	return found
}
