package dispatch

import (
	"maps"
	"slices"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// An outlook that has moved by less is not worth a write.
const outlookSlack = 120 * logtime.Second

// movedOutlooks is those that differ enough from what the estimates rest on.
func (at *snapshot) movedOutlooks(plan *planner.Plan) (moved []raftfsm.Outlook) {
	children := make(map[order.ChildID]*order.Child, len(at.waiting))
	for _, p := range at.waiting {
		children[p.ChildID(p.seq)] = p.child()
	}
	for _, outlook := range plan.Outlooks {
		child, pickup := children[outlook.ID], at.now.Plus(int64(outlook.Pickup))
		shift := pickup.Plus(outlook.Ride.Seconds) - child.PlannedPickup.Plus(child.Ride.Seconds)
		if max(shift, -shift) >= outlookSlack || outlook.Ride.ByRoad && !child.Ride.ByRoad {
			moved = append(moved, raftfsm.Outlook{Drop: raftfsm.Drop{Child: outlook.ID, Ride: outlook.Ride}, Pickup: pickup})
		}
	}
	return moved
}

// movedRides is the same for food that is on its way, by where its courier is.
func (at *snapshot) movedRides() (moved []raftfsm.Outlook) {
	cityRules := at.situation.Rules
	for _, id := range slices.Sorted(maps.Keys(at.trips)) {
		here, online := at.positions[id]
		arrives := at.now.Plus(-cityRules.HandoverSeconds / 2)
		for _, p := range at.trips[id] {
			child := p.child()
			if !online || child.State != order.Collected {
				break
			}
			travel := cityRules.TravelSeconds(int64(geoindex.Meters(here, p.door())))
			if straight := cityRules.TravelSeconds(p.Part(p.seq).Meters); child.Forecast.Ride.ByRoad && straight > 0 {
				travel = travel * max(child.Forecast.Ride.Seconds-cityRules.HandoverSeconds, 0) / straight
			}
			here, arrives = p.door(), arrives.Plus(travel+cityRules.HandoverSeconds)
			if shift := arrives - child.CollectedAt.Plus(child.Ride.Seconds); max(shift, -shift) >= outlookSlack {
				ride := order.Ride{Seconds: int64((arrives - child.CollectedAt) / logtime.Second), ByRoad: child.Ride.ByRoad}
				moved = append(moved, raftfsm.Outlook{Drop: raftfsm.Drop{Child: p.ChildID(p.seq), Ride: ride}})
			}
		}
	}
	return moved
}
