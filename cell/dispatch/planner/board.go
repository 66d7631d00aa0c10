package planner

import (
	"cmp"
	"slices"
	"time"

	"tiffin/geoindex"
)

// board is a plan in the making: for each courier a route of trips, each from one kitchen.
type board struct {
	*Situation
	travelTimes
	routes   []*route
	tasks    []*task // without the held ones
	byID     map[string]*route
	kitchens map[string]*kitchen
	starts   *geoindex.Index // where each route starts

	halfHandover  float64 // half a handover, which passes before the food changes hands and again after
	courierWeight float64 // what a second of a courier's time costs, in seconds of a customer's delay
	scratch       []stop  // reused by tryRoute, to save allocations
}

type kitchen struct {
	spot
	id    string
	tasks []*task
	pool  []*route // the couriers who are near it, or will be
}

// task is a job with its place in the plan.
type task struct {
	*Job
	kitchen    *kitchen
	door       spot
	food       readiness
	ideal      float64  // when it would arrive if a courier were waiting for it alone
	held       bool     // its courier has it already, so the search may not move it
	route      *route   // nil if it is in none
	candidates []*route // the routes that the search tries for it
}

// route is a courier with the stops that are planned for them.
type route struct {
	*Courier
	start spot
	stops []stop
	cost  float64
	// wasFreeNearby says that the courier got their first job for being free and near, and not for being cheapest.
	wasFreeNearby bool
}

// stop is the delivery of one task. It either starts a trip, or joins the trip of the stop before it.
type stop struct {
	*task
	joins bool
}

func newBoard(s *Situation) *board {
	b := &board{
		Situation:     s,
		travelTimes:   newTravelTimes(s),
		byID:          make(map[string]*route, len(s.Couriers)),
		kitchens:      map[string]*kitchen{},
		starts:        geoindex.NewIndex(time.Hour),
		halfHandover:  float64(s.Rules.HandoverSeconds) / 2,
		courierWeight: min(courierWeightLeast+courierWeightPerPressure*s.Pressure, courierWeightMost),
	}
	for i := range s.Couriers {
		b.addRoute(&s.Couriers[i])
	}
	for i := range s.Jobs {
		t := b.newTask(&s.Jobs[i])
		b.tasks = append(b.tasks, t)
		t.kitchen.tasks = append(t.kitchen.tasks, t)
	}
	slices.SortStableFunc(b.tasks, readyFirst)
	return b
}

func readyFirst(a, b *task) int { return cmp.Compare(a.food.mean, b.food.mean) }

func (b *board) addRoute(courier *Courier) {
	r := &route{Courier: courier, start: b.spotAt(courier.Point)}
	for i := range courier.Held {
		t := b.newTask(&courier.Held[i])
		t.held = true
		t.route = r
		r.stops = append(r.stops, stop{task: t, joins: i > 0})
	}
	r.cost = b.cost(r, r.stops)
	b.routes = append(b.routes, r)
	b.byID[r.ID] = r
	if len(b.Jobs) > 0 {
		b.starts.Report(geoindex.Position{ID: r.ID, Point: r.Point})
	}
}

func (b *board) newTask(job *Job) *task {
	k := b.kitchens[job.Kitchen.ID]
	if k == nil {
		k = &kitchen{spot: b.spotAt(job.Kitchen.Point), id: job.Kitchen.ID}
		k.isKitchen = true
		b.kitchens[k.id] = k
	}
	t := &task{Job: job, kitchen: k, door: b.spotAt(job.Door), food: job.readiness(chanceToAimFor(b.Pressure))}
	t.ideal = t.food.mean + b.seconds(&k.spot, &t.door) + 2*b.halfHandover
	return t
}

// near finds the couriers who start nearest to a kitchen.
func (b *board) near(k *kitchen, count int, wanted func(*route) bool) (found []*route) {
	var filter func(geoindex.Position) bool
	if wanted != nil {
		filter = func(p geoindex.Position) bool { return wanted(b.byID[p.ID]) }
	}
	for _, neighbour := range b.starts.Nearest(k.point, count, float64(b.Rules.DispatchRadiusMeters), time.Time{}, filter) {
		found = append(found, b.byID[neighbour.ID])
	}
	return found
}

// shortlist picks the couriers who are worth trying for a task: those who can be there soonest, and then nearest.
func (b *board) shortlist(t *task) {
	k := t.kitchen
	if k.pool == nil {
		k.pool = b.near(k, poolSize+min(len(k.tasks), poolSize), nil)
	}
	type scored struct {
		route *route
		score float64
	}
	scores := make([]scored, len(k.pool))
	for i, r := range k.pool {
		travel := b.straight(&r.start, &k.spot)
		foodWaits := max(max(r.FreeIn, 0)+travel+b.halfHandover-t.food.mean, 0)
		scores[i] = scored{route: r, score: foodWaits + travel/2 + t.passPenalty(r)}
		if r.ShiftEnd < max(r.FreeIn+travel, t.food.mean) || !t.mayCarryCash(r) {
			scores[i].score = impossible
		}
	}
	slices.SortFunc(scores, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	for _, best := range scores[:min(len(scores), shortlistSize)] {
		t.candidates = append(t.candidates, best.route)
	}
	// A courier who is going to that kitchen anyway may take it along.
	for _, r := range k.pool {
		if len(r.Held) > 0 && r.stops[0].kitchen == k {
			t.consider(r)
		}
	}
}

func (t *task) consider(r *route) {
	if r != nil && !slices.Contains(t.candidates, r) {
		t.candidates = append(t.candidates, r)
	}
}

// tripEnd is the index after the trip that holds a stop.
func tripEnd(stops []stop, i int) int {
	i++
	for i < len(stops) && stops[i].joins {
		i++
	}
	return i
}
