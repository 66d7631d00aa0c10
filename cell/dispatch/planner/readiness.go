package planner

import "math"

// Cooking is food whose kitchen has not said when it will be ready.
type Cooking struct {
	Elapsed      float64
	Usual, Error float64 // the kitchen's mean time, and the mean error of that
}

// readiness is when food is expected, and when it is worth being there for it.
type readiness struct {
	estimate
	target float64
}

// chanceToAimFor is how likely the food should be to be ready when its courier arrives. It is low when couriers are idle.
func chanceToAimFor(pressure float64) float64 {
	return min(max(chancePerPressure*(pressure-pressureWithoutCost), chanceLeast), chanceMost)
}

// readiness models preparation times as log-normal, since they have a long tail: food that is overdue is expected
// some minutes from now, however long it has taken. The food is ready by the target with the given chance.
func (j *Job) readiness(chance float64) readiness {
	c := j.Cooking
	if c.Usual == 0 {
		return readiness{estimate{mean: j.Ready}, j.Ready}
	}
	relative := max(deviationPerMeanError*c.Error/c.Usual, 0.1)
	variance := math.Log1p(relative * relative)
	location := math.Log(c.Usual) - variance/2
	scale := math.Sqrt(2 * variance)
	logElapsed := math.Log(max(c.Elapsed, 0.001))
	// beyond gives the moments of the part of the distribution that lies after the time already taken.
	beyond := func(power float64) float64 {
		return math.Exp(power*location+power*power*variance/2) * math.Erfc((logElapsed-location-power*variance)/scale)
	}
	possible := beyond(0)
	if possible < 1e-9 {
		return readiness{}
	}
	mean := beyond(1) / possible
	target := math.Exp(location + scale*math.Erfcinv(possible*(1-chance)))
	return readiness{
		estimate: estimate{mean: mean - c.Elapsed, variance: max(beyond(2)/possible-mean*mean, 0)},
		target:   target - c.Elapsed,
	}
}
