package planner

import "math"

// Cooking is food whose kitchen has not said when it will be ready.
type Cooking struct {
	Elapsed      float64
	Usual, Error float64 // the kitchen's mean time, and the mean error of that
}

// readiness is when food is expected, and when it is worth being there for it.
type readiness struct {
	guess
	target float64
}

// chanceToAimFor has couriers go early when there is little else for them to do.
func chanceToAimFor(pressure float64) float64 {
	return min(max(chancePerPressure*(pressure-pressureWithoutCost), chanceLeast), chanceMost)
}

// readiness takes preparation times as log-normal, since they have a long tail: food that is overdue is
// expected some minutes from now, however long it has been. It is ready by the target with the given chance.
func (j *Job) readiness(chance float64) readiness {
	c := j.Cooking
	if c.Usual == 0 {
		return readiness{guess{mean: j.Ready}, j.Ready}
	}
	relative := max(deviationPerMeanError*c.Error/c.Usual, 0.1)
	variance := math.Log1p(relative * relative)
	location, scale := math.Log(c.Usual)-variance/2, math.Sqrt(2*variance)
	// The moments of the part of the distribution that is still possible.
	beyond := func(power float64) float64 {
		return math.Exp(power*location+power*power*variance/2) * math.Erfc((math.Log(max(c.Elapsed, 0.001))-location-power*variance)/scale)
	}
	possible := beyond(0)
	if possible < 1e-9 {
		return readiness{}
	}
	mean := beyond(1) / possible
	target := math.Exp(location + scale*math.Erfcinv(possible*(1-chance)))
	return readiness{guess{mean - c.Elapsed, max(beyond(2)/possible-mean*mean, 0)}, target - c.Elapsed}
}
