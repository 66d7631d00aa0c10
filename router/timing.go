package router

import (
	"cmp"
	"time"

	"tiffin/configs"
	"tiffin/httpd/api"
)

const (
	// roundPause is the wait after a round in which no node answered. It is much shorter than an election.
	roundPause = 20 * time.Millisecond

	// silentHeartbeats is how many heartbeats a stream's node may miss.
	silentHeartbeats = 3
)

// timing holds the waits that tests replace, and the clock by which retries run out.
type timing struct {
	retryFor        time.Duration
	attemptTimeout  time.Duration
	probeTimeout    time.Duration // for the probes of watchForFrozenNodes
	heartbeat       time.Duration
	membersInterval time.Duration
	callerTimeout   time.Duration // for one write to a stream's caller

	now   func() time.Time
	sleep func(time.Duration)
}

func newTiming(config configs.Router) *timing {
	return &timing{
		retryFor:        time.Duration(config.RetryFor),
		attemptTimeout:  time.Duration(config.AttemptTimeout),
		probeTimeout:    frozenCheckInterval,
		heartbeat:       api.StreamHeartbeat,
		membersInterval: 2 * time.Second,
		callerTimeout:   cmp.Or(time.Duration(config.Limits.ClientTimeout), time.Duration(configs.DefaultRouter().Limits.ClientTimeout)),
		now:             time.Now,
		sleep:           time.Sleep,
	}
}
