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

// These bound a round's work in a large city. The other couriers' turn comes in a later one.
const mostHotspots, mostMovers = 300, 100

type hotspot struct {
	*Hotspot
	spot
	meters float64 // from the courier in hand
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
		if len(r.stops) == 0 && r.Online && r.Restless {
			movers = append(movers, r)
		}
	}
	if len(movers) == 0 || len(b.Hotspots) == 0 {
		return nil
	}
	if len(movers) > mostMovers {
		first := b.Turn * mostMovers % len(movers)
		movers = slices.Concat(movers[first:], movers[:first])[:mostMovers]
	}
	spots, perCourier := b.measureSupply()
	for _, r := range movers {
		b.addSupply(spots, &r.start, -1)
		to, gain := &r.start, b.worth(spots, &r.start)/perCourier+moveGainLeast
		var chosen *hotspot
		for _, h := range b.nearestHotspots(spots, &r.start) {
			travel := b.straight(&r.start, &h.spot)
			if worth := b.worth(spots, &h.spot)/perCourier - moveGainPerMinute*travel/60; worth > gain && travel+usefulSeconds < r.ShiftEnd && h.meters <= float64(b.Rules.DispatchRadiusMeters) {
				to, gain, chosen = &h.spot, worth, h
			}
		}
		if b.addSupply(spots, to, 1); chosen != nil && chosen.ID != r.WaitAt {
			suggestions = append(suggestions, Suggestion{r.ID, chosen.ID, int64(b.straight(&r.start, to))})
		}
	}
	return suggestions
}

// measureSupply also returns the orders for each idle courier, which is what a courier is worth on average.
func (b *board) measureSupply() (spots []hotspot, perCourier float64) {
	var orders, idle float64
	for i := range b.Hotspots[:min(len(b.Hotspots), mostHotspots)] {
		spots, orders = append(spots, hotspot{Hotspot: &b.Hotspots[i], spot: b.spotAt(b.Hotspots[i].Point)}), orders+b.Hotspots[i].Orders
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
		orders += spots[i].Orders * cover / (coverAnyway + spots[i].supply + cover)
	}
	return orders
}

func (b *board) nearestHotspots(spots []hotspot, to *spot) []*hotspot {
	const count = 24
	nearest := make([]*hotspot, len(spots))
	for i := range spots {
		nearest[i], spots[i].meters = &spots[i], to.metersTo(&spots[i].spot)
	}
	slices.SortFunc(nearest, func(a, b *hotspot) int { return cmp.Compare(a.meters, b.meters) })
	return nearest[:min(len(nearest), count)]
}
