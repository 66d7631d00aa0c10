package router

import (
	"sync/atomic"
	"time"
)

// outage follows a city that has no leader. Waiting hides an election, but once one has
// had its time, waiting only delays the refusal and piles requests up.
type outage struct {
	current atomic.Pointer[spanOfFailures]
}

type spanOfFailures struct{ first, last time.Time }

// noteFailure notes that no node could serve a request. After a lull, nothing is known of what came between.
func (o *outage) noteFailure(now time.Time, lull time.Duration) {
	next := &spanOfFailures{first: now, last: now}
	if span := o.current.Load(); span != nil && now.Sub(span.last) < lull {
		next.first = span.first
	}
	o.current.Store(next)
}

func (o *outage) end() {
	if o.current.Load() != nil { // a store on every reply would contend
		o.current.Store(nil)
	}
}

func (o *outage) hasLasted(d time.Duration) bool {
	span := o.current.Load()
	return span != nil && span.last.Sub(span.first) >= d
}
