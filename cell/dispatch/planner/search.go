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
	ownTrip placementKind = iota
	joining
	leading // the trip that starts there
)

func (p placement) apply(into, stops []stop, t *task) []stop {
	into = append(append(append(into, stops[:p.at]...), stop{t, p.kind == joining}), stops[p.at:]...)
	if p.kind == leading {
		into[p.at+1].joins = true
	}
	return into
}

// tryRoute improves on best, if a route has a cheaper place for a task.
func (b *board) tryRoute(t *task, r *route, best *placement) {
	// Whatever else it costs, the courier has to get there.
	delay := max(r.FreeIn+b.straight(&r.start, &t.kitchen.spot)+b.half, 0) - t.food.mean
	if len(r.stops) >= longestRoute+len(r.Held) || b.roads == nil && delay > best.added {
		return
	}
	try := func(at int, kind placementKind) {
		p := placement{route: r, at: at, kind: kind}
		b.scratch = p.apply(b.scratch[:0], r.stops, t)
		if p.added = b.cost(r, b.scratch) - r.cost; p.added < best.added {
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
		if cargo, fits = cargo.With(s.Cargo, r.Capacity, b.Rules); !fits {
			break
		}
	}
	return fits
}

// cheapest also tries the routes of a task's neighbours in its kitchen, for a bundle.
func (b *board) cheapest(t *task, except *route) placement {
	const mostNeighbours = 16
	best := placement{added: leftOut(t)}
	for _, r := range t.candidates {
		if r != except {
			b.tryRoute(t, r, &best)
		}
	}
	for _, other := range t.kitchen.tasks[:min(len(t.kitchen.tasks), mostNeighbours)] {
		if r := other.route; r != nil && r != except && !slices.Contains(t.candidates, r) {
			b.tryRoute(t, r, &best)
		}
	}
	return best
}

// put never changes a route's stops in place, so that a move can be undone.
func (b *board) put(t *task, p placement) {
	if t.route = p.route; p.route != nil {
		p.route.stops = p.apply(make([]stop, 0, len(p.route.stops)+1), p.route.stops, t)
		p.route.cost += p.added
	}
}

// takeOut removes some tasks from a route.
func (b *board) takeOut(r *route, goes func(i int) bool) (taken []*task) {
	kept, starts := make([]stop, 0, len(r.stops)), false
	for i, s := range r.stops {
		if starts = starts || !s.joins; !s.held && goes(i) {
			s.route, taken = nil, append(taken, s.task)
		} else {
			kept, starts = append(kept, stop{s.task, !starts}), false
		}
	}
	r.stops, r.cost = kept, b.cost(r, kept)
	return taken
}

// resume gives each job to the courier of the last plan, and then the rest to whoever is cheapest.
func (b *board) resume() {
	for _, t := range b.tasks {
		b.shortlist(t)
		if r := b.byID[b.Previous[t.ID]]; r != nil && r.start.metersTo(&t.kitchen.spot) <= float64(b.Rules.DispatchRadiusMeters) {
			best := placement{added: leftOut(t)}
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

func (t *task) couldHaveAlone(r *route) bool {
	return (len(r.stops) == 0 || len(r.stops) == 1 && t.route == r) && r.FreeIn <= max(t.food.mean, 0) && r.ShiftEnd > t.food.mean && t.reluctance(r) == 0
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

func (b *board) rebuildAround(seed *task, random *rand.Rand) {
	var touched []undo
	touch := func(r *route) bool {
		isNew := r != nil && !slices.ContainsFunc(touched, func(u undo) bool { return u.route == r })
		if isNew {
			touched = append(touched, undo{r, r.stops, r.cost})
		}
		return isNew
	}
	var loose []*task
	var change float64
	if r := seed.route; touch(r) {
		at, withRest := slices.IndexFunc(r.stops, func(s stop) bool { return s.task == seed }), random.IntN(2) == 0
		loose = b.takeOut(r, func(i int) bool { return i == at || withRest && i > at })
	} else {
		loose, change = []*task{seed}, -leftOut(seed)
	}
	for range min(1+random.IntN(2), len(seed.candidates)) {
		// The first of a shortlist are the likeliest rivals.
		if r := seed.candidates[min(random.IntN(len(seed.candidates)), random.IntN(len(seed.candidates)))]; len(r.stops) > len(r.Held) && touch(r) {
			from := random.IntN(len(r.stops)) * random.IntN(2)
			loose = append(loose, b.takeOut(r, func(i int) bool { return i >= from })...)
		}
	}
	if random.IntN(2) == 0 {
		random.Shuffle(len(loose), func(i, j int) { loose[i], loose[j] = loose[j], loose[i] })
	}
	for _, t := range loose {
		best := b.cheapest(t, nil)
		if touch(best.route); best.route == nil {
			change += best.added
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
