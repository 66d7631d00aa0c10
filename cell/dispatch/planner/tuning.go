package planner

// These were tuned on recorded days, and are the same for every city. docs/replay.md has the results.
const (
	// A second of a courier's time costs as much as this many seconds of a customer's delay. It rises with pressure.
	courierWeightLeast       = 0.05
	courierWeightPerPressure = 0.18
	courierWeightMost        = 1

	// tolerableDelaySeconds is the delay after which each second costs more than the last.
	tolerableDelaySeconds = 1800

	// For each job the search tries a shortlist of couriers, picked from a pool of the nearest.
	shortlistSize = 14
	poolSize      = 36

	// Each round rebuilds the plan once around each job, and rebuildsPerJob times if it is due within urgentSeconds.
	rebuildsPerJob = 3
	urgentSeconds  = 600

	// A courier aims to arrive when the food has a certain chance of being ready. That chance rises with pressure.
	chanceLeast         = 0.02
	chanceMost          = 0.45
	chancePerPressure   = 0.2
	pressureWithoutCost = 0.75

	// deviationPerMeanError turns the mean error of a kitchen's time into a standard deviation.
	deviationPerMeanError = 1.3
	// laterVarianceScale scales the variance in the mean of the later of two times. It would be 2/π if they were normal.
	laterVarianceScale = 0.4
	// shiftMargin is how many standard deviations before a shift's end an uncertain pickup must be.
	shiftMargin = 0.3
	// Above this pressure a courier who follows suggestions is only advised to go to food whose time is uncertain.
	advisingPressure = 1

	// nearbySeconds is how near a free courier must be for ready food not to wait for a better one.
	nearbySeconds = 240

	// From coverSeconds away, a courier covers a hotspot a quarter as well as from the hotspot itself.
	coverSeconds = 240
	// baselineCover is the cover that a hotspot is assumed to have with no courier near it.
	baselineCover = 0.2

	// To be suggested, a move must gain this share of what a courier is worth on average, and more for each minute of it.
	moveGainLeast     = 0.05
	moveGainPerMinute = 0.02

	// A courier counts towards cover if they are free within soonSeconds, and on shift for usefulSeconds more.
	soonSeconds   = 300
	usefulSeconds = 600
)
