package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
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

// Choice is why a courier was chosen.
type Choice struct {
	At            logtime.Time `msg:"1"`
	Reason        Reason       `msg:"2"`
	TravelSeconds int64        `msg:"3"`           // to the restaurant
	Bundle        int          `msg:"4,omitempty"` // the children of the trip
	Compared      int          `msg:"5,omitempty"` // couriers
	RunnerUp      string       `msg:"6,omitempty"`
	Margin        int64        `msg:"7,omitempty"` // how much more they would have cost, in seconds
}

// Reason is a kind of choice. The numbers are stored: only append.
type Reason uint8

// The reasons.
const (
	LeastCost Reason = iota + 1
	FreeNearby
	ByHand
)

func (r Reason) String() string { return [...]string{"", "least_cost", "free_nearby", "by_hand"}[r] }

// Replan notes when the planner expects a child to be collected, and how long it will then ride.
func (c *Change) Replan(seq int, pickup logtime.Time, ride Ride) {
	if child := c.Order.Child(seq); child.InKitchen() || child.State == Collected {
		child.PlannedPickup, child.Ride = pickup, ride
	}
}

// Assign gives a child to a courier, who is due at the restaurant then.
func (c *Change) Assign(seq int, courierID string, by Actor, due logtime.Time, choice Choice) {
	child := c.Order.Child(seq)
	child.OfferedTo, child.CourierID, child.CourierDue, child.Choice = "", courierID, due, &choice
	c.awaitCourier(child)
	c.record(Event{Kind: EventCourierAssigned, Actor: by}, seq)
}

// Bundle is the rest of a child's trip, as far as it is still in the kitchen.
type Bundle struct {
	ReadyAt logtime.Time `msg:"1,omitempty"`
	Cooking bool         `msg:"2,omitempty"`
}

// AwaitBundle keeps a courier who waits for the rest of a trip from being late for this child.
func (c *Change) AwaitBundle(seq int, rest Bundle) {
	child := c.Order.Child(seq)
	child.Bundle = rest
	c.awaitCourier(child)
}

// spareCourier frees one who would have to wait long for food that has been put off. It is held against nobody.
func (c *Change) spareCourier(seq int) {
	const longestWaitSeconds = 900
	if child := c.Order.Child(seq); child.CourierID != "" && child.ReadyAt > max(c.Now, child.CourierDue).Plus(longestWaitSeconds) {
		passes := child.Passes
		c.move(seq, Step{Action: takeJobAway})
		child.Passes = passes
	}
}

// TakeBack frees a child of its courier, if it has one, for another who may be named. It returns the child's seq.
func (c *Change) TakeBack(id ChildID, by Actor, reason, forCourier string) (int, error) {
	c.Expire()
	seq, err := c.only(id, by)
	if err != nil {
		return 0, err
	}
	switch child := c.Order.Child(seq); {
	case !child.InKitchen():
		return 0, refusal.New(refusal.WrongState, "id: %s is %s, and can be reassigned only from its acceptance until it is collected", c.Order.ChildID(seq), child.State)
	case child.CourierID == "" && child.OfferedTo == "" && forCourier == "":
		return 0, refusal.New(refusal.WrongState, "id: %s has no courier to take it from; name one to give it to", c.Order.ChildID(seq))
	case child.CourierID != "" && child.CourierID == forCourier:
		return 0, refusal.New(refusal.WrongState, "courierId: %s has %s already", forCourier, c.Order.ChildID(seq))
	case child.CourierID != "":
		c.move(seq, Step{Actor: by, Action: takeBack, Reason: reason})
	case child.OfferedTo != "":
		c.passOn(child, child.OfferedTo)
	}
	return seq, nil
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
	child.CourierID, child.CourierDue, child.CourierArrived, child.Bundle = "", 0, false, Bundle{}
	c.awaitCourier(child)
}

func (c *Change) passOn(child *Child, courierID string) {
	child.PlannedPickup, child.Ride = 0, child.Forecast.Ride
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
