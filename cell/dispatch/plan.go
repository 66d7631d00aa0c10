package dispatch

import (
	"cmp"
	"math"
	"slices"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

const (
	// headStartSeconds is how much sooner than needed an offer goes out, for the answer.
	headStartSeconds = 60
	// secondChanceSeconds is how long a job is kept from a courier who passed it up, even
	// if there is nobody else.
	secondChanceSeconds = 60
)

// job is a child that needs a courier.
type job struct {
	id      order.ChildID
	pickup  geoindex.Point
	readyAt logtime.Time
	passes  []order.Pass
}

// situation is all that the planner knows.
type situation struct {
	now       logtime.Time
	rules     *rules.Rules
	jobs      []job // oldest first
	positions *geoindex.Index
	taken     map[string]bool // couriers who are busy, or kept for an earlier job
}

// plan gives each job, in order of readiness, the nearest free courier. The offer goes
// out just in time for the food; until then the courier is only kept from later jobs.
func plan(s *situation) (proposals []raftfsm.Proposal) {
	slices.SortStableFunc(s.jobs, func(a, b job) int { return cmp.Compare(a.readyAt, b.readyAt) })
	for _, next := range s.jobs {
		courier, found := s.nearest(next, 0)
		if !found && len(next.passes) > 0 {
			courier, found = s.nearest(next, s.now.Plus(-secondChanceSeconds))
		}
		if !found {
			continue
		}
		s.taken[courier.ID] = true
		travel := s.travelSeconds(courier.Meters)
		if s.atCounter(travel).Plus(headStartSeconds) >= next.readyAt {
			proposals = append(proposals, raftfsm.Proposal{CourierID: courier.ID, Children: []order.ChildID{next.id}, TravelSeconds: travel})
		}
	}
	return proposals
}

// nearest skips couriers who have passed the job up since a time, and those whose shift would end first.
func (s *situation) nearest(next job, passedSince logtime.Time) (geoindex.Neighbour, bool) {
	found := s.positions.Nearest(next.pickup, 1, float64(s.rules.DispatchRadiusMeters), s.now.Clock(), func(courier geoindex.Position) bool {
		passed := func(pass order.Pass) bool { return pass.CourierID == courier.ID && pass.At > passedSince }
		if s.taken[courier.ID] || slices.ContainsFunc(next.passes, passed) {
			return false
		}
		if courier.ShiftEnd.IsZero() {
			return true
		}
		pickup := max(next.readyAt, s.atCounter(s.travelSeconds(geoindex.Meters(courier.Point, next.pickup))))
		return pickup <= logtime.Of(courier.ShiftEnd)
	})
	if len(found) == 0 {
		return geoindex.Neighbour{}, false
	}
	return found[0], true
}

func (s *situation) travelSeconds(meters float64) int64 {
	return s.rules.TravelSeconds(int64(math.Ceil(meters)))
}

// atCounter is when a courier who sets off now could take the food.
func (s *situation) atCounter(travelSeconds int64) logtime.Time {
	return s.now.Plus(travelSeconds + s.rules.HandoverSeconds/2)
}
