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
	atlas
	routes   []*route
	tasks    []*task // without the held ones
	byID     map[string]*route
	kitchens map[string]*kitchen
	starts   *geoindex.Index // of the routes

	half          float64 // of a handover: before the food changes hands, and again after
	courierWeight float64 // a courier's second, in customers' seconds
	scratch       []stop
}

type kitchen struct {
	spot
	id    string
	tasks []*task
	pool  []*route // the couriers who are near it, or will be
}

type task struct {
	*Job
	kitchen    *kitchen
	door       spot
	food       readiness
	ideal      float64 // when it would arrive if a courier were waiting for it alone
	held       bool
	route      *route // nil if it is in none
	candidates []*route
}

type route struct {
	*Courier
	start spot
	stops []stop
	cost  float64
	// standsBy says that it got its first job for being free and near, and not for being cheapest.
	standsBy bool
}

// stop is a door. A trip is a stop that starts one, and all that join it.
type stop struct {
	*task
	joins bool
}

func newBoard(s *Situation) *board {
	b := &board{
		Situation: s, atlas: newAtlas(s), byID: make(map[string]*route, len(s.Couriers)), kitchens: map[string]*kitchen{},
		starts: geoindex.NewIndex(time.Hour), half: float64(s.Rules.HandoverSeconds) / 2,
		courierWeight: min(courierWeightLeast+courierWeightPerPressure*s.Pressure, courierWeightMost),
	}
	for i := range s.Couriers {
		b.addRoute(&s.Couriers[i])
	}
	for i := range s.Jobs {
		t := b.newTask(&s.Jobs[i])
		b.tasks, t.kitchen.tasks = append(b.tasks, t), append(t.kitchen.tasks, t)
	}
	slices.SortStableFunc(b.tasks, readyFirst)
	return b
}

func readyFirst(a, b *task) int { return cmp.Compare(a.food.mean, b.food.mean) }

func (b *board) addRoute(courier *Courier) {
	r := &route{Courier: courier, start: b.spotAt(courier.Point)}
	for i := range courier.Held {
		t := b.newTask(&courier.Held[i])
		t.held, t.route = true, r
		r.stops = append(r.stops, stop{t, i > 0})
	}
	r.cost = b.cost(r, r.stops)
	b.routes, b.byID[r.ID] = append(b.routes, r), r
	if len(b.Jobs) > 0 {
		b.starts.Report(geoindex.Position{ID: r.ID, Point: r.Point})
	}
}

func (b *board) newTask(job *Job) *task {
	k := b.kitchens[job.Kitchen.ID]
	if k == nil {
		k = &kitchen{spot: b.spotAt(job.Kitchen.Point), id: job.Kitchen.ID}
		k.isKitchen, b.kitchens[k.id] = true, k
	}
	t := &task{Job: job, kitchen: k, door: b.spotAt(job.Door), food: job.readiness(chanceToAimFor(b.Pressure))}
	t.ideal = t.food.mean + b.seconds(&k.spot, &t.door) + 2*b.half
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
		scores[i] = scored{r, max(max(r.FreeIn, 0)+travel+b.half-t.food.mean, 0) + travel/2 + t.reluctance(r)}
		if r.ShiftEnd < max(r.FreeIn+travel, t.food.mean) {
			scores[i].score = never
		}
	}
	slices.SortFunc(scores, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	for _, best := range scores[:min(len(scores), shortlistSize)] {
		t.candidates = append(t.candidates, best.route)
	}
	// Whoever calls there anyway may take it along.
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
	for i++; i < len(stops) && stops[i].joins; {
		i++
	}
	return i
}
