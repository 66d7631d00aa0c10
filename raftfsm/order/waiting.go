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

// WaitingFor lists everything that an order is waiting for.
func (o *Order) WaitingFor(now logtime.Time) (waits []Wait) {
	if o.WaitsToStart() {
		return []Wait{{For: "start", Due: o.StartAt}}
	}
	for i := range o.Payments {
		switch p := &o.Payments[i]; {
		case p.Call != nil:
			stuck := now > p.Call.FrozenAt.Plus(providerGraceSeconds)
			waits = append(waits, Wait{For: "provider", Due: p.Call.FrozenAt, Until: o.PayBy(p), Stuck: stuck})
		case p.Intent.Hold == HoldNeedsAction:
			waits = append(waits, Wait{For: "authentication", Until: o.PayBy(p)})
		case p.RefundsIn(RefundPending) > 0:
			waits = append(waits, Wait{For: "refund", Stuck: now > p.WaitingSince.Plus(refundGraceSeconds)})
		}
	}
	if standing := o.Standing(); standing.Debt > 0 {
		waits = append(waits, Wait{For: "debt"})
	} else if standing.RefundDue > 0 {
		waits = append(waits, Wait{For: "repayment"})
	}
	waitsForPayment := len(waits) > 0
	for id, child := range o.All {
		if child.State == Created && child.isRestored() && !waitsForPayment {
			waits = append(waits, Wait{Seq: id.Seq, For: "support", Until: child.Alarms.Deadline})
		}
		for _, wait := range child.waitingFor(now) {
			wait.Seq = id.Seq
			wait.Until = child.Alarms.Deadline
			waits = append(waits, wait)
		}
	}
	return waits
}

// waitingFor lists what a child is waiting for. It judges lateness by the alarms, which are 0 once
// they have fired, because support may have cleared the flags that they raised.
func (c *Child) waitingFor(now logtime.Time) (waits []Wait) {
	switch c.State {
	case PendingAccept:
		return []Wait{{For: "acceptance"}}
	case Collected:
		// Lateness goes by the forecast ride, because the current one grows for as long as a courier stands still.
		stuckAt := c.CollectedAt.Plus(2*c.Forecast.Ride.Seconds + doorGraceSeconds)
		return []Wait{{For: "delivery", Due: c.CollectedAt.Plus(c.Ride.Seconds), Stuck: now > stuckAt}}
	case Accepted, Cooking:
		waits = []Wait{{For: "food", Due: c.ReadyAt, Stuck: c.Alarms.KitchenLate == 0}}
	case Ready:
	default:
		return nil
	}
	if c.CourierID == "" {
		stuck := c.Alarms.NoCourier == 0 || slices.Contains(c.Flags, flagNoCourier)
		return append(waits, Wait{For: "courier", Due: c.ReadyAt, Stuck: stuck})
	}
	return append(waits, Wait{For: "pickup", Due: max(c.ReadyAt, c.CourierDue, c.Bundle.ReadyAt)})
}

// Stuck tells whether the order has waited for anything for too long.
func (o *Order) Stuck(now logtime.Time) bool {
	if o.SetAside {
		return true
	}
	for _, wait := range o.WaitingFor(now) {
		if wait.Stuck {
			return true
		}
	}
	return false
}
