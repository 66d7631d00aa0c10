package dispatch

import (
	"maps"
	"slices"
	"strings"

	"tiffin/cell/dispatch/planner"
	"tiffin/geoindex"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	// horizonSeconds is how far ahead food is planned for.
	horizonSeconds = 3600
	// maxJobs bounds a round, and so its log entry. The oldest jobs go first.
	maxJobs = 4000
	// comingSeconds is how long before their shift a courier is counted on.
	comingSeconds = 1200
	// restSeconds is how long a courier stays at a suggested place before they may be sent to another.
	restSeconds = 300
	// A round sees every courier of a fleet up to the size of wholeFleet. Of a larger fleet, it sees
	// those who are busy, and the nearestSeen who are nearest to each waiting kitchen.
	wholeFleet  = 20_000
	nearestSeen = 72
	// couriersPerView keeps applies from waiting for a pass over a large fleet.
	couriersPerView = 1000
)

// snapshot holds the records that a round needs. Stored records never change,
// so planning can go on without the state's lock.
type snapshot struct {
	now       logtime.Time
	waiting   []liveChild
	couriers  map[string]*state.Courier
	trips     map[string][]liveChild // of each busy courier, offered or accepted
	positions map[string]geoindex.Point
	cashOwed  map[string]int64 // by courier; nil unless a cash order waits
	unseen    int              // how many couriers are online but left out
	situation planner.Situation
	broken    []order.ID // left out, since reading them panicked
}

// liveChild is a child that has not ended, with its order and its kitchen.
type liveChild struct {
	*order.Order
	seq     int
	kitchen planner.Kitchen

	cash, cashLimit int64 // as in planner.Job
}

// appendLiveChild adds a child to a list. If reading its order panics, it notes the order as broken instead.
func (snap *snapshot) appendLiveChild(to []liveChild, s *state.View, id order.ChildID) []liveChild {
	bug := state.Guard(func() {
		o := s.LiveOrder(id.Order)
		restaurant := s.Restaurant(o.Part(id.Seq).RestaurantID)
		kitchen := planner.Kitchen{ID: restaurant.ID, Point: geoindex.Point(restaurant.Profile.Location)}
		child := liveChild{Order: o, seq: id.Seq, kitchen: kitchen, cash: o.CashFor(id.Seq)}
		if child.cash > 0 {
			child.cashLimit = s.RulesOf(o).CourierCashLimit()
		}
		to = append(to, child)
	})
	if bug != nil {
		snap.broken = append(snap.broken, id.Order)
	}
	return to
}

func (p liveChild) child() *order.Child  { return p.Child(p.seq) }
func (p liveChild) door() geoindex.Point { return geoindex.Point(p.Quote.Address.Location) }

// snapshot reads the state in many short views, so that no apply waits long.
func (d *Dispatcher) snapshot() *snapshot {
	snap := &snapshot{
		now:       d.cell.Now(),
		couriers:  map[string]*state.Courier{},
		trips:     map[string][]liveChild{},
		positions: map[string]geoindex.Point{},
	}
	var busy []string
	d.cell.View(func(s *state.View) {
		snap.situation.Rules = s.Rules()
		busy = slices.Collect(maps.Keys(s.BusyCouriers()))
		for courier := range s.CouriersDue(snap.now, snap.now.Plus(comingSeconds)) {
			// A courier who goes silent after a suggestion has gone home, unless they have declared a later shift.
			if courier.WaitAt == "" || courier.Shift.Start > snap.now {
				snap.couriers[courier.ID] = courier
			}
		}
	})
	state.EachWaiting(d.cell.View, func(s *state.View, o *order.Order, seq int) bool {
		if o.Child(seq).ReadyAt <= snap.now.Plus(horizonSeconds) {
			snap.waiting = snap.appendLiveChild(snap.waiting, s, o.ChildID(seq))
		}
		return len(snap.waiting) < maxJobs
	})
	held := map[order.ChildID]bool{}
	for ids := range slices.Chunk(busy, couriersPerView) {
		d.cell.View(func(s *state.View) { snap.addTrips(s, ids, held) })
	}
	// Support may have given a waiting child to a courier between two views.
	snap.waiting = slices.DeleteFunc(snap.waiting, func(p liveChild) bool { return held[p.ChildID(p.seq)] })
	for online := range slices.Chunk(d.relevantPositions(snap), couriersPerView) {
		d.cell.View(func(s *state.View) { snap.addOnline(s, online) })
	}
	d.readCashOwed(snap)
	return snap
}

// addTrips adds busy couriers with their trips, and marks the children of those trips in held.
func (snap *snapshot) addTrips(s *state.View, couriers []string, held map[order.ChildID]bool) {
	for _, id := range couriers {
		courier := s.Courier(id)
		for _, child := range courier.Trip() {
			if !held[child] {
				snap.couriers[id] = courier
				snap.trips[id] = snap.appendLiveChild(snap.trips[id], s, child)
			}
			held[child] = true
		}
	}
}

// addOnline adds the positions of couriers who are online, and the records of those who are idle.
func (snap *snapshot) addOnline(s *state.View, online []geoindex.Position) {
	for _, position := range online {
		// A courier who has become busy since addTrips is left for the next round, which will know their trip.
		courier := s.Courier(position.ID)
		if snap.couriers[position.ID] == nil && courier != nil && len(courier.Trip()) == 0 {
			snap.couriers[position.ID] = courier
		}
		snap.positions[position.ID] = position.Point
	}
}

// relevantPositions returns the positions of the couriers whom a round should consider. See wholeFleet.
func (d *Dispatcher) relevantPositions(snap *snapshot) (online []geoindex.Position) {
	now, fleet := snap.now.Clock(), d.positions.Len()
	if fleet <= wholeFleet {
		return d.positions.Live(now)
	}
	for id := range snap.couriers {
		if position, found := d.positions.Find(id, now); found {
			online = append(online, position)
		}
	}
	jobs, seen := map[planner.Kitchen]int{}, map[string]bool{}
	for _, p := range snap.waiting {
		jobs[p.kitchen]++
	}
	radius := float64(snap.situation.Rules.DispatchRadiusMeters)
	addNearest := func(s *state.View, from geoindex.Point, count int, countSeen bool) {
		wanted := func(p geoindex.Position) bool {
			return (countSeen || !seen[p.ID]) && snap.couriers[p.ID] == nil && snap.mayWork(s.Courier(p.ID))
		}
		for _, near := range d.positions.Nearest(from, count, radius, now, wanted) {
			if !seen[near.ID] {
				seen[near.ID] = true
				online = append(online, near.Position)
			}
		}
	}
	byID := func(a, b planner.Kitchen) int { return strings.Compare(a.ID, b.ID) }
	for _, kitchen := range slices.SortedFunc(maps.Keys(jobs), byID) {
		d.cell.View(func(s *state.View) {
			addNearest(s, kitchen.Point, nearestSeen, true)
			// Kitchens that stand together have the same nearest couriers, so each job adds one who is not yet seen.
			addNearest(s, kitchen.Point, jobs[kitchen], false)
		})
	}
	snap.unseen = fleet - len(online)
	return online
}

func (snap *snapshot) mayWork(courier *state.Courier) bool {
	return courier != nil && courier.Access.GetsWork() && (courier.Shift.End == 0 || courier.Shift.End >= snap.now)
}
