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

// due returns the stops of a courier's first trip that must be offered now, together with those that they
// hold already. Nothing is offered sooner than it must be, since until then a better plan may turn up.
func (b *board) due(r *route) (due []stop) {
	trip := r.firstTrip()
	if !r.Online || len(trip) == len(r.Held) {
		return nil
	}
	answerTime := float64(b.Rules.OfferSeconds)
	v := b.visit(&r.start, estimate{mean: r.FreeIn}, trip)
	var mustSetOff, aboutToCollect bool
	if len(r.Held) == 0 {
		mustSetOff = slack(trip, v) <= answerTime
	} else {
		held := slices.DeleteFunc(slices.Clone(trip), func(s stop) bool { return !s.held })
		aboutToCollect = b.visit(&r.start, estimate{mean: r.FreeIn}, held).pickup.mean <= answerTime
	}
	first := slices.MinFunc(trip, func(a, b stop) int { return readyFirst(a.task, b.task) })
	for _, s := range trip {
		// A stop that is not settled yet can still be added at any time before the pickup.
		surelyReady := s.food.variance == 0 && s.food.mean <= v.atCounter
		settled := s == first || surelyReady || v.atCounter <= answerTime
		// A bundle waits for its last food, so food whose time is uncertain can start a trip but not join one.
		risky := s.food.variance > 0 && (s != first || len(r.Held) > 0)
		urgent := s.IsReady || aboutToCollect || mustSetOff && settled
		if s.held || urgent && !risky {
			due = append(due, s)
		}
	}
	if len(due) == len(r.Held) {
		return nil
	}
	return due
}

// serveReadyFood gives ready food to a courier who is free and near, if the plan has it wait for one who is still busy.
func (b *board) serveReadyFood() {
	for _, t := range b.tasks {
		isT := func(s stop) bool { return s.task == t }
		if !t.IsReady || t.route != nil && slices.ContainsFunc(b.due(t.route), isT) {
			continue
		}
		isFreeNearby := func(r *route) bool { return b.isFreeNearby(r, t) }
		r := firstOf(isFreeNearby, t.kitchen.pool, t.candidates)
		if r == nil {
			continue
		}
		if old := t.route; old != nil {
			b.takeOut(old, func(i int) bool { return isT(old.stops[i]) })
		}
		displaced := b.takeOut(r, func(int) bool { return true })
		b.put(t, placement{route: r, added: b.cost(r, []stop{{task: t}})})
		r.wasFreeNearby = true
		for _, other := range displaced {
			b.put(other, b.cheapest(other, r))
		}
	}
}

// isFreeNearby tells whether a courier could fetch a task at once, without dropping food whose time is certain.
func (b *board) isFreeNearby(r *route, t *task) bool {
	if !r.Online || len(r.Held) > 0 || b.straight(&r.start, &t.kitchen.spot) > nearbySeconds {
		return false
	}
	if b.cost(r, []stop{{task: t}}) >= impossible || t.passPenalty(r) != 0 {
		return false
	}
	return !slices.ContainsFunc(b.due(r), func(s stop) bool { return s.IsReady || s.food.variance == 0 })
}

func firstOf(wanted func(*route) bool, lists ...[]*route) *route {
	for _, list := range lists {
		if i := slices.IndexFunc(list, wanted); i >= 0 {
			return list[i]
		}
	}
	return nil
}

// publish adds a route's outlooks to the plan, and its offer if one is due.
func (b *board) publish(r *route, plan *Plan) {
	at, free := &r.start, estimate{mean: r.FreeIn}
	for rest := r.stops; len(rest) > 0; {
		trip := rest[:tripEnd(rest, 0)]
		v := b.visit(at, free, trip)
		outlooks := b.outlooks(trip, v.pickup.mean)
		for i, s := range trip {
			if !s.held {
				plan.Outlooks = append(plan.Outlooks, outlooks[i])
				plan.Couriers[s.ID] = r.ID
			}
		}
		last := len(trip) - 1
		at = &trip[last].door
		done := v.pickup.mean + float64(outlooks[last].Ride.Seconds) + b.halfHandover
		free = estimate{mean: done, variance: v.pickup.variance}
		rest = rest[len(trip):]
	}
	if due := b.due(r); due != nil {
		b.offerOrSuggest(r, due, plan)
	}
}

// offerOrSuggest offers a courier the stops that are due. An offer ties the courier to food that may take long,
// so when couriers are scarce, one who follows suggestions is only advised to go to the kitchen.
// They get the offer once the food is ready.
func (b *board) offerOrSuggest(r *route, due []stop, plan *Plan) {
	v := b.visit(&r.start, estimate{mean: r.FreeIn}, due)
	k := due[0].kitchen
	uncertain := v.ready.variance > 0 && !slices.ContainsFunc(due, func(s stop) bool { return s.IsReady })
	scarce := b.Pressure > advisingPressure
	canBeAdvised := b.Rules.SuggestWaiting && r.FollowsSuggestions && len(r.Held) == 0 && v.approach > 0
	if uncertain && scarce && canBeAdvised {
		if r.WaitAt != k.id {
			suggestion := Suggestion{CourierID: r.ID, RestaurantID: k.id, TravelSeconds: int64(v.approach)}
			plan.Suggestions = append(plan.Suggestions, suggestion)
		}
		return
	}
	choice := b.explain(r, due)
	choice.TravelSeconds = int64(max(r.FreeIn, 0) + v.approach)
	plan.Offers = append(plan.Offers, Offer{CourierID: r.ID, Drops: b.outlooks(due, v.pickup.mean), Choice: choice})
}

func (b *board) outlooks(trip []stop, pickup float64) []Outlook {
	outlooks := make([]Outlook, len(trip))
	at := &trip[0].kitchen.spot
	ride := 0.0
	byRoad := true
	for i, s := range trip {
		leg := b.leg(at, &s.door)
		at = &s.door
		ride = ride + leg.seconds + 2*b.halfHandover
		byRoad = byRoad && leg.byRoad
		outlooks[i] = Outlook{
			ID:     s.ID,
			Pickup: pickup,
			Ride:   order.Ride{Seconds: int64(ride), ByRoad: byRoad},
			Delay:  pickup + ride - s.ideal,
		}
	}
	return outlooks
}

// explain compares a courier with the next best for the first job of an offer.
func (b *board) explain(r *route, due []stop) order.Choice {
	t := due[slices.IndexFunc(due, func(s stop) bool { return !s.held })].task
	choice := order.Choice{Reason: order.LeastCost, Bundle: len(due), Compared: len(t.candidates)}
	if r.wasFreeNearby {
		choice.Reason = order.FreeNearby
	}
	before := undo{r, r.stops, r.cost}
	b.takeOut(r, func(i int) bool { return before.stops[i].task == t })
	if next := b.cheapest(t, r); next.route != nil {
		choice.RunnerUp = next.route.ID
		choice.Margin = int64(next.added - (before.cost - r.cost))
	}
	restore([]undo{before}, nil)
	return choice
}
