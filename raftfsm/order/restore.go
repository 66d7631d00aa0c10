package order

import "tiffin/raftfsm/logtime"

// A city that is restored from a backup, or recovered from one node, loses whatever happened after that state
// was written. The provider, the kitchens and the couriers do not, so live orders must be checked against them.

// restoreGraceSeconds is how long support has to find out what became of a restored child,
// before its deadline ends and refunds it.
const restoreGraceSeconds = 6 * 3600

// mayBeOutdated tells whether a payment is from before the last restore, and has not been looked up since.
func (c *Change) mayBeOutdated(p *Payment) bool {
	return c.Order.PlacedAt < c.RevivedAt && p.RevivalSeen != c.RevivedAt
}

func (c *Change) lookUpPayments() {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.Intent.ID != "" {
			c.requestLookUp(p, Actor{})
		}
	}
}

// MarkUnverified schedules a look-up of each payment of a restored order. If the restore lost part of the city's
// history, paid children may have been delivered long ago, so they are flagged for support and given more time.
// ledAt is when the city had a leader again.
func (c *Change) MarkUnverified(historyLost bool, ledAt logtime.Time) {
	c.lookUpPayments()
	for id, child := range c.Order.All {
		if historyLost && child.State.Live() && child.State != Created {
			c.flag(id.Seq, flagRestored)
			child.Alarms.Deadline = max(child.Alarms.Deadline, ledAt.Plus(restoreGraceSeconds))
		}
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
