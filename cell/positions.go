package cell

import (
	"context"
	"slices"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// positionLife is the silence after which a courier is offline.
const positionLife = 30 * time.Second

// ReportPosition notes where a courier is. Positions never enter the log.
func (n *Node) ReportPosition(courierID string, at catalog.Location, shiftEnd logtime.Time) error {
	r := n.reign.Load()
	if r == nil {
		return errNotLeader
	}
	var checker refusal.Checker
	if at.Check(&checker, ""); checker.Err() != nil {
		return checker.Err()
	}
	var known bool
	if n.View(func(s *raftfsm.State) { known = s.Courier(courierID) != nil }); !known {
		return raftfsm.NoCourier(courierID)
	}
	r.reporting.RLock()
	defer r.reporting.RUnlock()
	position := geoindex.Position{ID: courierID, Point: geoindex.Point(at), At: r.Now().Clock()}
	if shiftEnd != 0 {
		position.ShiftEnd = shiftEnd.Clock()
	}
	n.positions.Report(position)
	return nil
}

// Online tells whether a courier has reported lately.
func (n *Node) Online(courierID string) bool {
	_, found := n.positions.Find(courierID, n.Now().Clock())
	return found
}

func (n *Node) expirePositions() { n.positions.Expire(n.Now().Clock()) }

// sharePositions passes positions on to one follower, so that it starts warm if it comes to lead.
func (r *reign) sharePositions(follower *peerLink) {
	const interval, batchSize = 500 * time.Millisecond, 10_000
	var sent time.Time
	every(r.ctx, interval, func() {
		ctx, cancel := context.WithTimeout(r.ctx, peerTimeout)
		defer cancel()
		now := r.indexedUntil()
		for batch := range slices.Chunk(r.positions.Since(sent), batchSize) {
			if follower.call(ctx, "Positions", batch, new(bool)) != nil {
				// It may have restarted empty, so it gets everything next time.
				sent = time.Time{}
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
