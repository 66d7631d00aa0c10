package positions

import (
	"context"
	"sync"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Leader is what a Reporter needs of the leadership that it serves.
type Leader interface {
	Propose(context.Context, command.Command) (command.Outcome, error)
	Now() logtime.Time
}

// Reporter takes couriers' reports during one term of leadership.
type Reporter struct {
	leader  Leader
	replica *replica.Replica
	index   *geoindex.Index
	// indexing is held for reading from when a position is stamped until it is in the index.
	indexing sync.RWMutex
}

// NewReporter returns a Reporter that puts positions in a tracker.
func NewReporter(leader Leader, local *replica.Replica, tracker *Tracker) *Reporter {
	return &Reporter{leader: leader, replica: local, index: tracker.Index}
}

// Report notes where a courier is. If the courier has just reached a job's restaurant, it logs the arrival first.
func (r *Reporter) Report(ctx context.Context, courierID string, at catalog.Location) error {
	var checker refusal.Checker
	at.Check(&checker, "")
	if checker.Err() != nil {
		return checker.Err()
	}
	reached, isKnown := r.arrivals(courierID, at)
	if !isKnown {
		return state.NoCourier(courierID)
	}
	if len(reached) > 0 {
		// If this fails, the next report tries again.
		_, _ = r.leader.Propose(ctx, &command.Arrive{CourierID: courierID, Children: reached})
	}
	r.put(courierID, at)
	return nil
}

// TryReport is a quick Report for a location that has been checked.
// It does nothing and returns false if Report would refuse the courier or wait for the log.
func (r *Reporter) TryReport(courierID string, at catalog.Location) bool {
	reached, isKnown := r.arrivals(courierID, at)
	if !isKnown || len(reached) > 0 {
		return false
	}
	r.put(courierID, at)
	return true
}

func (r *Reporter) put(courierID string, at catalog.Location) {
	r.indexing.RLock()
	defer r.indexing.RUnlock()
	r.index.Report(geoindex.Position{ID: courierID, Point: geoindex.Point(at), At: r.leader.Now().Clock()})
}

// arrivals lists the jobs whose restaurant a courier has only now reached.
func (r *Reporter) arrivals(courierID string, at catalog.Location) (reached []order.ChildID, isKnown bool) {
	const arrivalMeters = 150 // A phone's fix among tall buildings is often this far out.
	r.replica.View(func(s *state.View) {
		courier := s.Courier(courierID)
		if courier == nil {
			return
		}
		isKnown = true
		for _, id := range courier.Jobs {
			o := s.Order(id.Order)
			pickup := geoindex.Point(s.Restaurant(o.Part(id.Seq).RestaurantID).Profile.Location)
			isAwaited := o.Child(id.Seq).AwaitsArrivalOf(courier.ID)
			if isAwaited && geoindex.Meters(geoindex.Point(at), pickup) <= arrivalMeters {
				reached = append(reached, id)
			}
		}
	})
	return reached, isKnown
}

// ShareWith keeps copying positions to one follower until ctx ends, so that it has them if it comes to lead.
func (r *Reporter) ShareWith(ctx context.Context, follower *peer.Link) {
	const interval = 500 * time.Millisecond
	var sentUntil time.Time
	var drops uint64
	wait.Every(ctx, interval, func() {
		ctx, cancel := context.WithTimeout(ctx, peer.Timeout)
		defer cancel()
		// After a lost connection the follower may have restarted, and then needs everything.
		if latest := follower.Drops(); latest != drops {
			drops = latest
			sentUntil = time.Time{}
		}
		now := r.indexedUntil()
		for _, batch := range r.index.Export(sentUntil) {
			if err := follower.SendPositions(ctx, batch); err != nil {
				return
			}
		}
		sentUntil = now
	})
}

// indexedUntil returns the present time, once every report stamped earlier has reached the index. A report
// that was still on its way would be too late for this round of sharing, and too old for the next.
func (r *Reporter) indexedUntil() time.Time {
	r.indexing.Lock()
	defer r.indexing.Unlock()
	return r.leader.Now().Clock()
}
