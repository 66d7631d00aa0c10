package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

//msgp:ignore Wait

// Wait is something that must happen for an order to go on.
type Wait struct {
	Seq   int // the child, or 0 for the order
	For   string
	Due   logtime.Time // when it is expected, or 0 if there is no telling
	Until logtime.Time // when the cell gives up on it, or 0 for never
	Stuck bool         // it is so late that somebody should look
}

// How late each thing may be before its order counts as stuck, where no flag says so.
const (
	providerGraceSeconds = 60
	doorGraceSeconds     = 600
	refundGraceSeconds   = 14 * 24 * 3600
)

// WaitingFor is all that an order is waiting for.
func (o *Order) WaitingFor(now logtime.Time) (waits []Wait) {
	if o.Waits() {
		return []Wait{{For: "start", Due: o.StartAt}}
	}
	for i := range o.Payments {
		switch p := &o.Payments[i]; {
		case p.Call != nil:
			waits = append(waits, Wait{For: "provider", Due: p.Call.FrozenAt, Until: o.PayBy(), Stuck: now > p.Call.FrozenAt.Plus(providerGraceSeconds)})
		case p.Intent.Hold == HoldNeedsAction:
			waits = append(waits, Wait{For: "authentication", Until: o.PayBy()})
		case p.RefundsIn(RefundPending) > 0:
			waits = append(waits, Wait{For: "refund", Stuck: now > p.WaitingFor.Plus(refundGraceSeconds)})
		}
	}
	if standing := o.Standing(); standing.Debt > 0 {
		waits = append(waits, Wait{For: "debt"})
	} else if standing.RefundDue > 0 {
		waits = append(waits, Wait{For: "repayment"})
	}
	for id, child := range o.All {
		for _, wait := range child.waitingFor(now) {
			wait.Seq, wait.Until = id.Seq, child.Alarms.Deadline
			waits = append(waits, wait)
		}
	}
	return waits
}

// waitingFor goes by the alarms, which are 0 once they have rung, since support may have cleared their flags.
func (c *Child) waitingFor(now logtime.Time) (waits []Wait) {
	switch door := c.CollectedAt.Plus(c.Forecast.Ride.Seconds); c.State {
	case PendingAccept:
		return []Wait{{For: "acceptance"}}
	case Collected:
		// The ride itself is drawn out for as long as a courier stands still.
		return []Wait{{For: "delivery", Due: c.CollectedAt.Plus(c.Ride.Seconds), Stuck: now > door.Plus(c.Forecast.Ride.Seconds+doorGraceSeconds)}}
	case Accepted, Cooking:
		waits = []Wait{{For: "food", Due: c.ReadyAt, Stuck: c.Alarms.KitchenLate == 0}}
	case Ready:
	default:
		return nil
	}
	if c.CourierID == "" {
		return append(waits, Wait{For: "courier", Due: c.ReadyAt, Stuck: c.Alarms.NoCourier == 0 || slices.Contains(c.Flags, flagNoCourier)})
	}
	return append(waits, Wait{For: "pickup", Due: max(c.ReadyAt, c.CourierDue, c.Bundle.ReadyAt)})
}

// Stuck tells whether the order has waited for anything for too long.
func (o *Order) Stuck(now logtime.Time) bool {
	for _, wait := range o.WaitingFor(now) {
		if wait.Stuck {
			return true
		}
	}
	return false
}
