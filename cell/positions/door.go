package positions

import (
	"sync"

	"tiffin/geoindex"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	// arrivalMeters is how near counts as being there. A phone's fix among tall buildings is often this far out.
	arrivalMeters = 150
	// departureMeters is further, so that a fix that wavers at the edge does not keep starting a wait again.
	departureMeters = 200

	// longestSilenceSeconds is how long a waiting courier may go without a report. It
	// allows for ringing the customer, and not for a ride elsewhere with the phone off.
	longestSilenceSeconds = 120
)

// IsAtDoor tells whether a point counts as being at a child's address.
func IsAtDoor(at geoindex.Point, o *order.Order, seq int) bool {
	meters := geoindex.Meters(at, geoindex.Point(o.Quote.Address.Location))
	return meters <= arrivalMeters || (meters <= departureMeters && o.Child(seq).CourierIsAtDoor())
}

// doorWatch remembers when each courier was last seen at a door, during one term of leadership.
type doorWatch struct {
	// began stands in for the sightings of earlier leaders, so that a wait survives a change of leader.
	began  logtime.Time
	seenAt sync.Map // a logtime.Time for each courier's id
}

// visit returns the waits that a report ends and starts, and whether it comes from any door.
func (w *doorWatch) visit(s *state.View, courier *state.Courier, at geoindex.Point, now logtime.Time) (command.VisitDoor, bool) {
	visit := command.VisitDoor{CourierID: courier.ID}
	if s.Version() == state.Version1 {
		return visit, false
	}
	atAnyDoor := false
	for _, id := range courier.Jobs {
		o := s.Order(id.Order)
		child := o.Child(id.Seq)
		if child.State != order.Collected {
			continue
		}
		isThere := IsAtDoor(at, o, id.Seq)
		atAnyDoor = atAnyDoor || isThere
		isWaiting := child.CourierIsAtDoor()
		if isWaiting && (!isThere || w.wasSilent(courier.ID, now)) {
			visit.Left = append(visit.Left, id)
			isWaiting = false
		}
		if isThere && !isWaiting && child.CanStartDoorWait() {
			visit.Reached = append(visit.Reached, id)
		}
	}
	return visit, atAnyDoor
}

func (w *doorWatch) wasSilent(courierID string, now logtime.Time) bool {
	last := w.began
	if seen, known := w.seenAt.Load(courierID); known {
		last = seen.(logtime.Time)
	}
	return now > last.Plus(longestSilenceSeconds)
}
