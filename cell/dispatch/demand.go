package dispatch

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	demandHalfLifeSeconds = 7200
	// baselineOrders is added to every restaurant's count. It is all that a new leader has to go by.
	baselineOrders = 0.3
)

// demand is where orders have come from lately. It lives in the leader's memory.
type demand struct {
	orders   map[string]float64                // by restaurant, fading with time
	counted  map[order.ChildID]bool            // the jobs of the last round
	hotspots []planner.Hotspot                 // busiest first
	areas    map[geoindex.Point]geoindex.Point // of each restaurant
	at       logtime.Time
}

// count adds the jobs that are new since the last round.
func (d *demand) count(jobs []planner.Job) {
	waiting := make(map[order.ChildID]bool, len(jobs))
	for i := range jobs {
		job := &jobs[i]
		waiting[job.ID] = true
		if !d.counted[job.ID] && len(job.Passes) == 0 {
			d.orders[job.Kitchen.ID]++
		}
	}
	d.counted = waiting
}

func (d *demand) isStale(now logtime.Time) bool {
	const refreshSeconds = 300
	return now >= d.at.Plus(refreshSeconds) || len(d.hotspots) == 0
}

// refresh fades the counts, and groups the restaurants into one hotspot for each H3 cell.
func (d *demand) refresh(restaurants []*catalog.Restaurant, now logtime.Time) {
	fade := math.Exp2(-secondsBetween(d.at, now) / demandHalfLifeSeconds)
	for id := range d.orders {
		d.orders[id] *= fade
	}
	slices.SortFunc(restaurants, func(a, b *catalog.Restaurant) int {
		return cmp.Or(cmp.Compare(d.orders[b.ID], d.orders[a.ID]), strings.Compare(a.ID, b.ID))
	})
	byArea := map[geoindex.Point]planner.Hotspot{}
	areas := make(map[geoindex.Point]geoindex.Point, len(restaurants))
	for _, restaurant := range restaurants {
		point := geoindex.Point(restaurant.Profile.Location)
		area, known := d.areas[point]
		if !known {
			area = geoindex.Area(point)
		}
		areas[point] = area
		spot := cmp.Or(byArea[area], planner.Hotspot{Kitchen: planner.Kitchen{ID: restaurant.ID, Point: point}})
		spot.Orders += d.orders[restaurant.ID] + baselineOrders
		byArea[area] = spot
	}
	d.at = now
	d.areas = areas
	d.hotspots = slices.SortedFunc(maps.Values(byArea), func(a, b planner.Hotspot) int {
		return cmp.Or(cmp.Compare(b.Orders, a.Orders), strings.Compare(a.ID, b.ID))
	})
}
