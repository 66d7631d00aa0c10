package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// A city that is restored from a backup, or recovered from one node, loses whatever happened after that state
// was written. The provider, the kitchens and the couriers do not, so live orders must be checked against them.

// restoreGraceSeconds is how long support has to find out what became of a restored child,
// before its deadline ends and refunds it.
const restoreGraceSeconds = 6 * 3600

// mayBeOutdated tells whether a payment is from before the last restore, and has not been looked up since.
func (c *Change) mayBeOutdated(p *Payment) bool {
	return c.Order.PlacedAt < c.RevivedAt && p.RevivalSeen != c.RevivedAt
}

// predatesRestore tells whether some of the order's history may have been lost. Version 1 makes nothing of that.
func (c *Change) predatesRestore() bool { return !c.InVersion1 && c.Order.PlacedAt < c.RevivedAt }

// isRestored tells whether support has yet to find out what became of the child in history that was lost.
func (c *Child) isRestored() bool { return slices.Contains(c.Flags, flagRestored) }

// isInDoubt is isRestored for the rules that version 1 lacks.
func (c *Change) isInDoubt(child *Child) bool { return !c.InVersion1 && child.isRestored() }

// seemsCollected tells whether a courier has found no food for a restored child. No other is sent until support has looked.
func (c *Child) seemsCollected() bool {
	return c.isRestored() && slices.Contains(c.Flags, flagNoFoodDisputed)
}

// isKeptFromKitchen tells whether a restored child that is paid for must wait for support. Its food may have come already,
// or may no longer be wanted.
func (c *Change) isKeptFromKitchen(child *Child) bool {
	return c.Order.EndedInLostHistory || c.isInDoubt(child) && (!c.cardShowsNoAcceptance() || c.isOverdue())
}

// cardShowsNoAcceptance tells whether a kitchen's acceptance would have charged a card, and none has been charged.
// With several kitchens, a capture may wait for the last of them.
func (c *Change) cardShowsNoAcceptance() bool {
	o := c.Order
	acceptanceCharges := c.Rules.Capture != rules.CaptureOnDelivery && len(o.Children) == 1
	hasCard := slices.ContainsFunc(o.Payments, func(p Payment) bool { return p.Intent.ID != "" })
	wasCharged := slices.ContainsFunc(o.Payments, func(p Payment) bool { return p.Intent.Captured > 0 })
	return acceptanceCharges && hasCard && !wasCharged
}

// isOverdue tells whether the customer will have given up on an order that has yet to reach its kitchens.
func (c *Change) isOverdue() bool {
	o := c.Order
	if o.Quote.DeliverAt != 0 {
		return o.Quote.DeliverAt < c.Now
	}
	return o.PlacedAt.Plus(c.Rules.PaymentWindowSeconds) < c.Now
}

// flagIfOverdue hands to support an order whose card could not be asked in time, because a restore had paused payments.
func (c *Change) flagIfOverdue() {
	if !c.predatesRestore() || !c.isOverdue() {
		return
	}
	for id, child := range c.Order.All {
		if child.State == Created && !child.isRestored() {
			c.markRestored(id.Seq, c.Now)
		}
	}
}

// repeatLostCancellation cancels a scheduled order that is known to have ended before its start.
func (c *Change) repeatLostCancellation() {
	if c.Order.EndedInLostHistory && c.Order.StartAt > c.RevivedAt {
		c.moveAll(cancelAfterRestore)
	}
}

// windowFor returns how long a child may wait for its payment or its kitchen. It gets longer than usual
// while support has yet to look at it, or while no card can be asked.
func (c *Change) windowFor(child *Child, usualSeconds int64) int64 {
	cannotBePaid := !c.InVersion1 && c.PaymentsPaused && child.State == Created
	if cannotBePaid || c.isInDoubt(child) {
		return max(usualSeconds, restoreGraceSeconds)
	}
	return usualSeconds
}

func (c *Change) lookUpPayments() {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.Intent.ID != "" {
			c.requestLookUp(p, Actor{})
		}
	}
}

// MarkUnverified schedules a look-up of each payment of a restored order. If the restore lost part of the city's
// history, its children may have been delivered long ago, so they are flagged for support and given more time.
// Only a scheduled order whose start has yet to come is beyond doubt. ledAt is when the city had a leader again.
func (c *Change) MarkUnverified(historyLost bool, ledAt logtime.Time) {
	c.lookUpPayments()
	for id, child := range c.Order.All {
		mayHaveMoved := child.State != Created || !c.InVersion1 && c.Order.StartAt <= ledAt
		switch {
		case historyLost && child.State.Live() && mayHaveMoved:
			c.markRestored(id.Seq, ledAt)
		case !c.InVersion1 && child.State == Created && !c.Order.WaitsToStart():
			// Its card cannot be asked while payments are paused.
			child.Alarms.Deadline = max(child.Alarms.Deadline, ledAt.Plus(restoreGraceSeconds))
		}
	}
}

// markRestored flags a child for support, and gives it time from a moment on. One that has yet to start gets that time when it does.
func (c *Change) markRestored(seq int, from logtime.Time) {
	c.flag(seq, flagRestored)
	if alarms := &c.Order.Child(seq).Alarms; !c.Order.WaitsToStart() {
		alarms.Deadline = max(alarms.Deadline, from.Plus(restoreGraceSeconds))
	}
}

// reconcileAfterRestore acts on the first look-up of a payment after a restore. If all of its money was voided or
// refunded in the time that was lost, the payer's children must have ended then. They are cancelled, so that
// they do not go on unpaid.
func (c *Change) reconcileAfterRestore(p *Payment, before Hold, refunds []CardRefund) {
	kept := p.Intent.Captured
	for _, refund := range refunds {
		if refund.Status != RefundFailed {
			kept -= refund.Amount
		}
	}
	p.RevivalSeen = c.RevivedAt
	if !p.Secured || p.IsForDebt() {
		return
	}
	if p.Intent.Hold != HoldClosed || kept > 0 || p.CaptureRefused {
		// Even a recovery, which flags nothing by itself, must not send a kitchen what it has accepted once.
		for id, child := range c.Order.All {
			if !c.InVersion1 && kept > 0 && child.State == Created {
				c.markRestored(id.Seq, c.Now)
			}
		}
		c.payIfCovered()
		return
	}
	if before == HoldOpen && p.Intent.Captured == 0 {
		c.recordFor(p, Event{Kind: EventPaymentVoided})
	}
	unpaid := c.Order.awaitsPayment()
	for id := range c.Order.All {
		if unpaid || c.Order.owedForBy(id.Seq, p.Payer) > 0 {
			c.move(id.Seq, Step{Action: cancelAfterRestore})
		}
	}
}
