package planner

import (
	"math"
	"slices"

	"tiffin/raftfsm/order"
)

func (r *route) firstTrip() []stop {
	if len(r.stops) == 0 {
		return nil
	}
	return r.stops[:tripEnd(r.stops, 0)]
}

// slack is how long a courier may yet stay before setting off for a trip.
func slack(trip []stop, v visit) float64 {
	if v.approach == 0 {
		return v.ready.mean - v.atCounter
	}
	target := math.Inf(-1)
	for _, s := range trip {
		target = max(target, s.food.target)
	}
	return target - v.atCounter
}

// due is the stops of a courier's first trip that are to be offered now, with those that they hold. Nothing
// is promised sooner than it must be, since until then a better plan may turn up.
func (b *board) due(r *route) (due []stop) {
	trip, answerTime := r.firstTrip(), float64(b.Rules.OfferSeconds)
	if !r.Online || len(trip) == len(r.Held) {
		return nil
	}
	v := b.visit(&r.start, guess{mean: r.FreeIn}, trip)
	isTime, leaving := slack(trip, v) <= answerTime, false
	if len(r.Held) > 0 {
		held := slices.DeleteFunc(slices.Clone(trip), func(s stop) bool { return !s.held })
		isTime, leaving = false, b.visit(&r.start, guess{mean: r.FreeIn}, held).pickup.mean <= answerTime
	}
	first := slices.MinFunc(trip, func(a, b stop) int { return readyFirst(a.task, b.task) })
	for _, s := range trip {
		// The rest can be added until the pickup.
		settled := s == first || s.food.variance == 0 && s.food.mean <= v.atCounter || v.atCounter <= answerTime
		// A bundle waits for its last food, so food that may take any time can start a trip but not join one.
		gamble := s.food.variance > 0 && (s != first || len(r.Held) > 0)
		if s.held || !gamble && (s.IsReady || leaving || isTime && settled) {
			due = append(due, s)
		}
	}
	if len(due) == len(r.Held) {
		return nil
	}
	return due
}

// serveReadyFood keeps no food waiting for a courier who is yet to be free, while another stands by.
func (b *board) serveReadyFood() {
	for _, t := range b.tasks {
		isT := func(s stop) bool { return s.task == t }
		if !t.IsReady || t.route != nil && slices.ContainsFunc(b.due(t.route), isT) {
			continue
		}
		isFreeNearby := func(r *route) bool {
			return r.Online && len(r.Held) == 0 && b.straight(&r.start, &t.kitchen.spot) <= nearbySeconds &&
				b.cost(r, []stop{{task: t}}) < never && t.reluctance(r) == 0 && !slices.ContainsFunc(b.due(r), func(s stop) bool { return s.IsReady || s.food.variance == 0 })
		}
		r := firstOf(isFreeNearby, t.kitchen.pool, t.candidates)
		if r == nil {
			continue
		}
		if old := t.route; old != nil {
			b.takeOut(old, func(i int) bool { return isT(old.stops[i]) })
		}
		displaced := b.takeOut(r, func(int) bool { return true })
		b.put(t, placement{route: r, added: b.cost(r, []stop{{task: t}})})
		r.standsBy = true
		for _, other := range displaced {
			b.put(other, b.cheapest(other, r))
		}
	}
}

func firstOf(wanted func(*route) bool, lists ...[]*route) *route {
	for _, list := range lists {
		if i := slices.IndexFunc(list, wanted); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// publish adds what a route comes to, to the plan.
func (b *board) publish(r *route, plan *Plan) {
	at, free := &r.start, guess{mean: r.FreeIn}
	for rest := r.stops; len(rest) > 0; {
		trip := rest[:tripEnd(rest, 0)]
		v := b.visit(at, free, trip)
		outlooks := b.outlooks(trip, v.pickup.mean)
		for i, s := range trip {
			if !s.held {
				plan.Outlooks, plan.Couriers[s.ID] = append(plan.Outlooks, outlooks[i]), r.ID
			}
		}
		last := len(trip) - 1
		at, free, rest = &trip[last].door, guess{v.pickup.mean + float64(outlooks[last].Ride.Seconds) + b.half, v.pickup.variance}, rest[len(trip):]
	}
	if due := b.due(r); due != nil {
		b.sendOff(r, due, plan)
	}
}

// sendOff makes an offer. But an offer binds a courier to food that may take long, so when couriers
// are scarce one who will follow a suggestion gets that, and the offer once the food is ready.
func (b *board) sendOff(r *route, due []stop, plan *Plan) {
	v, k := b.visit(&r.start, guess{mean: r.FreeIn}, due), due[0].kitchen
	uncertain := v.ready.variance > 0 && !slices.ContainsFunc(due, func(s stop) bool { return s.IsReady })
	if uncertain && r.Follows && b.Rules.SuggestWaiting && b.Pressure > advisingPressure && len(r.Held) == 0 && v.approach > 0 {
		if r.WaitAt != k.id {
			plan.Suggestions = append(plan.Suggestions, Suggestion{r.ID, k.id, int64(v.approach)})
		}
		return
	}
	choice := b.explain(r, due)
	choice.TravelSeconds = int64(max(r.FreeIn, 0) + v.approach)
	plan.Offers = append(plan.Offers, Offer{CourierID: r.ID, Drops: b.outlooks(due, v.pickup.mean), Choice: choice})
}

func (b *board) outlooks(trip []stop, pickup float64) []Outlook {
	outlooks, at, ride, byRoad := make([]Outlook, len(trip)), &trip[0].kitchen.spot, 0.0, true
	for i, s := range trip {
		leg := b.leg(at, &s.door)
		at, ride, byRoad = &s.door, ride+leg.seconds+2*b.half, byRoad && leg.byRoad
		outlooks[i] = Outlook{ID: s.ID, Pickup: pickup, Ride: order.Ride{Seconds: int64(ride), ByRoad: byRoad}, Delay: pickup + ride - s.ideal}
	}
	return outlooks
}

// explain compares a courier with the next best for the first job of an offer.
func (b *board) explain(r *route, due []stop) order.Choice {
	t := due[slices.IndexFunc(due, func(s stop) bool { return !s.held })].task
	choice := order.Choice{Reason: order.LeastCost, Bundle: len(due), Compared: len(t.candidates)}
	if r.standsBy {
		choice.Reason = order.FreeNearby
	}
	before := undo{r, r.stops, r.cost}
	b.takeOut(r, func(i int) bool { return before.stops[i].task == t })
	if next := b.cheapest(t, r); next.route != nil {
		choice.RunnerUp, choice.Margin = next.route.ID, int64(next.added-(before.cost-r.cost))
	}
	restore([]undo{before}, nil)
	return choice
}
