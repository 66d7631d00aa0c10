package dispatch

import (
	"maps"
	"math"
	"slices"
	"strings"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// describe puts the snapshot in the planner's terms.
func (at *snapshot) describe(follows followers) *planner.Situation {
	s := &at.situation
	for _, p := range at.waiting {
		s.Jobs = append(s.Jobs, at.job(p))
	}
	inHand, atWork := len(at.waiting), at.unseen
	for _, record := range slices.SortedFunc(maps.Values(at.couriers), func(a, b *raftfsm.Courier) int { return strings.Compare(a.ID, b.ID) }) {
		if courier := at.courier(record); courier.ShiftEnd >= max(courier.FreeIn, 0) && courier.FreeIn <= horizonSeconds && !record.Access.Suspended {
			courier.Follows = follows.watch(record, at)
			s.Couriers = append(s.Couriers, courier)
			inHand, atWork = inHand+len(at.trips[record.ID]), atWork+1
		}
	}
	s.Pressure = float64(inHand) / float64(max(atWork, 1))
	return s
}

func (at *snapshot) job(p pending) planner.Job {
	child := p.child()
	job := planner.Job{
		ID: p.ChildID(p.seq), Kitchen: p.kitchen, Door: p.door(), Cargo: order.CargoOf(p.Part(p.seq).Load, at.situation.Rules), IsReady: child.CountsAsReady(),
	}
	if job.Ready = secondsBetween(at.now, child.ReadyAt); !child.ReadyStated && child.State != order.Ready {
		job.Cooking = planner.Cooking{Elapsed: secondsBetween(child.AcceptedAt, at.now), Usual: float64(child.Forecast.PrepSeconds), Error: float64(child.Forecast.PrepSpread)}
	}
	for _, pass := range child.Passes {
		job.Passes = append(job.Passes, planner.Pass{CourierID: pass.CourierID, Ago: secondsBetween(pass.At, at.now)})
	}
	return job
}

func (at *snapshot) courier(record *raftfsm.Courier) planner.Courier {
	position, online := at.positions[record.ID]
	courier := planner.Courier{
		ID: record.ID, Point: position, ShiftEnd: math.Inf(1), Capacity: record.CapacityUnder(at.situation.Rules),
		Online: online && record.Offer == nil && record.Shift.Start <= at.now, WaitAt: record.WaitAt,
		Restless: record.WaitAt == "" || at.now >= record.Next.At.Plus(restSeconds),
	}
	if record.Shift.End != 0 {
		courier.ShiftEnd = secondsBetween(at.now, record.Shift.End)
	}
	switch next := secondsBetween(at.now, record.Next.At); {
	case len(at.trips[record.ID]) > 0:
		at.followTrip(&courier, record)
	case !online:
		courier.Point, courier.FreeIn = geoindex.Point(record.Next.Location), next
	case record.WaitAt != "" && position == geoindex.Point(record.Next.Location):
		courier.FreeIn = min(next, 0)
	}
	if record.Shift.Start > at.now {
		courier.FreeIn = max(courier.FreeIn, secondsBetween(at.now, record.Shift.Start))
	}
	return courier
}

// followTrip takes an open offer as accepted. Whoever is late is expected to be as late again, so that
// no order waits for a courier who has stopped.
func (at *snapshot) followTrip(courier *planner.Courier, record *raftfsm.Courier) {
	trip := at.trips[record.ID]
	if slices.ContainsFunc(trip, func(p pending) bool { return !p.child().InKitchen() }) {
		last := trip[len(trip)-1]
		collected := last.child().CollectedAt
		if last.child().InKitchen() {
			collected = at.now
		}
		arrives := secondsBetween(at.now, collected.Plus(last.child().Ride.Seconds))
		// The ride of one who has stopped is worked out again and again, so it counts how long they have taken.
		var overrun float64
		if _, online := at.positions[record.ID]; online && len(trip) == 1 {
			overrun = float64(last.child().Ride.Seconds - last.child().Forecast.Ride.Seconds)
		}
		courier.Point, courier.FreeIn, courier.Online = last.door(), max(math.Abs(arrives), overrun)+float64(at.situation.Rules.HandoverSeconds)/2, false
		return
	}
	at.awaitPickup(courier, record)
}

func (at *snapshot) awaitPickup(courier *planner.Courier, record *raftfsm.Courier) {
	trip := at.trips[record.ID]
	var due, ready logtime.Time
	arrived := false
	for _, p := range trip {
		child := p.child()
		if child.CourierID != "" && (due == 0 || child.CourierDue < due) {
			due = child.CourierDue
		}
		if ready = max(ready, child.ReadyAt); child.State != order.Ready {
			ready = max(ready, at.now)
		}
		courier.Held, arrived = append(courier.Held, at.job(p)), arrived || child.CourierArrived
	}
	if due == 0 {
		due = at.now.Plus(record.Offer.Trip.TravelSeconds)
	}
	courier.Point, courier.FreeIn = trip[0].kitchen.Point, secondsBetween(at.now, due)
	if dawdled := secondsBetween(max(ready, due.Plus(at.situation.Rules.HandoverSeconds/2)), at.now); !arrived {
		courier.FreeIn = math.Abs(courier.FreeIn)
	} else if dawdled > 0 {
		courier.FreeIn = dawdled
	}
	if _, online := at.positions[record.ID]; !online {
		courier.Capacity = int64(len(trip)) // they could not answer an offer of more
	}
}

func secondsBetween(from, to logtime.Time) float64 { return float64(to-from) / float64(logtime.Second) }
