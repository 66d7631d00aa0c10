package order

// reprieveSeconds is support's time to find out what became of a restored child, before its deadline would have it refunded.
const reprieveSeconds = 6 * 3600

// mayBeOutdated tells whether the provider may have done things to a payment that a restore has made the city forget.
func (c *Change) mayBeOutdated(p *Payment) bool {
	return c.Order.PlacedAt < c.RevivedAt && p.RevivalSeen != c.RevivedAt
}

// Doubt has the payments of a revived order looked up. If the world has gone on without it, its paid children may have been delivered long since.
func (c *Change) Doubt(worldWentOn bool) {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.Intent.ID != "" {
			c.bringOnLookUp(p, Actor{})
		}
	}
	for id, child := range c.Order.All {
		if worldWentOn && child.State.Live() && child.State != Created {
			c.flag(id.Seq, flagRestored)
			child.Alarms.Deadline = max(child.Alarms.Deadline, c.Now.Plus(reprieveSeconds))
		}
	}
}

// adopt takes money that was all let go in a forgotten time to mean that the payer's children had ended then. They must not go on unpaid.
func (c *Change) adopt(p *Payment, before Hold, refunds []CardRefund) {
	kept := p.Intent.Captured
	for _, refund := range refunds {
		if refund.Status != RefundFailed {
			kept -= refund.Amount
		}
	}
	if p.RevivalSeen = c.RevivedAt; !p.Secured {
		return
	} else if p.Intent.Hold != HoldClosed || kept > 0 || p.CaptureRefused {
		c.payIfCovered()
		return
	}
	if before == HoldOpen && p.Intent.Captured == 0 {
		c.recordFor(p, Event{Kind: EventPaymentVoided})
	}
	unpaid := c.Order.awaitsPayment()
	for id := range c.Order.All {
		if unpaid || c.Order.owedForBy(id.Seq, p.Payer) > 0 {
			c.move(id.Seq, Step{Action: cancelForgotten})
		}
	}
}
