package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// rememberedPasses bounds a child that couriers keep turning down.
const rememberedPasses = 16

// Offer reserves a child for one courier's answer. Offers are not part of the order's history.
func (c *Change) Offer(seq int, courierID string) { c.Order.Child(seq).OfferedTo = courierID }

// Withdraw takes back the offer of a child. If the courier passed it up, that is remembered.
func (c *Change) Withdraw(seq int, passed bool) {
	child := c.Order.Child(seq)
	if passed {
		c.passOn(child, child.OfferedTo)
	}
	child.OfferedTo = ""
}

// Assign gives a child to the courier who accepted it, and who is due at the restaurant then.
func (c *Change) Assign(seq int, courier Actor, due logtime.Time) {
	child := c.Order.Child(seq)
	child.OfferedTo, child.CourierID, child.CourierDue = "", courier.ID, due
	c.awaitCourier(child)
	c.record(Event{Kind: EventCourierAssigned, Actor: courier}, seq)
}

// Arrive notes that a child's courier is at its restaurant. It is no event, since a
// position is only a guess; it decides who is to blame for a late pickup.
func (c *Change) Arrive(seq int, courierID string) {
	if child := c.Order.Child(seq); child.AwaitsArrivalOf(courierID) {
		child.CourierArrived = true
		c.awaitCourier(child)
	}
}

// AwaitsArrivalOf tells whether a courier is on their way to collect the child.
func (c *Child) AwaitsArrivalOf(courierID string) bool {
	return inKitchen.has(c.State) && c.CourierID == courierID && !c.CourierArrived
}

func (c *Change) unassign(child *Child) {
	c.passOn(child, child.CourierID)
	child.CourierID, child.CourierDue, child.CourierArrived = "", 0, false
	c.awaitCourier(child)
}

func (c *Change) passOn(child *Child, courierID string) {
	kept := child.Passes[max(0, len(child.Passes)-rememberedPasses+1):]
	child.Passes = append(slices.Clip(kept), Pass{CourierID: courierID, At: c.Now})
}

// Holder is the courier whose job the child is now, or "".
func (c *Child) Holder() string {
	if !c.State.Live() {
		return ""
	}
	return c.CourierID
}
