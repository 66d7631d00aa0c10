package dispatch

import (
	"maps"
	"slices"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// outlookSlack is how far an outlook, the expected pickup and ride of a child, must move to be worth a write.
const outlookSlack = 120 * logtime.Second

// movedOutlooks returns the plan's outlooks that differ enough from those that are stored with the children.
func (snap *snapshot) movedOutlooks(plan *planner.Plan) (moved []command.EstimateUpdate) {
	children := make(map[order.ChildID]*order.Child, len(snap.waiting))
	for _, p := range snap.waiting {
		children[p.ChildID(p.seq)] = p.child()
	}
	for _, outlook := range plan.Outlooks {
		child := children[outlook.ID]
		pickup := snap.now.Plus(int64(outlook.Pickup))
		shift := pickup.Plus(outlook.Ride.Seconds) - child.PlannedPickup.Plus(child.Ride.Seconds)
		if max(shift, -shift) >= outlookSlack || outlook.Ride.ByRoad && !child.Ride.ByRoad {
			drop := state.Drop{Child: outlook.ID, Ride: outlook.Ride}
			moved = append(moved, command.EstimateUpdate{Drop: drop, Pickup: pickup})
		}
	}
	return moved
}

// movedRides does the same as movedOutlooks for food that has been collected, going by where its courier is.
func (snap *snapshot) movedRides() (moved []command.EstimateUpdate) {
	cityRules := snap.situation.Rules
	for _, id := range slices.Sorted(maps.Keys(snap.trips)) {
		here, online := snap.positions[id]
		arrives := snap.now.Plus(-cityRules.HandoverSeconds / 2)
		for _, p := range snap.trips[id] {
			child := p.child()
			if !online || child.State != order.Collected {
				break
			}
			travel := cityRules.TravelSeconds(int64(geoindex.Meters(here, p.door())))
			straight := cityRules.TravelSeconds(p.Part(p.seq).Meters)
			if child.Forecast.Ride.ByRoad && straight > 0 {
				// What is left is scaled by how much longer the whole ride is by road.
				travel = travel * max(child.Forecast.Ride.Seconds-cityRules.HandoverSeconds, 0) / straight
			}
			here = p.door()
			arrives = arrives.Plus(travel + cityRules.HandoverSeconds)
			shift := arrives - child.CollectedAt.Plus(child.Ride.Seconds)
			if max(shift, -shift) >= outlookSlack {
				seconds := int64((arrives - child.CollectedAt) / logtime.Second)
				ride := order.Ride{Seconds: seconds, ByRoad: child.Ride.ByRoad}
				moved = append(moved, command.EstimateUpdate{Drop: state.Drop{Child: p.ChildID(p.seq), Ride: ride}})
			}
		}
	}
	return moved
}
