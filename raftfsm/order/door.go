package order

import (
	"slices"

	"tiffin/raftfsm/refusal"
)

// A courier can report from anywhere that they could not hand the food over. This file
// decides whether the customer pays for it, by where the courier is and how long they have waited.

// maxDoorVisits limits the events and notifications that a courier can cause by coming and going.
const maxDoorVisits = 5

// Whereabouts is where the leader last saw a courier, in relation to an order's address.
// The numbers are logged: only append.
type Whereabouts uint8

// The whereabouts.
const (
	Unlocated Whereabouts = iota // they have reported no position lately
	AtDoor
	Elsewhere
)

// Cause is why a courier says that they could not hand a child over. The numbers are stored: only append.
type Cause uint8

// The causes.
const (
	NobodyThere Cause = iota + 1
	FoodRefused
	Accident
)

var causeNames = []string{"", "nobody_there", "refused", "accident"}

func (c Cause) String() string { return causeNames[c] }

// ParseCause reads a cause's name. An empty name gives 0.
func ParseCause(name string) (Cause, error) {
	i := slices.Index(causeNames, name)
	if i < 0 {
		return 0, refusal.New(refusal.InvalidRequest, "cause: must be nobody_there, refused or accident, not %.40q", name)
	}
	return Cause(i), nil
}

// action is the action of the lifecycle that ends a child for this cause.
func (c Cause) action(customerPays bool) Action {
	switch {
	case c == Accident:
		return reportAccident
	case !customerPays:
		return reportUnproven
	case c == FoodRefused:
		return reportRefusal
	default:
		return Undeliverable
	}
}

// CourierIsAtDoor tells whether the child's courier is waiting at its address.
func (c *Child) CourierIsAtDoor() bool { return c.State == Collected && c.DoorWaitUntil != 0 }

// CanStartDoorWait tells whether a wait would start if the child's courier came to its address.
func (c *Child) CanStartDoorWait() bool { return c.State == Collected && c.DoorVisits < maxDoorVisits }

// ReachDoor starts the wait of a courier who has brought a child to its address.
// The customers are notified in the same change, so nobody waits without their being told.
func (c *Change) ReachDoor(seq int) {
	child := c.Order.Child(seq)
	if child.CourierIsAtDoor() || !child.CanStartDoorWait() {
		return
	}
	child.DoorVisits++
	child.DoorWaitUntil = c.Now.Plus(c.Rules.DoorWaitSeconds)
	c.record(Event{Kind: EventCourierAtDoor, WaitUntil: child.DoorWaitUntil}, seq)
}

// LeaveDoor ends a courier's wait. None of it counts if they come back.
func (c *Change) LeaveDoor(seq int) {
	child := c.Order.Child(seq)
	if child.CourierIsAtDoor() {
		child.DoorWaitUntil = 0
		c.record(Event{Kind: EventCourierLeftDoor}, seq)
	}
}

// weighReport checks what a courier says became of a child, flags what support should see, and returns the action to take.
// A step that support forces in the courier's name is taken as it is, since a person has looked into it.
func (c *Change) weighReport(seq int, step Step) (Action, error) {
	child := c.Order.Child(seq)
	switch {
	case c.InVersion1 || step.Actor.Role != Courier:
		return step.Action, nil
	case step.Cause != 0 && child.InKitchen():
		// Without the cause this would mean that there is no food, and the restaurant would get the blame.
		return 0, refusal.New(refusal.WrongState,
			"cause: %s has not been collected; release it, or give no cause if the restaurant has no food", c.Order.ChildID(seq))
	case step.Action == Undeliverable && child.InKitchen() && child.isRestored():
		// Another courier may have fetched the food, in history that was lost.
		c.flag(seq, flagNoFoodDisputed)
		return Release, nil
	case step.Action == Undeliverable && child.State == Collected:
		return c.weighFailure(seq, step), nil
	case step.Action == Deliver && child.State == Collected:
		return Deliver, c.weighDelivery(seq, step)
	default:
		return step.Action, nil
	}
}

// weighFailure holds a failed delivery against the customer only if nothing casts doubt on the courier's word.
func (c *Change) weighFailure(seq int, step Step) Action {
	child := c.Order.Child(seq)
	child.Cause = max(step.Cause, NobodyThere)
	hasWaited := child.CourierIsAtDoor() && child.DoorWaitUntil <= c.Now
	customerPays := false
	switch {
	case child.Cause == Accident:
		c.flag(seq, flagAccident)
	case step.Whereabouts == Unlocated:
		c.flagCourier(seq, flagNoPosition)
	case step.Whereabouts == Elsewhere:
		c.flagCourier(seq, flagNotAtDoor)
	case child.Cause == NobodyThere && !hasWaited:
		c.flagCourier(seq, flagShortWait)
	default:
		customerPays = true
	}
	return child.Cause.action(customerPays)
}

// weighDelivery asks for the child's code if it has one, and otherwise flags a delivery that was not seen at the door.
func (c *Change) weighDelivery(seq int, step Step) error {
	switch {
	case c.Order.Child(seq).NeedsCode():
		return c.checkCode(seq, step.Code)
	case step.Whereabouts == Unlocated:
		c.flag(seq, flagDeliveredUnlocated)
	case step.Whereabouts == Elsewhere:
		c.flag(seq, flagDeliveredElsewhere)
	}
	return nil
}

// announceDoor makes way for news that a courier is at the door, which cannot wait for more news to gather.
func (c *Change) announceDoor(seq int) {
	pending := &c.Order.PendingNotifications
	pending.dropStageOf(seq)
	pending.DueAt = c.Now
	child := c.Order.Child(seq)
	child.Stage = max(child.Stage, NewsNearby) // it is too late to say that
}

// FailedWithoutCustomer tells whether a child that was not delivered failed through no doing of its customer's.
func (o *Order) FailedWithoutCustomer(seq int) bool { return o.Child(seq).Ending != byCustomer }
