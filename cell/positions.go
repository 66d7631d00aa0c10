package cell

import (
	"context"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// positionLife is the silence after which a courier is offline.
const positionLife = 30 * time.Second

// ReportPosition notes where a courier is. Positions never enter the log.
func (n *Node) ReportPosition(courierID string, at catalog.Location) error {
	r := n.reign.Load()
	if r == nil {
		return errNotLeader
	}
	var checker refusal.Checker
	if at.Check(&checker, ""); checker.Err() != nil {
		return checker.Err()
	}
	reached, known := n.arrivals(courierID, at)
	if !known {
		return raftfsm.NoCourier(courierID)
	}
	if len(reached) > 0 {
		// If this fails, the next report tries again.
		_, _ = r.Propose(r.ctx, &raftfsm.Arrive{CourierID: courierID, Children: reached})
	}
	r.index(courierID, at)
	return nil
}

// NotePosition is ReportPosition for a checked location, unless that would refuse it or wait for the log. It tells which.
func (n *Node) NotePosition(courierID string, at catalog.Location) bool {
	r := n.reign.Load()
	if reached, known := n.arrivals(courierID, at); r == nil || !known || len(reached) > 0 {
		return false
	}
	r.index(courierID, at)
	return true
}

func (n *Node) arrivals(courierID string, at catalog.Location) (reached []order.ChildID, known bool) {
	n.View(func(s *raftfsm.State) {
		if courier := s.Courier(courierID); courier != nil {
			reached, known = pickupsAt(s, courier, at), true
		}
	})
	return reached, known
}

func (r *reign) index(courierID string, at catalog.Location) {
	r.reporting.RLock()
	defer r.reporting.RUnlock()
	r.positions.Report(geoindex.Position{ID: courierID, Point: geoindex.Point(at), At: r.Now().Clock()})
}

// pickupsAt lists the jobs whose restaurant a courier has only now reached.
func pickupsAt(s *raftfsm.State, courier *raftfsm.Courier, at catalog.Location) (reached []order.ChildID) {
	const arrivalMeters = 150 // a phone's fix among tall buildings is often this far out
	for _, id := range courier.Jobs {
		o := s.Order(id.Order)
		pickup := s.Restaurant(o.Part(id.Seq).RestaurantID).Profile.Location
		if o.Child(id.Seq).AwaitsArrivalOf(courier.ID) && geoindex.Meters(geoindex.Point(at), geoindex.Point(pickup)) <= arrivalMeters {
			reached = append(reached, id)
		}
	}
	return reached
}

// Position is where a courier is, if they have reported lately.
func (n *Node) Position(courierID string, now logtime.Time) (position geoindex.Position, online bool) {
	return n.positions.Find(courierID, now.Clock())
}

// Nearest is up to limit of the couriers who are online, from a point outwards.
func (n *Node) Nearest(to catalog.Location, limit int) []geoindex.Neighbour {
	const acrossAnyCity = 1_000_000
	return n.positions.Nearest(geoindex.Point(to), limit, acrossAnyCity, n.Now().Clock(), nil)
}

func (n *Node) expirePositions() { n.positions.Expire(n.Now().Clock()) }

// sharePositions passes positions on to one follower, so that it starts warm if it comes to lead.
func (r *reign) sharePositions(ctx context.Context, follower *peerLink) {
	const interval = 500 * time.Millisecond
	var sent time.Time
	var drops uint64
	every(ctx, interval, func() {
		ctx, cancel := context.WithTimeout(ctx, peerTimeout)
		defer cancel()
		// It may have restarted empty, and then needs everything.
		if latest := follower.drops.Load(); latest != drops {
			sent, drops = time.Time{}, latest
		}
		now := r.indexedUntil()
		for _, batch := range r.positions.Export(sent) {
			if follower.call(ctx, "Positions", batch, new(bool)) != nil {
				return
			}
		}
		sent = now
	})
}

// indexedUntil is now, once every report stamped earlier has reached the index. One that
// was still on its way would be too late for this round of sharing, and too old for the next.
func (r *reign) indexedUntil() time.Time {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	return r.Now().Clock()
}
