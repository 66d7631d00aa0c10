package state

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// The state learns from each order how long its kitchen takes, and how far the city's estimates
// miss. docs/dispatch.md has the method.

// maxPaceSamples bounds the weight of the past, so that a pace keeps following its kitchen.
const maxPaceSamples = 24

// Pace returns how long a kitchen takes. It starts from the restaurant's prepSeconds, and
// starts afresh whenever an operator changes that.
func (r *restaurants) Pace(restaurant *catalog.Restaurant) Pace {
	stated := restaurant.Profile.PrepSeconds
	if pace := r.paces[restaurant.ID]; pace != nil && pace.Stated == stated {
		return *pace
	}
	return Pace{Stated: stated, Seconds: stated, Spread: stated / 2}
}

// after returns the pace once one more child has taken so many seconds.
func (p Pace) after(seconds int64) Pace {
	// The error is capped, because a kitchen that once forgets to press READY has not become slow.
	off := min(seconds-p.Seconds, 4*p.Spread+300)
	p.Seen = min(p.Seen+1, maxPaceSamples)
	p.Seconds += off / (p.Seen + 1)
	p.Spread += (max(off, -off) - p.Spread) / (p.Seen + 4)
	return p
}

func (r *restaurants) reloadPace(id string) {
	delete(r.paces, id)
	if pace := store.Get[Pace](r.store, store.Paces, id); pace != nil {
		r.paces[id] = pace
	}
}

// learnFrom updates the kitchen's pace and the city's calibration from an order's new events. It ignores
// a READY that is only implied by a collection, since the estimate itself decided when that courier came.
func (r *restaurants) learnFrom(change *order.Change) {
	o := change.Order
	for i := range change.Events {
		event := &change.Events[i]
		seq := event.Subject.Seq
		switch {
		case event.Kind == order.EventForced:
			return // the events that follow record steps that really happened earlier
		case event.Kind == order.EventReady && event.Actor.Role != order.Courier:
			restaurant := r.Restaurant(o.Part(seq).RestaurantID)
			took := event.At - o.Child(seq).AcceptedAt
			pace := r.Pace(restaurant).after(int64(took / logtime.Second))
			r.paces[restaurant.ID] = &pace
			r.store.Put(store.Paces, restaurant.ID, &pace)
		case event.Kind == order.EventDelivered:
			r.meta.Calibration = r.meta.Calibration.with(o.EstimateError(seq, change.Rules, event.At))
		}
	}
}

const (
	missesKept    = 300 // the band is worked out from so many of the latest deliveries
	missesPerBand = 10  // and is worked out again after so many more
	missesTrusted = 60  // with fewer than this, the band of a usual city is used
	percentInBand = 84
)

// Band returns how early and how late the city's deliveries usually are.
// Until the city has delivered enough, it is the band of a usual city.
func (s *shared) Band() order.Band {
	if len(s.meta.Calibration.Misses) < missesTrusted {
		return order.Band{Early: -1300, Late: 1500}
	}
	return s.meta.Calibration.Band
}

// with adds a miss. Every so often it works the band out again, as the narrowest that holds enough of the misses.
func (c calibration) with(miss int64) calibration {
	c.Misses = append(slices.Clip(c.Misses), miss)
	if len(c.Misses)%missesPerBand != 0 {
		return c
	}
	c.Misses = c.Misses[max(0, len(c.Misses)-missesKept):]
	sorted := slices.Sorted(slices.Values(c.Misses))
	inside := len(sorted) * percentInBand / 100
	c.Band = order.Band{Early: sorted[0], Late: sorted[inside]}
	for i, late := range sorted[inside:] {
		if late-sorted[i] < c.Band.Late-c.Band.Early {
			c.Band = order.Band{Early: sorted[i], Late: late}
		}
	}
	return c
}
