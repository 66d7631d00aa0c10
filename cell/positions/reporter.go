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
	doors   doorWatch
	// indexing is held for reading from when a position is stamped until it is in the index.
	indexing sync.RWMutex
}

// NewReporter returns a Reporter that puts positions in a tracker.
func NewReporter(leader Leader, local *replica.Replica, tracker *Tracker) *Reporter {
	r := &Reporter{leader: leader, replica: local, index: tracker.Index}
	// A new leader's clock may not have caught up with the log yet.
	local.View(func(s *state.View) { r.doors.began = max(leader.Now(), s.Now()) })
	return r
}

// Report notes where a courier is. If they have just reached a job's restaurant, or reached or left its door, it logs that first.
func (r *Reporter) Report(ctx context.Context, courierID string, at catalog.Location) error {
	var checker refusal.Checker
	at.Check(&checker, "")
	if checker.Err() != nil {
		return checker.Err()
	}
	found, isKnown := r.progress(courierID, at)
	if !isKnown {
		return state.NoCourier(courierID)
	}
	if len(found.pickups) > 0 {
		// If this fails, the next report tries again.
		_, _ = r.leader.Propose(ctx, &command.Arrive{CourierID: courierID, Children: found.pickups})
	}
	if found.changesWait() {
		_, err := r.leader.Propose(ctx, new(found.visit))
		// A position at a door is not taken without its wait, or it could pass for the end of an earlier one.
		if err != nil && found.atDoor {
			return err
		}
	}
	r.put(courierID, at, &found)
	return nil
}

// TryReport is a quick Report for a location that has been checked.
// It does nothing and returns false if Report would refuse the courier or wait for the log.
func (r *Reporter) TryReport(courierID string, at catalog.Location) bool {
	found, isKnown := r.progress(courierID, at)
	if !isKnown || len(found.pickups) > 0 || found.changesWait() {
		return false
	}
	r.put(courierID, at, &found)
	return true
}

func (r *Reporter) put(courierID string, at catalog.Location, found *progress) {
	if found.hasLeft {
		return
	}
	r.indexing.RLock()
	defer r.indexing.RUnlock()
	now := r.leader.Now()
	if found.atDoor {
		r.doors.seenAt.Store(courierID, now)
	}
	r.index.Report(geoindex.Position{ID: courierID, Point: geoindex.Point(at), At: now.Clock()})
}

// progress is what a report means for a courier's jobs.
type progress struct {
	pickups []order.ChildID // the jobs whose restaurant they have only now reached
	visit   command.VisitDoor
	atDoor  bool // of any child that they carry
	hasLeft bool // they are retired and have no job, so they must not count as a free courier
}

func (p *progress) changesWait() bool { return len(p.visit.Left) > 0 || len(p.visit.Reached) > 0 }

func (r *Reporter) progress(courierID string, at catalog.Location) (found progress, isKnown bool) {
	now := r.leader.Now()
	r.replica.View(func(s *state.View) {
		courier := s.Courier(courierID)
		if courier == nil {
			return
		}
		isKnown = true
		found.hasLeft = courier.Access.Retired && len(courier.Jobs) == 0
		for _, id := range courier.Jobs {
			o := s.Order(id.Order)
			pickup := geoindex.Point(s.Restaurant(o.Part(id.Seq).RestaurantID).Profile.Location)
			isAwaited := o.Child(id.Seq).AwaitsArrivalOf(courier.ID)
			if isAwaited && geoindex.Meters(geoindex.Point(at), pickup) <= arrivalMeters {
				found.pickups = append(found.pickups, id)
			}
		}
		found.visit, found.atDoor = r.doors.visit(s, courier, geoindex.Point(at), now)
	})
	return found, isKnown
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
