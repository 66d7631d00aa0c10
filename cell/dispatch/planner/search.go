package planner

import (
	"math/rand/v2"
	"slices"
)

// longestRoute bounds the work for each courier. What would come later is planned in a later round.
const longestRoute = 8

// placement is a way to put a task in a route.
type placement struct {
	route *route
	at    int
	kind  placementKind
	added float64 // to the cost
}

type placementKind uint8

const (
	ownTrip placementKind = iota // as a trip of its own
	joining                      // as a later stop of an existing trip
	leading                      // as the new first stop of the trip that starts there
)

// apply appends to into the stops with a task inserted, and leaves stops as they are.
func (p placement) apply(into, stops []stop, t *task) []stop {
	into = append(into, stops[:p.at]...)
	into = append(into, stop{task: t, joins: p.kind == joining})
	into = append(into, stops[p.at:]...)
	if p.kind == leading {
		into[p.at+1].joins = true
	}
	return into
}

// tryRoute improves on best, if a route has a cheaper place for a task.
func (b *board) tryRoute(t *task, r *route, best *placement) {
	// Whatever else it costs, the courier has to get there.
	delay := max(r.FreeIn+b.straight(&r.start, &t.kitchen.spot)+b.halfHandover, 0) - t.food.mean
	if len(r.stops) >= longestRoute+len(r.Held) || b.roads == nil && delay > best.added {
		return
	}
	try := func(at int, kind placementKind) {
		p := placement{route: r, at: at, kind: kind}
		b.scratch = p.apply(b.scratch[:0], r.stops, t)
		p.added = b.cost(r, b.scratch) - r.cost
		if p.added < best.added {
			*best = p
		}
	}
	for first := 0; ; {
		if first > 0 || len(r.Held) == 0 {
			try(first, ownTrip)
		}
		if first == len(r.stops) {
			return
		}
		end := tripEnd(r.stops, first)
		if r.stops[first].kitchen == t.kitchen && b.fits(t, r, r.stops[first:end]) {
			try(first, leading)
			for at := first + 1; at <= end; at++ {
				try(at, joining)
			}
		}
		first = end
	}
}

func (b *board) fits(t *task, r *route, trip []stop) (fits bool) {
	cargo := t.Cargo
	for _, s := range trip {
		cargo, fits = cargo.With(s.Cargo, r.Capacity, b.Rules)
		if !fits {
			break
		}
	}
	return fits
}

// cheapest finds the best place for a task in any route but one. Besides the task's candidates,
// it tries the routes of other tasks from the same kitchen, which it might be bundled with.
func (b *board) cheapest(t *task, except *route) placement {
	const maxNeighbours = 16
	best := placement{added: unplannedCost(t)}
	for _, r := range t.candidates {
		if r != except {
			b.tryRoute(t, r, &best)
		}
	}
	for _, other := range t.kitchen.tasks[:min(len(t.kitchen.tasks), maxNeighbours)] {
		if r := other.route; r != nil && r != except && !slices.Contains(t.candidates, r) {
			b.tryRoute(t, r, &best)
		}
	}
	return best
}

// put places a task. It gives the route a new slice of stops, so that the old one can be restored.
func (b *board) put(t *task, p placement) {
	t.route = p.route
	if p.route != nil {
		p.route.stops = p.apply(make([]stop, 0, len(p.route.stops)+1), p.route.stops, t)
		p.route.cost += p.added
	}
}

// takeOut removes from a route the tasks that isChosen picks by index, except those that are held.
func (b *board) takeOut(r *route, isChosen func(i int) bool) (taken []*task) {
	kept := make([]stop, 0, len(r.stops))
	startsTrip := false // the next stop that is kept is the first of its trip
	for i, s := range r.stops {
		startsTrip = startsTrip || !s.joins
		if !s.held && isChosen(i) {
			s.route = nil
			taken = append(taken, s.task)
		} else {
			kept = append(kept, stop{task: s.task, joins: !startsTrip})
			startsTrip = false
		}
	}
	r.stops = kept
	r.cost = b.cost(r, kept)
	return taken
}

