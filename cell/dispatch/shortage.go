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
		local := s.districts[district]
		s.districts[district], s.city = mean{local.sum + delay, local.count + 1}, mean{s.city.sum + delay, s.city.count + 1}
	}
	return s
}

// Shortage is the delay that a new order from a kitchen may expect for want of couriers. A few orders
// say little, so a district's own count beside the city's, and the city's beside none.
func (d *Dispatcher) Shortage(kitchen geoindex.Point) (seconds int64) {
	const doubt = 3 // orders
	s := d.shortage.Load()
	if s == nil {
		return 0
	}
	local := s.districts[geoindex.District(kitchen)]
	return int64((local.sum + doubt*s.city.sum/(s.city.count+doubt)) / (local.count + doubt))
}
