package order

import "tiffin/raftfsm/refusal"

// A scheduled order waits with its children CREATED, no deadline and no provider call. It
// is authorised only when it starts, since a hold would not last until then.

// Waits tells whether the order is scheduled, and has yet to start.
func (o *Order) Waits() bool { return o.StartAt != 0 }

// start opens the payment window.
func (c *Change) start() {
	c.Order.StartAt = 0
	for id, child := range c.Order.All {
		if child.State == Created {
			c.setAlarms(id.Seq)
		}
	}
}

func (c *Change) startIfDue() {
	if c.Order.Waits() && c.Order.StartAt <= c.Now {
		c.record(Event{Kind: EventStarted}, 0)
		c.start()
	}
}

// awaitsPayment tells whether the order has started, and has yet to reach its kitchens.
func (o *Order) awaitsPayment() bool { return !o.Waits() && o.anyChild(of(Created).has) }

// checkRemainder refuses a cancel now that would have the rest of the order declined when it starts.
func (c *Change) checkRemainder() error {
	for i := range c.Order.Payments {
		if owed := c.Order.OwedBy(c.Order.Payments[i].Payer); c.Order.Waits() && owed > 0 && c.Terms.Chargeable(owed) == 0 {
			return refusal.New(refusal.BelowMinimum, "id: that would leave %d to charge to a card, and the payment provider's minimum is %d; cancel all of %s instead",
				owed, c.Terms.Minimum, c.Order.ID())
		}
	}
	return nil
}

// decideWithoutProvider deals with an order that has started or been cancelled, where there is nothing that a card could be asked for.
func (c *Change) decideWithoutProvider() {
	o := c.Order
	if o.Ended() {
		o.StartAt = 0
	}
	if o.Waits() {
		return
	}
	unasked := func(p *Payment) bool { return p.Calls == 0 && p.Intent.Hold == HoldNotAsked }
	for i := range o.Payments {
		p := &o.Payments[i]
		if owed := o.OwedBy(p.Payer); unasked(p) && owed > 0 && c.Terms.Chargeable(owed) == 0 { // the minimum has risen since
			c.decline(p, "below_minimum")
		}
	}
	for i := range o.Payments {
		if p := &o.Payments[i]; unasked(p) && o.OwedBy(p.Payer) == 0 {
			p.Intent.Hold = HoldClosed
		}
	}
	c.payIfCovered()
}
