package order

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// Allowances for what is not known yet.
const (
	decisionSeconds      = 60
	courierSearchSeconds = 300
)

//msgp:tuple Arrival

// Arrival is an estimate of the minutes until food is at the door.
type Arrival struct {
	Expected bool // false if it will never come
	Minutes  int
}

// Range is the span in which the food is expected. Delays are likelier than gains.
func (a Arrival) Range() (earliest, latest int) {
	if a.Minutes == 0 {
		return 0, 0
	}
	return a.Minutes * 4 / 5, a.Minutes*13/10 + 2
}

// FirstArrival estimates an order that has not been placed yet.
func FirstArrival(prepSeconds, meters int64, cityRules *rules.Rules) Arrival {
	return estimate(&Child{State: Created}, &Part{PrepSeconds: prepSeconds, Meters: meters}, cityRules, 0)
}

// Arrival estimates one child or, with seq 0, the last of those that are still expected.
func (o *Order) Arrival(seq int, placedUnder *rules.Rules, now logtime.Time) Arrival {
	if seq != 0 {
		arrival := estimate(o.Child(seq), o.Part(seq), placedUnder, now)
		if arrival.Expected && o.StartAt > now {
			arrival.Minutes += int((o.StartAt - now) / (60 * logtime.Second))
		}
		return arrival
	}
	var last Arrival
	for seq := 1; seq <= len(o.Children); seq++ {
		if arrival := o.Arrival(seq, placedUnder, now); arrival.Expected && arrival.Minutes >= last.Minutes {
			last = arrival
		}
	}
	return last
}

func estimate(child *Child, part *Part, cityRules *rules.Rules, now logtime.Time) Arrival {
	if !child.State.Live() {
		return Arrival{Expected: child.State == Delivered}
	}
	pickup := child.CollectedAt
	if child.State != Collected {
		ready, courier := child.ReadyAt.Plus(child.BusySeconds), child.CourierDue
		if undecided.has(child.State) {
			ready = now.Plus(decisionSeconds + part.PrepSeconds + part.BusySeconds)
		}
		if child.CourierID == "" {
			courier = now.Plus(courierSearchSeconds)
		}
		pickup = max(now, ready, courier.Plus(cityRules.HandoverSeconds/2))
	}
	// Half a handover to leave the restaurant, and half to reach the door.
	door := pickup.Plus(cityRules.HandoverSeconds + cityRules.TravelSeconds(part.Meters))
	const minute = 60 * logtime.Second
	return Arrival{Expected: true, Minutes: max(1, int((door-now+minute-1)/minute))}
}
