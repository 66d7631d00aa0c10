package order

import (
	"math"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// Allowances for what is not known yet.
const (
	decisionSeconds      = 60
	courierSearchSeconds = 300
)

const minute = 60 * logtime.Second

//msgp:tuple Arrival Band

// Arrival is an estimate of the minutes until food is at the door.
type Arrival struct {
	Expected                  bool // false if it will never come
	Minutes, Earliest, Latest int
}

// Band is the range around an estimate in which most arrivals fall, in thousandths of the estimate's spread.
type Band struct{ Early, Late int64 }

// Forecast is what was expected of a child when it was placed. It never changes.
type Forecast struct {
	PrepSeconds int64 `msg:"1"`
	PrepSpread  int64 `msg:"2"`           // the usual error of PrepSeconds
	Shortage    int64 `msg:"3,omitempty"` // the seconds that orders were losing for want of couriers
	Ride        Ride  `msg:"4"`
	Band        Band  `msg:"5"`
}

// Ride is the time from taking the food to handing it over, with any doors on the way.
type Ride struct {
	Seconds int64 `msg:"1"`
	ByRoad  bool  `msg:"2,omitempty"` // from a map, and not from the straight line
}

// RideOver is a ride straight to the door. It adds one handover to the travel:
// half to leave the restaurant, and half to reach the door.
func RideOver(travelSeconds int64, byRoad bool, cityRules *rules.Rules) Ride {
	return Ride{Seconds: travelSeconds + cityRules.HandoverSeconds, ByRoad: byRoad}
}

// FirstMinutes estimates the minutes until delivery for an order that has not been placed yet.
func FirstMinutes(prepSeconds, meters int64, cityRules *rules.Rules) int {
	return MinutesWith(LeadSeconds(prepSeconds, cityRules), meters, cityRules)
}

// LeadSeconds is the part of FirstMinutes that is the same for every address.
func LeadSeconds(prepSeconds int64, cityRules *rules.Rules) int64 {
	child := newChild(Forecast{PrepSeconds: prepSeconds, Ride: RideOver(0, false, cityRules)})
	door, _ := child.expect(0, cityRules, 0)
	return int64(door / logtime.Second)
}

// MinutesWith adds the travel time over a distance to LeadSeconds, and rounds up to minutes.
func MinutesWith(leadSeconds, meters int64, cityRules *rules.Rules) int {
	return int(max(1, (leadSeconds+cityRules.TravelSeconds(meters)+59)/60))
}

func newChild(forecast Forecast) Child {
	return Child{State: Created, Version: 1, Forecast: forecast, Ride: forecast.Ride}
}

// Arrival estimates one child or, with seq 0, the last of those that are still expected.
func (o *Order) Arrival(seq int, placedUnder *rules.Rules, now logtime.Time) (last Arrival) {
	if seq != 0 {
		return o.Child(seq).arrival(o.Part(seq).BusySeconds, placedUnder, max(now, o.StartAt), now)
	}
	for seq := 1; seq <= len(o.Children); seq++ {
		one := o.Arrival(seq, placedUnder, now)
		if one.Expected {
			last.Expected = true
			last.Minutes = max(last.Minutes, one.Minutes)
			last.Earliest = max(last.Earliest, one.Earliest)
			last.Latest = max(last.Latest, one.Latest)
		}
	}
	return last
}

// EstimateError is how far a delivery came after its first estimate, in thousandths of that estimate's spread.
func (o *Order) EstimateError(seq int, placedUnder *rules.Rules, deliveredAt logtime.Time) int64 {
	placed := newChild(o.Child(seq).Forecast)
	door, spread := placed.expect(o.Part(seq).BusySeconds, placedUnder, max(o.PlacedAt, o.Quote.StartAt))
	return int64(deliveredAt-door) / spread
}

// arrival estimates one child. Work on it starts at from, which is later than now for a scheduled order.
func (c *Child) arrival(busySeconds int64, cityRules *rules.Rules, from, now logtime.Time) Arrival {
	if !c.State.Live() {
		return Arrival{Expected: c.State == Delivered}
	}
	if c.CourierIsAtDoor() {
		return Arrival{Expected: true, Minutes: 1, Latest: 1}
	}
	door, spread := c.expect(busySeconds, cityRules, from)
	door = max(door, now)
	soonest := now
	if c.State != Collected {
		soonest = from.Plus(min(c.Ride.Seconds, c.Forecast.Ride.Seconds) * 3 / 4)
	}
	nearestMinute := func(at logtime.Time) int { return int((at - now + minute/2) / minute) }
	earliest := nearestMinute(max(soonest, door+logtime.Time(c.Forecast.Band.Early*spread)))
	latest := nearestMinute(door + logtime.Time(c.Forecast.Band.Late*spread))
	minutes := max(1, int((door-now+minute-1)/minute))
	return Arrival{Expected: true, Minutes: minutes, Earliest: min(earliest, minutes), Latest: max(latest, minutes)}
}

// expect returns when a live child should be at the door, and the spread: the usual error of that, in seconds.
func (c *Child) expect(busySeconds int64, cityRules *rules.Rules, now logtime.Time) (door logtime.Time, spread int64) {
	ahead := c.Ride.Seconds
	if c.State == Collected {
		ahead = max(ahead-int64((now-c.CollectedAt)/logtime.Second), 0)
	}
	rideSpread := 30 + ahead/8
	if c.Ride.ByRoad {
		rideSpread /= 2
	}
	if c.State == Collected {
		return c.CollectedAt.Plus(c.Ride.Seconds), rideSpread
	}
	ready, readySpread := c.expectFood(busySeconds, now)
	var pickup logtime.Time
	var courierSpread int64
	atCounter := cityRules.HandoverSeconds / 2
	switch {
	case c.CourierID != "":
		pickup = max(ready, c.CourierDue.Plus(atCounter), c.Bundle.ReadyAt)
		courierSpread = 30
	case c.PlannedPickup != 0:
		pickup = max(ready, c.PlannedPickup)
		courierSpread = 90 + int64((pickup-ready)/logtime.Second)/2
	default:
		pickup = max(ready, now.Plus(courierSearchSeconds+atCounter)).Plus(c.Forecast.Shortage)
		courierSpread = 90 + c.Forecast.Shortage/2
	}
	variance := readySpread*readySpread + courierSpread*courierSpread + rideSpread*rideSpread
	// IEEE 754 fixes every bit of a square root, so replicas agree on it.
	return pickup.Plus(c.Ride.Seconds), int64(math.Sqrt(float64(variance)))
}

// expectFood returns when the food should be ready, and the usual error of that in seconds.
func (c *Child) expectFood(busySeconds int64, now logtime.Time) (ready logtime.Time, spread int64) {
	spread = c.Forecast.PrepSpread
	switch {
	case undecided.has(c.State):
		return now.Plus(decisionSeconds + c.Forecast.PrepSeconds + busySeconds), spread
	case c.State == Ready:
		return now, 0
	case c.ReadyStated:
		return max(now, c.ReadyAt), min(spread, 90)
	default: // food that is overdue is seldom ready the next moment
		return max(now.Plus(spread), c.ReadyAt.Plus(busySeconds)), spread
	}
}
