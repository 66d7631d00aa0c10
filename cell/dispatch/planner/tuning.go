package planner

// These were tuned on recorded days, and are the same for every city. docs/replay.md has the results.
const (
	// A courier's second costs this many of a customer's, and more for each order in hand for each courier.
	courierWeightLeast, courierWeightPerPressure, courierWeightMost = 0.05, 0.18, 1
	// patienceSeconds is the delay after which each second costs more than the last.
	patienceSeconds = 1800

	// For each job the search tries a shortlist, picked from a pool of the nearest couriers.
	shortlistSize, poolSize = 14, 36
	// Each round rebuilds the plan around each job: once, or more often if it is urgent.
	rebuildsPerJob, urgentSeconds = 3, 600

	// A courier aims to arrive when the chance that the food is ready is this, which rises with pressure.
	chanceLeast, chanceMost, chancePerPressure, pressureWithoutCost = 0.02, 0.45, 0.2, 0.75
	deviationPerMeanError                                           = 1.3
	// blur scales the variance in the mean of the later of two times. It would be 2/π if they were normal.
	blur = 0.4
	// shiftMargin is how many standard deviations before a shift's end an uncertain pickup must be.
	shiftMargin = 0.3
	// Above this pressure a courier who follows suggestions is only advised to go to food whose time is uncertain.
	advisingPressure = 1

	// nearbySeconds is how near a free courier must be for ready food not to wait for a better one.
	nearbySeconds = 240

	// A courier covers a hotspot a quarter as well from coverSeconds away. Each hotspot counts as having coverAnyway.
	coverSeconds, coverAnyway = 240, 0.2
	// A move must gain this much of what a courier is worth on average, and more for each minute of it.
	moveGainLeast, moveGainPerMinute = 0.05, 0.02
	// A courier counts towards cover if free within soonSeconds, and on shift for usefulSeconds more.
	soonSeconds, usefulSeconds = 300, 600
)
