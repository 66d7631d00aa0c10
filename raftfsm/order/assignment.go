package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// rememberedPasses limits the list of passes, for a child that couriers keep turning down.
const rememberedPasses = 16

// Offer reserves a child for one courier's answer. Offers are not part of the order's history.
func (c *Change) Offer(seq int, courierID string) {
	c.Order.Child(seq).OfferedTo = courierID
}

// Withdraw takes back the offer of a child. If the courier passed it up, that is remembered.
func (c *Change) Withdraw(seq int, passed bool) {
	child := c.Order.Child(seq)
	if passed {
		c.recordPass(child, child.OfferedTo)
	}
	child.OfferedTo = ""
}

// Choice is why a courier was chosen.
type Choice struct {
	At            logtime.Time `msg:"1"`
	Reason        Reason       `msg:"2"`
	TravelSeconds int64        `msg:"3"`           // to the restaurant
	Bundle        int          `msg:"4,omitempty"` // how many children the trip has
	Compared      int          `msg:"5,omitempty"` // how many couriers were compared
	RunnerUp      string       `msg:"6,omitempty"`
	Margin        int64        `msg:"7,omitempty"` // how much more the runner-up would have cost, in seconds
}

// Reason is a kind of choice. The numbers are stored: only append.
type Reason uint8

// The reasons.
const (
	LeastCost Reason = iota + 1
	FreeNearby
	ByHand
)

var reasonNames = []string{"", "least_cost", "free_nearby", "by_hand"}

func (r Reason) String() string { return reasonNames[r] }

// Replan notes when the planner expects a child to be collected, and how long it will then ride.
func (c *Change) Replan(seq int, pickup logtime.Time, ride Ride) {
	if child := c.Order.Child(seq); child.InKitchen() || child.State == Collected {
		child.PlannedPickup, child.Ride = pickup, ride
	}
}

// Assign gives a child to a courier, who is expected at the restaurant at the time due.
func (c *Change) Assign(seq int, courierID string, by Actor, due logtime.Time, choice Choice) {
	child := c.Order.Child(seq)
	child.OfferedTo = ""
	child.CourierID = courierID
	child.CourierDue = due
	child.Choice = &choice
	c.setCourierAlarms(child)
	c.record(Event{Kind: EventCourierAssigned, Actor: by}, seq)
}

// Bundle describes the other children of the same trip that are still in a kitchen.
type Bundle struct {
	ReadyAt logtime.Time `msg:"1,omitempty"`
	Cooking bool         `msg:"2,omitempty"`
}

// AwaitBundle records the rest of a child's trip, so that a courier who waits for it does not count as late.
func (c *Change) AwaitBundle(seq int, rest Bundle) {
	child := c.Order.Child(seq)
	child.Bundle = rest
	c.setCourierAlarms(child)
}

// releaseCourierIfLongWait releases a courier who would have to wait long for food that has been put off. Nobody is blamed.
func (c *Change) releaseCourierIfLongWait(seq int) {
	const longestWaitSeconds = 900
	child := c.Order.Child(seq)
	waitsUntil := max(c.Now, child.CourierDue).Plus(longestWaitSeconds)
	if child.CourierID != "" && child.ReadyAt > waitsUntil {
		c.releaseWithoutBlame(seq)
	}
}

// releaseWithoutBlame takes the job from a child's courier, and does not count that as a pass.
func (c *Change) releaseWithoutBlame(seq int) {
	child := c.Order.Child(seq)
	passes := child.Passes
	c.move(seq, Step{Action: takeJobAway})
	child.Passes = passes
}

// TakeBack takes a child from its courier, if it has one, so that it can be reassigned.
// forCourier names the next courier, and may be empty. It returns the child's seq.
func (c *Change) TakeBack(id ChildID, by Actor, reason, forCourier string) (int, error) {
	c.Expire()
	seq, err := c.onlyChild(id, by)
	if err != nil {
		return 0, err
	}
	child, childID := c.Order.Child(seq), c.Order.ChildID(seq)
	switch {
	case !child.InKitchen():
		return 0, refusal.New(refusal.WrongState,
			"id: %s is %s, and can be reassigned only from its acceptance until it is collected", childID, child.State)
	case child.CourierID == "" && child.OfferedTo == "" && forCourier == "":
		return 0, refusal.New(refusal.WrongState, "id: %s has no courier to take it from; name one to give it to", childID)
	case child.CourierID != "" && child.CourierID == forCourier:
		return 0, refusal.New(refusal.WrongState, "courierId: %s has %s already", forCourier, childID)
	case child.CourierID != "":
		c.move(seq, Step{Actor: by, Action: takeBack, Reason: reason})
	case child.OfferedTo != "":
		c.recordPass(child, child.OfferedTo)
	}
	return seq, nil
}

// Arrive notes that a child's courier is at its restaurant, which decides who is to blame for a late pickup.
// It records no event, since a courier's position is only a guess.
func (c *Change) Arrive(seq int, courierID string) {
	if child := c.Order.Child(seq); child.AwaitsArrivalOf(courierID) {
		child.CourierArrived = true
		c.setCourierAlarms(child)
	}
}

// AwaitsArrivalOf tells whether a courier is on their way to collect the child.
func (c *Child) AwaitsArrivalOf(courierID string) bool {
	return inKitchen.has(c.State) && c.CourierID == courierID && !c.CourierArrived
}

func (c *Change) unassign(child *Child) {
	c.recordPass(child, child.CourierID)
	child.CourierID = ""
	child.CourierDue = 0
	child.CourierArrived = false
	child.Bundle = Bundle{}
	c.setCourierAlarms(child)
}

// recordPass remembers that a courier did not take a child, and drops the estimates that relied on that courier.
func (c *Change) recordPass(child *Child, courierID string) {
	child.PlannedPickup = 0
	child.Ride = child.Forecast.Ride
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
