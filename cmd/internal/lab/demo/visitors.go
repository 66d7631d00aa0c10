package demo

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// stayFor is how long a page counts as open after it last said so. A browser lets a hidden tab run its timers only
// once a minute.
const stayFor = 90 * time.Second

// visitors is the kitchens and couriers that a person is playing, whom the simulation leaves alone.
type visitors struct {
	now func() time.Time

	mu    sync.Mutex
	until map[string]time.Time
}

// stay is the reply to arriving or leaving.
type stay struct {
	Seconds float64 `json:"seconds"`
}

func newVisitors() *visitors { return &visitors{now: time.Now, until: map[string]time.Time{}} }

func (v *visitors) arrive(id string) stay { return v.stay(id, stayFor) }
func (v *visitors) leave(id string) stay  { return v.stay(id, 0) }

func (v *visitors) stay(id string, d time.Duration) stay {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.until[id] = v.now().Add(d)
	return stay{Seconds: d.Seconds()}
}

func (v *visitors) all() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	maps.DeleteFunc(v.until, func(_ string, until time.Time) bool { return !v.now().Before(until) })
	return slices.Collect(maps.Keys(v.until))
}

func (v *visitors) has(id string) bool { return slices.Contains(v.all(), id) }

// awaitLeaving waits until no person is playing that kitchen or courier. It returns false if ctx ends first.
func (v *visitors) awaitLeaving(ctx context.Context, id string) bool {
	for v.has(id) && ctx.Err() == nil {
		pause(ctx, time.Second)
	}
	return ctx.Err() == nil
}
