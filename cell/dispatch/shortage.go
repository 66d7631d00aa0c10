package dispatch

import (
	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm/order"
)

// shortage is how many seconds orders are losing for want of couriers, by the last plan.
type shortage struct {
	city      mean
	districts map[geoindex.Point]mean
}

type mean struct{ sum, count float64 }

func (m mean) with(value float64) mean { return mean{sum: m.sum + value, count: m.count + 1} }

// unplannedSeconds stands for the delay of a job that no courier could be found for.
const unplannedSeconds = 900

func measureShortage(jobs []planner.Job, plan *planner.Plan) *shortage {
	delays := make(map[order.ChildID]float64, len(jobs))
	for _, outlook := range plan.Outlooks {
		delays[outlook.ID] = outlook.Delay
	}
	s := &shortage{districts: map[geoindex.Point]mean{}}
	for i := range jobs {
		delay, planned := delays[jobs[i].ID]
		if !planned {
			delay = unplannedSeconds
		}
		district := geoindex.District(jobs[i].Kitchen.Point)
		s.districts[district] = s.districts[district].with(delay)
		s.city = s.city.with(delay)
	}
	return s
}

// Shortage is the delay that a new order from a kitchen may expect for want of couriers. A mean of a few orders
// is unreliable, so the district's mean is pulled towards the city's, and the city's towards 0.
func (d *Dispatcher) Shortage(kitchen geoindex.Point) (seconds int64) {
	const priorOrders = 3 // how many orders' weight that pull has
	s := d.shortage.Load()
	if s == nil {
		return 0
	}
	local := s.districts[geoindex.District(kitchen)]
	return int64((local.sum + priorOrders*s.city.sum/(s.city.count+priorOrders)) / (local.count + priorOrders))
}
