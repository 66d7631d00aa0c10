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
	// quietOrders is what every restaurant counts for, which is all that a new leader knows.
	quietOrders = 0.3
)

// demand is where orders have come from lately. It lives in the leader's memory.
type demand struct {
	orders   map[string]float64 // by restaurant
	counted  map[order.ChildID]bool
	hotspots []planner.Hotspot                 // busiest first
	areas    map[geoindex.Point]geoindex.Point // of each restaurant
	at       logtime.Time
}

func (d *demand) count(jobs []planner.Job) {
	waiting := make(map[order.ChildID]bool, len(jobs))
	for i := range jobs {
		if waiting[jobs[i].ID] = true; !d.counted[jobs[i].ID] && len(jobs[i].Passes) == 0 {
			d.orders[jobs[i].Kitchen.ID]++
		}
	}
	d.counted = waiting
}

func (d *demand) isStale(now logtime.Time) bool { return now >= d.at.Plus(300) || len(d.hotspots) == 0 }

// refresh gathers restaurants by H3 cell.
func (d *demand) refresh(restaurants []*catalog.Restaurant, now logtime.Time) {
	fade := math.Exp2(-secondsBetween(d.at, now) / demandHalfLifeSeconds)
	for id := range d.orders {
		d.orders[id] *= fade
	}
	slices.SortFunc(restaurants, func(a, b *catalog.Restaurant) int {
		return cmp.Or(cmp.Compare(d.orders[b.ID], d.orders[a.ID]), strings.Compare(a.ID, b.ID))
	})
	byArea, areas := map[geoindex.Point]planner.Hotspot{}, make(map[geoindex.Point]geoindex.Point, len(restaurants))
	for _, restaurant := range restaurants {
		point := geoindex.Point(restaurant.Profile.Location)
		area, known := d.areas[point]
		if !known {
			area = geoindex.Area(point)
		}
		areas[point] = area
		spot := cmp.Or(byArea[area], planner.Hotspot{Kitchen: planner.Kitchen{ID: restaurant.ID, Point: point}})
		spot.Orders += d.orders[restaurant.ID] + quietOrders
		byArea[area] = spot
	}
	d.at, d.areas, d.hotspots = now, areas, slices.SortedFunc(maps.Values(byArea), func(a, b planner.Hotspot) int {
		return cmp.Or(cmp.Compare(b.Orders, a.Orders), strings.Compare(a.ID, b.ID))
	})
}
