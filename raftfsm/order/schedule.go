package order

import "tiffin/raftfsm/refusal"

// A scheduled order waits with its children CREATED, no deadline and no provider call. It
// is authorised only when it starts, since a hold would not last until then.

// WaitsToStart tells whether the order is scheduled, and has yet to start.
func (o *Order) WaitsToStart() bool { return o.StartAt != 0 }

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
	if c.Order.WaitsToStart() && c.Order.StartAt <= c.Now {
		c.record(Event{Kind: EventStarted}, 0)
		c.start()
	}
}

// awaitsPayment tells whether the order has started, and has yet to reach its kitchens.
func (o *Order) awaitsPayment() bool { return !o.WaitsToStart() && o.anyChild(of(Created).has) }

// checkRemainder refuses to cancel part of a scheduled order if the rest would be too small to charge when it starts.
func (c *Change) checkRemainder() error {
	for i := range c.Order.Payments {
		owed := c.Order.OwedBy(c.Order.Payments[i].Payer)
		if c.Order.WaitsToStart() && !c.Order.IsCash() && owed > 0 && c.Terms.Chargeable(owed) == 0 {
			return refusal.New(refusal.BelowMinimum,
				"id: that would leave %d to charge to a card, and the payment provider's minimum is %d; cancel all of %s instead",
				refusal.Amount(owed), refusal.Amount(c.Terms.Minimum), c.Order.ID())
		}
	}
	return nil
}

// decideWithoutProvider handles the payments of a started or cancelled order that cannot be put to the provider.
// One that is below the provider's minimum is declined, and one that owes nothing is closed.
func (c *Change) decideWithoutProvider() {
	o := c.Order
	if o.Ended() {
		o.StartAt = 0
	}
	if o.WaitsToStart() {
		return
	}
	unasked := func(p *Payment) bool { return p.Calls == 0 && p.Intent.Hold == HoldNotAsked }
	for i := range o.Payments {
		p := &o.Payments[i]
		owed := o.OwedBy(p.Payer)
		if unasked(p) && owed > 0 && c.Terms.Chargeable(owed) == 0 { // the minimum has risen since the quote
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

// UsedItsSlot tells whether a child has ended without coming to nothing. It has if it left its kitchen,
// or if its customer called it off after the kitchen had taken it on.
func (c *Child) UsedItsSlot() bool {
	return !c.State.Live() && (c.CollectedAt != 0 || c.Ending == byCustomer && c.AcceptedAt != 0)
}

// ReasonRestaurantGone is the reason of a scheduled child whose restaurant was suspended or retired before it started.
const ReasonRestaurantGone = "restaurant_unavailable"

// CancelUnstartedAt cancels a scheduled order's children at a restaurant that takes no more orders. No card has been asked.
func (c *Change) CancelUnstartedAt(restaurantID string) {
	if !c.Order.WaitsToStart() {
		return
	}
	for id := range c.Order.All {
		if c.Order.Part(id.Seq).RestaurantID == restaurantID {
			c.move(id.Seq, Step{Action: cancelWithoutRestaurant})
		}
	}
	c.failTogether()
	// What is left would only be declined at its start.
	if c.checkRemainder() != nil {
		c.moveAll(cancelWithSibling)
	}
}
