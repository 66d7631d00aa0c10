package dispatch

import (
	"maps"
	"slices"
	"strings"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	// horizonSeconds is how far ahead food is planned for.
	horizonSeconds = 3600
	// mostJobs bounds a round, and so its log entry. The oldest go first.
	mostJobs = 4000
	// comingSeconds is how long before their shift a courier is counted on.
	comingSeconds = 1200
	// restSeconds is how long a courier is left in peace at a suggested place.
	restSeconds = 300
	// Of a fleet larger than wholeFleet, a round sees only those who are busy, and the nearest to each waiting kitchen.
	wholeFleet, nearestSeen = 20_000, 72
	// couriersPerView keeps applies from waiting for a pass over a large fleet.
	couriersPerView = 1000
)

// snapshot is the records that a round needs. They never change, so planning holds up no apply.
type snapshot struct {
	now       logtime.Time
	waiting   []pending
	couriers  map[string]*raftfsm.Courier
	trips     map[string][]pending // of each busy courier, offered or accepted
	positions map[string]geoindex.Point
	unseen    int // couriers who are online
	situation planner.Situation
}

// pending is a live child.
type pending struct {
	*order.Order
	seq     int
	kitchen planner.Kitchen
}

func pendingOf(s *raftfsm.State, o *order.Order, seq int) pending {
	restaurant := s.Restaurant(o.Part(seq).RestaurantID)
	return pending{o, seq, planner.Kitchen{ID: restaurant.ID, Point: geoindex.Point(restaurant.Profile.Location)}}
}

func (p pending) child() *order.Child  { return p.Child(p.seq) }
func (p pending) door() geoindex.Point { return geoindex.Point(p.Quote.Address.Location) }

func (d *Dispatcher) snapshot() *snapshot {
	at := &snapshot{now: d.cell.Now(), couriers: map[string]*raftfsm.Courier{}, trips: map[string][]pending{}, positions: map[string]geoindex.Point{}}
	var busy []string
	d.cell.View(func(s *raftfsm.State) {
		at.situation.Rules, busy = s.Rules(), slices.Collect(maps.Keys(s.BusyCouriers()))
		for o, seq := range s.Waiting {
			if len(at.waiting) == mostJobs {
				break
			} else if o.Child(seq).ReadyAt <= at.now.Plus(horizonSeconds) {
				at.waiting = append(at.waiting, pendingOf(s, o, seq))
			}
		}
		for courier := range s.CouriersDue(at.now, at.now.Plus(comingSeconds)) {
			// One who is silent after a suggestion has gone home, unless they have said that they are on their way.
			if courier.WaitAt == "" || courier.Shift.Start > at.now {
				at.couriers[courier.ID] = courier
			}
		}
	})
	held := map[order.ChildID]bool{}
	for ids := range slices.Chunk(busy, couriersPerView) {
		d.cell.View(func(s *raftfsm.State) { at.seeTrips(s, ids, held) })
	}
	// Support may have handed one over between two views.
	at.waiting = slices.DeleteFunc(at.waiting, func(p pending) bool { return held[p.ChildID(p.seq)] })
	for online := range slices.Chunk(d.worthSeeing(at), couriersPerView) {
		d.cell.View(func(s *raftfsm.State) { at.see(s, online) })
	}
	return at
}

func (at *snapshot) seeTrips(s *raftfsm.State, couriers []string, held map[order.ChildID]bool) {
	for _, id := range couriers {
		courier := s.Courier(id)
		for _, child := range courier.Trip() {
			if !held[child] {
				at.couriers[id], at.trips[id] = courier, append(at.trips[id], pendingOf(s, s.Order(child.Order), child.Seq))
			}
			held[child] = true
		}
	}
}

func (at *snapshot) see(s *raftfsm.State, online []geoindex.Position) {
	for _, position := range online {
		// One who has become busy since is left for the next round, which will know their trip.
		if courier := s.Courier(position.ID); at.couriers[position.ID] == nil && courier != nil && len(courier.Trip()) == 0 {
			at.couriers[position.ID] = courier
		}
		at.positions[position.ID] = position.Point
	}
}

func (d *Dispatcher) worthSeeing(at *snapshot) (online []geoindex.Position) {
	now, fleet := at.now.Clock(), d.positions.Len()
	if fleet <= wholeFleet {
		return d.positions.Live(now)
	}
	for id := range at.couriers {
		if position, found := d.positions.Find(id, now); found {
			online = append(online, position)
		}
	}
	jobs, seen := map[planner.Kitchen]int{}, map[string]bool{}
	for _, p := range at.waiting {
		jobs[p.kitchen]++
	}
	look := func(s *raftfsm.State, from geoindex.Point, count int, again bool) {
		for _, near := range d.positions.Nearest(from, count, float64(at.situation.Rules.DispatchRadiusMeters), now, func(p geoindex.Position) bool {
			return (again || !seen[p.ID]) && at.couriers[p.ID] == nil && at.mayWork(s.Courier(p.ID))
		}) {
			if !seen[near.ID] {
				seen[near.ID], online = true, append(online, near.Position)
			}
		}
	}
	for _, kitchen := range slices.SortedFunc(maps.Keys(jobs), func(a, b planner.Kitchen) int { return strings.Compare(a.ID, b.ID) }) {
		d.cell.View(func(s *raftfsm.State) {
			// Kitchens that stand together share their nearest, so each job also brings one of its own.
			look(s, kitchen.Point, nearestSeen, true)
			look(s, kitchen.Point, jobs[kitchen], false)
		})
	}
	at.unseen = fleet - len(online)
	return online
}

func (at *snapshot) mayWork(courier *raftfsm.Courier) bool {
	return courier != nil && !courier.Access.Suspended && (courier.Shift.End == 0 || courier.Shift.End >= at.now)
}
