package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// ShownSetAside is a copy of an order as readers see it while it is set aside: flagged, and without the
// couriers who were released from it. It must work on a damaged record, so it assumes nothing about the order.
func (o *Order) ShownSetAside() *Order {
	shown := o.clone()
	shown.SetAside = true
	for i := range shown.Children {
		child := &shown.Children[i]
		child.Flags = append(slices.Clip(child.Flags), FlagSetAside)
		child.OfferedTo = ""
		if child.InKitchen() {
			child.CourierID = ""
		}
	}
	return shown
}

// Resume continues an order that has been set aside since a time. It gives each child the flag that readers
// have seen, for ClearFlag to take off. offers are the feed positions of its offers' events in the meantime.
func (c *Change) Resume(since logtime.Time, offers []uint64) {
	c.Order.Offers = slices.Concat(c.Order.Offers, offers)
	if c.Now > since {
		c.Extend(since, c.Now-since)
	}
	for id, child := range c.Order.All {
		child.Flags = append(slices.Clip(child.Flags), FlagSetAside)
		child.OfferedTo = ""
		if child.InKitchen() && child.CourierID != "" {
			c.releaseWithoutBlame(id.Seq)
		}
	}
	// A scheduled order that has missed its delivery time is cancelled, so that the customer is not charged for it.
	if c.Order.WaitsToStart() && c.Order.Quote.DeliverAt <= c.Now {
		c.moveAll(timeOut)
		c.Order.StartAt = 0
	}
	// The provider's notices were ignored while the order was set aside.
	c.lookUpPayments()
}
