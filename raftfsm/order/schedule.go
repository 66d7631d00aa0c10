package order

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

// decideWithoutProvider deals with an order that has started or been cancelled, if there is nothing that a card could be asked for.
func (c *Change) decideWithoutProvider() {
	o, owed := c.Order, c.Order.Owed()
	if o.Ended() {
		o.StartAt = 0
	}
	asked := len(o.Payments) > 0 && (o.Payments[0].Calls > 0 || o.Payments[0].Intent.Hold != HoldNotAsked)
	if o.Waits() || asked || c.Terms.Chargeable(owed) > 0 {
		return
	}
	for i := range o.Payments {
		o.Payments[i].Intent.Hold = HoldClosed
	}
	if owed == 0 {
		c.moveAll(pay)
	} else { // after a cancel of the rest
		c.record(Event{Kind: EventPaymentDeclined, Amount: owed, Code: "below_minimum"}, 0)
		c.moveAll(declinePayment)
	}
}
