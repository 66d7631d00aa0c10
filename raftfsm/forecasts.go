package raftfsm

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Pace is what a kitchen's own history says of how long it takes. docs/dispatch.md has the method.
type Pace struct {
	Stated  int64 `msg:"1"` // the prepSeconds that it started from
	Seen    int64 `msg:"2"` // children since, up to paceMemory
	Seconds int64 `msg:"3"`
	Spread  int64 `msg:"4"` // the mean error of Seconds
}

const paceMemory = 24

// Pace starts from a restaurant's prepSeconds, and afresh whenever an operator changes that.
func (s *State) Pace(restaurant *catalog.Restaurant) Pace {
	stated := restaurant.Profile.PrepSeconds
	if pace := s.paces[restaurant.ID]; pace != nil && pace.Stated == stated {
		return *pace
	}
	return Pace{Stated: stated, Seconds: stated, Spread: stated / 2}
}

func (p Pace) after(seconds int64) Pace {
	// A kitchen that once forgets to press READY has not become slow.
	off := min(seconds-p.Seconds, 4*p.Spread+300)
	p.Seen = min(p.Seen+1, paceMemory)
	p.Seconds += off / (p.Seen + 1)
	p.Spread += (max(off, -off) - p.Spread) / (p.Seen + 4)
	return p
}

// calibration is how far the city's latest deliveries missed their first estimates.
type calibration struct {
	Misses []int64    `msg:"1"` // oldest first
	Band   order.Band `msg:"2"`
}

const (
	missesKept     = 300
	missesPerBand  = 10
	missesTrusted  = 60
	percentInRange = 84
)

// band is a usual city's until this one has delivered enough.
func (c *calibration) band() order.Band {
	if len(c.Misses) < missesTrusted {
		return order.Band{Early: -1300, Late: 1500}
	}
	return c.Band
}

// with works the band out again now and then, as the narrowest that holds enough of the misses.
func (c calibration) with(miss int64) calibration {
	if c.Misses = append(slices.Clip(c.Misses), miss); len(c.Misses)%missesPerBand != 0 {
		return c
	}
	c.Misses = c.Misses[max(0, len(c.Misses)-missesKept):]
	sorted := slices.Sorted(slices.Values(c.Misses))
	inside := len(sorted) * percentInRange / 100
	c.Band = order.Band{Early: sorted[0], Late: sorted[inside]}
	for i, late := range sorted[inside:] {
		if late-sorted[i] < c.Band.Late-c.Band.Early {
			c.Band = order.Band{Early: sorted[i], Late: late}
		}
	}
	return c
}

// learnFrom takes no READY that a collection implies, since the courier was sent by the estimate itself.
func (s *State) learnFrom(change *order.Change) {
	o := change.Order
	for i := range change.Events {
		switch event, seq := &change.Events[i], change.Events[i].Subject.Seq; {
		case event.Kind == order.EventForced:
			return // what follows did not happen now
		case event.Kind == order.EventReady && event.Actor.Role != order.Courier:
			restaurant := s.Restaurant(o.Part(seq).RestaurantID)
			pace := s.Pace(restaurant).after(int64((event.At - o.Child(seq).AcceptedAt) / logtime.Second))
			s.paces[restaurant.ID] = &pace
			s.store.Put(store.Paces, restaurant.ID, &pace)
		case event.Kind == order.EventDelivered:
			s.meta.Calibration = s.meta.Calibration.with(o.Miss(seq, change.Rules, event.At))
		}
	}
}

// forecast is made at placement, and not at the quote, by when the maps provider has had time to answer.
func (t *txn) forecast(part *order.Part) order.Forecast {
	pace, cityRules := t.Pace(t.Restaurant(part.RestaurantID)), t.Rules()
	forecast := order.Forecast{
		PrepSeconds: pace.Seconds, PrepSpread: pace.Spread, Band: t.meta.Calibration.band(),
		Ride: order.RideOver(cityRules.TravelSeconds(part.Meters), false, cityRules),
	}
	if reach := t.Survey.reach(part.RestaurantID); reach != nil {
		if forecast.Shortage = reach.Shortage; reach.RoadSeconds != 0 {
			forecast.Ride = order.RideOver(reach.RoadSeconds, true, cityRules)
		}
	}
	return forecast
}