// placeAll gives each job to the courier of the last plan, and then the rest to whoever is cheapest.
func (b *board) placeAll() {
	for _, t := range b.tasks {
		b.shortlist(t)
		r := b.byID[b.Previous[t.ID]]
		if r != nil && r.start.metersTo(&t.kitchen.spot) <= float64(b.Rules.DispatchRadiusMeters) {
			best := placement{added: unplannedCost(t)}
			b.tryRoute(t, r, &best)
			b.put(t, best)
			t.consider(r)
		}
	}
	for _, t := range b.tasks {
		// Where orders are dense, all of a shortlist may be taken while others stand idle.
		if !slices.ContainsFunc(t.candidates, t.couldHaveAlone) {
			for _, r := range b.near(t.kitchen, 1, t.couldHaveAlone) {
				t.consider(r)
			}
		}
		if t.route == nil {
			b.put(t, b.cheapest(t, nil))
		}
	}
}

// couldHaveAlone tells whether a courier has no other task, is free in time for this one, has not passed it up,
// and may carry its cash.
func (t *task) couldHaveAlone(r *route) bool {
	hasNoOther := len(r.stops) == 0 || len(r.stops) == 1 && t.route == r
	return hasNoOther && r.FreeIn <= max(t.food.mean, 0) && r.ShiftEnd > t.food.mean && t.passPenalty(r) == 0 && t.mayCarryCash(r)
}

// improve takes parts of the plan apart and puts them together again, and keeps what is cheaper.
func (b *board) improve() {
	random := rand.New(rand.NewPCG(uint64(len(b.tasks)), uint64(len(b.routes))))
	for i := range rebuildsPerJob * len(b.tasks) {
		if t := b.tasks[i%len(b.tasks)]; t.food.target < urgentSeconds || i < len(b.tasks) {
			b.rebuildAround(t, random)
		}
	}
}

// undo is a route as it was.
type undo struct {
	route *route
	stops []stop
	cost  float64
}

// undoLog holds the routes that a rebuild has changed, as they were before it.
type undoLog []undo

func (l undoLog) has(r *route) bool {
	return slices.ContainsFunc(l, func(u undo) bool { return u.route == r })
}

// with adds a route as it is now, unless it is there already.
func (l undoLog) with(r *route) undoLog {
	if l.has(r) {
		return l
	}
	return append(l, undo{route: r, stops: r.stops, cost: r.cost})
}

// rebuildAround takes a task, and some that compete with it, out of their routes and puts each back
// where it is cheapest. It undoes all that if the plan then costs more.
func (b *board) rebuildAround(seed *task, random *rand.Rand) {
	var touched undoLog
	var loose []*task
	var change float64
	if r := seed.route; r != nil {
		touched = touched.with(r)
		at := slices.IndexFunc(r.stops, func(s stop) bool { return s.task == seed })
		withRest := random.IntN(2) == 0
		loose = b.takeOut(r, func(i int) bool { return i == at || withRest && i > at })
	} else {
		loose = []*task{seed}
		change = -unplannedCost(seed)
	}
	for range min(1+random.IntN(2), len(seed.candidates)) {
		// The first couriers of a shortlist are the likeliest rivals, so the lower of two draws is taken.
		pick := min(random.IntN(len(seed.candidates)), random.IntN(len(seed.candidates)))
		r := seed.candidates[pick]
		if len(r.stops) > len(r.Held) && !touched.has(r) {
			touched = touched.with(r)
			from := random.IntN(len(r.stops)) * random.IntN(2)
			loose = append(loose, b.takeOut(r, func(i int) bool { return i >= from })...)
		}
	}
	if random.IntN(2) == 0 {
		random.Shuffle(len(loose), func(i, j int) { loose[i], loose[j] = loose[j], loose[i] })
	}
	for _, t := range loose {
		best := b.cheapest(t, nil)
		if best.route == nil {
			change += best.added
		} else {
			touched = touched.with(best.route)
		}
		b.put(t, best)
	}
	for _, u := range touched {
		change += u.route.cost - u.cost
	}
	if change > 0 {
		restore(touched, loose)
	}
}

func restore(touched []undo, loose []*task) {
	for _, t := range loose {
		t.route = nil
	}
	for _, u := range touched {
		u.route.stops, u.route.cost = u.stops, u.cost
		for _, s := range u.stops {
			s.route = u.route
		}
	}
}
