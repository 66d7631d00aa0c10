package planner

import "math"

// never is the cost of what cannot be done.
const never = 1e18

const (
	// A job goes back to a courier who passed it up only if nobody else is within reach, and never at once.
	secondChanceSeconds = 60
	reluctanceSeconds   = 3600
)

func (t *task) reluctance(r *route) (cost float64) {
	for _, pass := range t.Passes {
		if pass.CourierID == r.ID && pass.Ago < secondChanceSeconds {
			return never
		} else if pass.CourierID == r.ID {
			cost += reluctanceSeconds
		}
	}
	return cost
}

// pain is what a delay costs. Past a point each minute costs more than the last, so that no order starves.
func pain(delay float64) float64 {
	if over := delay - patienceSeconds; over > 0 {
		return delay + over*over/patienceSeconds
	}
	return delay
}

// guess is a time that may be uncertain.
type guess struct{ mean, variance float64 }

// later is about the mean of whichever comes last, and exactly that where both are certain.
func later(a, b guess) guess {
	gap, variance := a.mean-b.mean, a.variance+b.variance
	if variance == 0 {
		return guess{mean: max(a.mean, b.mean)}
	}
	width := math.Sqrt(gap*gap + blur*variance)
	first := (1 + gap/width) / 2 // about the chance that a is last
	return guess{(a.mean + b.mean + width) / 2, first*a.variance + (1-first)*b.variance}
}

// visit is a courier's call at a kitchen.
type visit struct {
	approach      float64 // the travel to it
	atCounter     float64 // if they set off as soon as they can
	ready, pickup guess
}

func (b *board) visit(from *spot, free guess, trip []stop) visit {
	v := visit{approach: b.seconds(from, &trip[0].kitchen.spot)}
	if v.atCounter = max(free.mean, 0) + v.approach + b.half; v.approach == 0 {
		v.atCounter = max(free.mean+b.half, 0)
	}
	v.ready = trip[0].food.guess
	for _, s := range trip[1:] {
		v.ready = later(v.ready, s.food.guess)
	}
	v.pickup = later(guess{v.atCounter, free.variance}, v.ready)
	return v
}

// cost is the customers' delays on a route, and the courier's time, which later orders will miss.
func (b *board) cost(r *route, stops []stop) (cost float64) {
	at, free := &r.start, guess{mean: r.FreeIn}
	for len(stops) > 0 {
		trip := stops[:tripEnd(stops, 0)]
		v := b.visit(at, free, trip)
		clock, allHeld := v.pickup.mean+b.half, true
		at = &trip[0].kitchen.spot
		for _, s := range trip {
			clock += b.seconds(at, &s.door) + b.half
			cost += pain(clock - s.ideal)
			if clock, at = clock+b.half, &s.door; !s.held {
				cost, allHeld = cost+s.reluctance(r), false
			}
		}
		if !allHeld && v.pickup.mean+shiftMargin*math.Sqrt(v.pickup.variance) > r.ShiftEnd {
			return never
		}
		// Time after the shift is of no use to later orders.
		cost += b.courierWeight * (v.approach + b.half + min(clock, max(r.ShiftEnd, v.pickup.mean)) - v.pickup.mean)
		free, stops = guess{clock, v.pickup.variance}, stops[len(trip):]
	}
	return cost
}

// leftOut is the cost of a job that is in no route. It is more than in any, and most for the oldest.
func leftOut(t *task) float64 { return 20*reluctanceSeconds + pain(4*3600-t.food.mean) }
