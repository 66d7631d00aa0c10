package planner

import (
	"cmp"
	"slices"
)

// Hotspot is a neighbourhood's busiest kitchen, and how many orders the neighbourhood has had lately.
type Hotspot struct {
	Kitchen
	Orders float64
}

// These bound a round's work in a large city. The other couriers get their turn in a later round.
const (
	maxHotspots = 300
	maxMovers   = 100
)

type hotspot struct {
	*Hotspot
	spot
	meters float64 // from the courier who is being placed
	supply float64 // of idle couriers, each counted by how near they are
}

// cover is 1 for a courier at a hotspot, and falls off with the time to get there.
func (b *board) cover(from, to *spot) float64 {
	reach := coverSeconds / (b.stepsPerMeter * b.step)
	dx, dy := from.x-to.x, from.y-to.y
	falloff := 1 + (dx*dx+dy*dy)/(reach*reach)
	return 1 / (falloff * falloff)
}

// spreadIdleCouriers sends each courier who has nothing planned to where they add most to the cover of
// recent demand, if that is worth the ride. Cover counts for less where there is much of it already.
func (b *board) spreadIdleCouriers() (suggestions []Suggestion) {
	var movers []*route
	for _, r := range b.routes {
		if len(r.stops) == 0 && r.Online && r.ReadyForSuggestion {
			movers = append(movers, r)
		}
	}
	if len(movers) == 0 || len(b.Hotspots) == 0 {
		return nil
	}
	if len(movers) > maxMovers {
		first := b.Turn * maxMovers % len(movers)
		movers = slices.Concat(movers[first:], movers[:first])[:maxMovers]
	}
	spots, perCourier := b.measureSupply()
	for _, r := range movers {
		b.addSupply(spots, &r.start, -1)
		to := &r.start
		gain := b.worth(spots, &r.start)/perCourier + moveGainLeast
		var chosen *hotspot
		for _, h := range b.nearestHotspots(spots, &r.start) {
			travel := b.straight(&r.start, &h.spot)
			worth := b.worth(spots, &h.spot)/perCourier - moveGainPerMinute*travel/60
			inReach := travel+usefulSeconds < r.ShiftEnd && h.meters <= float64(b.Rules.DispatchRadiusMeters)
			if worth > gain && inReach {
				chosen = h
				to = &h.spot
				gain = worth
			}
		}
		b.addSupply(spots, to, 1)
		if chosen != nil && chosen.ID != r.WaitAt {
			travel := int64(b.straight(&r.start, to))
			suggestions = append(suggestions, Suggestion{CourierID: r.ID, RestaurantID: chosen.ID, TravelSeconds: travel})
		}
	}
	return suggestions
}

// measureSupply returns the hotspots with the idle couriers who cover them. It also returns the orders
// for each idle courier, which is what a courier is worth on average.
func (b *board) measureSupply() (spots []hotspot, perCourier float64) {
	var orders, idle float64
	for i := range b.Hotspots[:min(len(b.Hotspots), maxHotspots)] {
		h := &b.Hotspots[i]
		spots = append(spots, hotspot{Hotspot: h, spot: b.spotAt(h.Point)})
		orders += h.Orders
	}
	for _, r := range b.routes {
		if len(r.stops) == 0 && r.FreeIn < soonSeconds && r.ShiftEnd > usefulSeconds {
			idle++
			b.addSupply(spots, &r.start, 1)
		}
	}
	return spots, orders / max(idle, 1)
}

func (b *board) addSupply(spots []hotspot, at *spot, couriers float64) {
	for i := range spots {
		spots[i].supply = max(spots[i].supply+couriers*b.cover(at, &spots[i].spot), 0)
	}
}

// worth is the orders that one more courier at a place would have to themselves.
func (b *board) worth(spots []hotspot, at *spot) (orders float64) {
	for i := range spots {
		cover := b.cover(at, &spots[i].spot)
		orders += spots[i].Orders * cover / (baselineCover + spots[i].supply + cover)
	}
	return orders
}

func (b *board) nearestHotspots(spots []hotspot, to *spot) []*hotspot {
	const count = 24
	nearest := make([]*hotspot, len(spots))
	for i := range spots {
		nearest[i] = &spots[i]
		spots[i].meters = to.metersTo(&spots[i].spot)
	}
	slices.SortFunc(nearest, func(a, b *hotspot) int { return cmp.Compare(a.meters, b.meters) })
	return nearest[:min(len(nearest), count)]
}
