package router

import (
	"sync/atomic"
	"time"
)

// outage tracks how long a city has been without a leader. Retrying hides an election from callers, but
// once an election should have finished, retrying only delays the refusal and piles up requests.
type outage struct {
	current atomic.Pointer[spanOfFailures]
}

type spanOfFailures struct{ first, last time.Time }

// noteFailure records that no node could serve a request. If the previous failure was lull or longer ago,
// a new outage begins, because the city may have been healthy in between.
func (o *outage) noteFailure(now time.Time, lull time.Duration) {
	next := &spanOfFailures{first: now, last: now}
	if span := o.current.Load(); span != nil && now.Sub(span.last) < lull {
		next.first = span.first
	}
	o.current.Store(next)
}

func (o *outage) end() {
	if o.current.Load() != nil { // storing on every reply would make the cores contend
		o.current.Store(nil)
	}
}

func (o *outage) hasLasted(d time.Duration) bool {
	span := o.current.Load()
	return span != nil && span.last.Sub(span.first) >= d
}
