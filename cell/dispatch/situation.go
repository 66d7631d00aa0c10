package dispatch

import (
	"maps"
	"math"
	"slices"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// describe puts the snapshot in the planner's terms.
func (snap *snapshot) describe(compliant compliantCouriers) *planner.Situation {
	s := &snap.situation
	for _, p := range snap.waiting {
		s.Jobs = append(s.Jobs, snap.job(p))
	}
	inHand, atWork := len(snap.waiting), snap.unseen
	for _, id := range slices.Sorted(maps.Keys(snap.couriers)) {
		record := snap.couriers[id]
		courier := snap.courier(record)
		freeBeforeShiftEnds := courier.ShiftEnd >= max(courier.FreeIn, 0)
		if freeBeforeShiftEnds && courier.FreeIn <= horizonSeconds && record.Access.GetsWork() {
			courier.FollowsSuggestions = compliant.update(record, snap)
			s.Couriers = append(s.Couriers, courier)
			inHand += len(snap.trips[record.ID])
			atWork++
		}
	}
	s.Pressure = float64(inHand) / float64(max(atWork, 1))
	return s
}

func (snap *snapshot) job(p liveChild) planner.Job {
	child := p.child()
	job := planner.Job{
		ID:      p.ChildID(p.seq),
		Kitchen: p.kitchen,
		Door:    p.door(),
		Cargo:   order.CargoOf(p.Part(p.seq).Load, snap.situation.Rules),
		Ready:   secondsBetween(snap.now, child.ReadyAt),
		IsReady: child.CountsAsReady(),

		Cash:      p.cash,
		CashLimit: p.cashLimit,
	}
	if !child.ReadyStated && child.State != order.Ready {
		job.Cooking = planner.Cooking{
			Elapsed: secondsBetween(child.AcceptedAt, snap.now),
			Usual:   float64(child.Forecast.PrepSeconds),
			Error:   float64(child.Forecast.PrepSpread),
		}
	}
	for _, pass := range child.Passes {
		job.Passes = append(job.Passes, planner.Pass{CourierID: pass.CourierID, Ago: secondsBetween(pass.At, snap.now)})
	}
	return job
}

func (snap *snapshot) courier(record *state.Courier) planner.Courier {
	position, online := snap.positions[record.ID]
	courier := planner.Courier{
		ID:                 record.ID,
		Point:              position,
		ShiftEnd:           math.Inf(1),
		Capacity:           record.CapacityUnder(snap.situation.Rules),
		Online:             online && record.Offer == nil && record.Shift.Start <= snap.now,
		WaitAt:             record.WaitAt,
		ReadyForSuggestion: record.WaitAt == "" || snap.now >= record.Next.At.Plus(restSeconds),
	}
	if record.Shift.End != 0 {
		courier.ShiftEnd = secondsBetween(snap.now, record.Shift.End)
	}
	switch next := secondsBetween(snap.now, record.Next.At); {
	case len(snap.trips[record.ID]) > 0:
		snap.followTrip(&courier, record)
	case !online:
		courier.Point = geoindex.Point(record.Next.Location)
		courier.FreeIn = next
	case record.WaitAt != "" && position == geoindex.Point(record.Next.Location):
		courier.FreeIn = min(next, 0)
	}
	if record.Shift.Start > snap.now {
		courier.FreeIn = max(courier.FreeIn, secondsBetween(snap.now, record.Shift.Start))
	}
	snap.addCash(&courier)
	return courier
}

// followTrip works out where and when a busy courier will be free, counting an open offer as accepted.
// A courier who is late is expected to be as late again, so that no order waits for one who has stopped.
func (snap *snapshot) followTrip(courier *planner.Courier, record *state.Courier) {
	trip := snap.trips[record.ID]
	anyCollected := slices.ContainsFunc(trip, func(p liveChild) bool { return !p.child().InKitchen() })
	if anyCollected {
		snap.followDelivery(courier, record)
	} else {
		snap.followPickup(courier, record)
	}
}

// followDelivery puts a courier who is carrying food at the last door of their trip.
func (snap *snapshot) followDelivery(courier *planner.Courier, record *state.Courier) {
	trip := snap.trips[record.ID]
	last := trip[len(trip)-1]
	child := last.child()
	collected := child.CollectedAt
	if child.InKitchen() {
		collected = snap.now
	}
	arrives := secondsBetween(snap.now, collected.Plus(child.Ride.Seconds))
	// The ride of a courier who has stopped keeps being extended, so they never look overdue.
	// How far the ride has outgrown its forecast shows how late they are.
	var overrun float64
	if _, online := snap.positions[record.ID]; online && len(trip) == 1 {
		overrun = float64(child.Ride.Seconds - child.Forecast.Ride.Seconds)
	}
	courier.Point = last.door()
	courier.FreeIn = max(math.Abs(arrives), overrun) + float64(snap.situation.Rules.HandoverSeconds)/2
	courier.Online = false
}

// followPickup puts a courier who has collected nothing yet at the kitchen, where their trip may still grow.
func (snap *snapshot) followPickup(courier *planner.Courier, record *state.Courier) {
	trip := snap.trips[record.ID]
	var due, ready logtime.Time
	arrived := false
	for _, p := range trip {
		child := p.child()
		if child.CourierID != "" && (due == 0 || child.CourierDue < due) {
			due = child.CourierDue
		}
		ready = max(ready, child.ReadyAt)
		if child.State != order.Ready {
			ready = max(ready, snap.now)
		}
		courier.Held = append(courier.Held, snap.job(p))
		arrived = arrived || child.CourierArrived
	}
	if due == 0 {
		due = snap.now.Plus(record.Offer.Trip.TravelSeconds)
	}
	courier.Point = trip[0].kitchen.Point
	courier.FreeIn = secondsBetween(snap.now, due)
	couldHaveLeftAt := max(ready, due.Plus(snap.situation.Rules.HandoverSeconds/2))
	if !arrived {
		courier.FreeIn = math.Abs(courier.FreeIn)
	} else if couldHaveLeftAt < snap.now {
		courier.FreeIn = secondsBetween(couldHaveLeftAt, snap.now)
	}
	if _, online := snap.positions[record.ID]; !online {
		courier.Capacity = int64(len(trip)) // they could not answer an offer of more
	}
}

func secondsBetween(from, to logtime.Time) float64 {
	return float64(to-from) / float64(logtime.Second)
}
