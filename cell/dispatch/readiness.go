package dispatch

import (
	"math"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

func secondsBetween(from, to logtime.Time) float64 { return float64(to-from) / float64(logtime.Second) }

// readiness is in how many seconds a child's food is expected, and the standard deviation of that.
func readiness(child *order.Child, now logtime.Time) (ready, spread float64) {
	usual := child.Forecast
	if child.CountsAsReady() || child.ReadyStated || usual.PrepSeconds == 0 {
		return secondsBetween(now, child.ReadyAt), 0
	}
	// Preparation times have a long tail, so they are taken as log-normal: food that is
	// overdue is expected some minutes from now, however long it has been.
	const deviationPerMeanError = 1.3
	mean, elapsed := float64(usual.PrepSeconds), max(secondsBetween(child.AcceptedAt, now), 0.001)
	relative := max(deviationPerMeanError*float64(usual.PrepSpread)/mean, 0.1)
	variance := math.Log1p(relative * relative)
	location := math.Log(mean) - variance/2
	beyond := func(power float64) float64 {
		return math.Exp(power*location+power*power*variance/2) * math.Erfc((math.Log(elapsed)-location-power*variance)/math.Sqrt(2*variance))
	}
	if beyond(0) < 1e-9 {
		return 0, 0
	}
	expected := beyond(1) / beyond(0)
	return expected - elapsed, math.Sqrt(max(beyond(2)/beyond(0)-expected*expected, 0))
}
