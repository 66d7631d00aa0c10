package planner

import "math"

// impossible is the cost of what cannot be done.
const impossible = 1e18

const (
	// A job goes back to a courier who passed it up only if nobody else is within reach, and never at once.
	secondChanceSeconds = 60
	passPenaltySeconds  = 3600
)

// passPenalty is the extra cost of giving a task to a courier who has passed it up.
func (t *task) passPenalty(r *route) (cost float64) {
	for _, pass := range t.Passes {
		if pass.CourierID != r.ID {
			continue
		}
		if pass.Ago < secondChanceSeconds {
			return impossible
		}
		cost += passPenaltySeconds
	}
	return cost
}

// delayCost is what a delay costs. Past a point each minute costs more than the last, so that no order starves.
func delayCost(delay float64) float64 {
	if over := delay - tolerableDelaySeconds; over > 0 {
		return delay + over*over/tolerableDelaySeconds
	}
	return delay
}

// estimate is a time that may be uncertain.
type estimate struct{ mean, variance float64 }

// later approximates the time of whichever of two things comes last. It is exact if both are certain.
func later(a, b estimate) estimate {
	gap, variance := a.mean-b.mean, a.variance+b.variance
	if variance == 0 {
		return estimate{mean: max(a.mean, b.mean)}
	}
	width := math.Sqrt(gap*gap + laterVarianceScale*variance)
	first := (1 + gap/width) / 2 // about the chance that a is last
	return estimate{mean: (a.mean + b.mean + width) / 2, variance: first*a.variance + (1-first)*b.variance}
}

// visit is a courier's call at a kitchen.
type visit struct {
	approach      float64 // the travel to it
	atCounter     float64 // when the courier is at the counter, if they set off as soon as they can
	ready, pickup estimate
}

func (b *board) visit(from *spot, free estimate, trip []stop) visit {
	v := visit{approach: b.seconds(from, &trip[0].kitchen.spot)}
	v.atCounter = max(free.mean, 0) + v.approach + b.halfHandover
	if v.approach == 0 { // time that they have already waited there counts towards the handover
		v.atCounter = max(free.mean+b.halfHandover, 0)
	}
	v.ready = trip[0].food.estimate
	for _, s := range trip[1:] {
		v.ready = later(v.ready, s.food.estimate)
	}
	v.pickup = later(estimate{v.atCounter, free.variance}, v.ready)
	return v
}

// cost adds up the customers' delays on a route, and the courier's time, which later orders cannot use.
func (b *board) cost(r *route, stops []stop) (cost float64) {
	at, free := &r.start, estimate{mean: r.FreeIn}
	cash := r.Cash
	for len(stops) > 0 {
		trip := stops[:tripEnd(stops, 0)]
		var allowed bool
		cash, allowed = withCashOf(trip, cash)
		if !allowed {
			return impossible
		}
		v := b.visit(at, free, trip)
		clock := v.pickup.mean + b.halfHandover
		allHeld := true
		at = &trip[0].kitchen.spot
		for _, s := range trip {
			clock += b.seconds(at, &s.door) + b.halfHandover
			cost += delayCost(clock - s.ideal)
			clock += b.halfHandover
			at = &s.door
			if !s.held {
				cost += s.passPenalty(r)
				allHeld = false
			}
		}
		if !allHeld && v.pickup.mean+shiftMargin*math.Sqrt(v.pickup.variance) > r.ShiftEnd {
			return impossible
		}
		// Time after the shift is of no use to later orders.
		cost += b.courierWeight * (v.approach + b.halfHandover + min(clock, max(r.ShiftEnd, v.pickup.mean)) - v.pickup.mean)
		free = estimate{mean: clock, variance: v.pickup.variance}
		stops = stops[len(trip):]
	}
	return cost
}

// unplannedCost is the cost of a job that is in no route. It is more than any route costs, and most for the oldest job.
func unplannedCost(t *task) float64 {
	return 20*passPenaltySeconds + delayCost(4*3600-t.food.mean)
}
