package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// Alarms are the times at which something must be done about a child. An alarm is 0 if it is not set, or has fired.
type Alarms struct {
	KitchenLate logtime.Time `msg:"1,omitempty"` // the child is flagged, and a courier is sent anyway
	CourierLate logtime.Time `msg:"2,omitempty"` // the courier is flagged, and loses the job
	NoCourier   logtime.Time `msg:"3,omitempty"` // the child is flagged for having no courier
	Deadline    logtime.Time `msg:"4,omitempty"` // the child ends
}

func (a *Alarms) all() [4]*logtime.Time {
	return [...]*logtime.Time{&a.KitchenLate, &a.CourierLate, &a.NoCourier, &a.Deadline}
}

// leewaySeconds is how far beyond twice its usual time a kitchen may say that food will be ready.
const leewaySeconds = 3600

// CountsAsReady tells whether the food is ready, or has taken so long that a courier is sent anyway.
func (c *Child) CountsAsReady() bool { return c.InKitchen() && c.Alarms.KitchenLate == 0 }

// The flags that ask support to look at a child.
const (
	flagKitchenLate    = "kitchen_late"
	flagNoCourier      = "no_courier"
	flagNoShow         = "courier_no_show"
	flagFailedDelivery = "failed_delivery"
	flagNoFoodDisputed = "no_food_disputed"
	flagRestored       = "restored"

	flagNotAtDoor          = "not_at_door"
	flagNoPosition         = "no_position"
	flagShortWait          = "short_wait"
	flagAccident           = "accident"
	flagDeliveredElsewhere = "delivered_elsewhere"
	flagDeliveredUnlocated = "delivered_without_position"
	flagWrongCodes         = "wrong_codes"

	// FlagSetAside is on every child of an order on which the code has panicked.
	FlagSetAside = "set_aside"
)

// Flags lists every flag that a child can have.
var Flags = []string{
	flagKitchenLate, flagNoCourier, flagNoShow, flagFailedDelivery, flagNoFoodDisputed, flagRestored, FlagSetAside,
	flagNotAtDoor, flagNoPosition, flagShortWait, flagAccident, flagDeliveredElsewhere, flagDeliveredUnlocated, flagWrongCodes,
}

// NextAlarm is the earliest time at which the order needs attention, or 0.
func (o *Order) NextAlarm() (earliest logtime.Time) {
	consider := func(at logtime.Time) {
		if at != 0 && (earliest == 0 || at < earliest) {
			earliest = at
		}
	}
	consider(o.StartAt)
	consider(o.PendingNotifications.DueAt)
	consider(o.PendingNotifications.NearbyAt)
	for i := range o.Children {
		for _, at := range o.Children[i].Alarms.all() {
			consider(*at)
		}
	}
	for i := range o.Payments {
		p := &o.Payments[i]
		consider(p.AuthoriseBy)
		// A look-up that falls due during another call is made after it.
		if p.Call == nil {
			consider(p.LookUpAt)
		}
	}
	return earliest
}

// setAlarms gives a child the alarms of the state that it has just entered.
func (c *Change) setAlarms(seq int) {
	child := c.Order.Child(seq)
	alarms := &child.Alarms
	switch child.State {
	case Created:
		*alarms = Alarms{Deadline: c.Now.Plus(c.windowFor(child, c.Rules.PaymentWindowSeconds))}
	case PendingAccept:
		*alarms = Alarms{Deadline: c.Now.Plus(c.windowFor(child, c.Rules.AcceptWindowSeconds))}
	case Accepted:
		c.setKitchenAlarms(seq)
	case Cooking: // keeps the alarms that were set at acceptance
	case Ready:
		alarms.KitchenLate = 0
		alarms.Deadline = c.Now.Plus(c.Rules.PickupTimeoutSeconds)
		c.setCourierAlarms(child)
	case Collected:
		*alarms = Alarms{Deadline: c.Now.Plus(c.Rules.DeliveryTimeoutSeconds)}
	default:
		*alarms = Alarms{}
	}
}

// twiceUsualPrepAt is when an accepted child has taken twice its kitchen's stated or learnt time, whichever is longer.
func (o *Order) twiceUsualPrepAt(seq int) logtime.Time {
	child := o.Child(seq)
	return child.AcceptedAt.Plus(2 * max(o.Part(seq).PrepSeconds, child.Forecast.PrepSeconds, 1))
}

// setKitchenAlarms sets the alarms that depend on when a child is expected to be ready. Call it whenever that time changes.
func (c *Change) setKitchenAlarms(seq int) {
	child := c.Order.Child(seq)
	late := max(c.Order.twiceUsualPrepAt(seq), child.ReadyAt)
	child.Alarms = Alarms{KitchenLate: late, Deadline: late.Plus(c.Rules.PickupTimeoutSeconds)}
	c.setCourierAlarms(child)
}

// setCourierAlarms sets the alarms that depend on a child's courier. Call it whenever the courier or their progress changes.
func (c *Change) setCourierAlarms(child *Child) {
	if child.CourierID != "" && c.IsOverdue(child) {
		return
	}
	alarms := &child.Alarms
	ready := max(child.ReadyAt, c.Now)
	alarms.NoCourier, alarms.CourierLate = 0, 0
	switch {
	case child.CourierID == "":
		alarms.NoCourier = ready.Plus(c.Rules.CourierSearchSeconds)
	case !child.CourierArrived || child.State == Ready && !child.Bundle.Cooking:
		alarms.CourierLate = max(ready, child.CourierDue, child.Bundle.ReadyAt).Plus(c.Rules.PickupGraceSeconds)
		// A courier who has just taken the job gets time to arrive before the child ends.
		alarms.Deadline = max(alarms.Deadline, alarms.CourierLate)
	}
}

// IsOverdue tells whether an alarm that ends a child, or takes its courier away, is due but has not fired yet.
// Such an alarm must not be postponed, since somebody's step may already have been refused because of it.
// It is always false in version 1, which does postpone such alarms.
func (c *Change) IsOverdue(child *Child) bool {
	isDue := func(alarm logtime.Time) bool { return alarm != 0 && alarm <= c.Now }
	return !c.InVersion1 && (isDue(child.Alarms.Deadline) || isDue(child.Alarms.CourierLate))
}

// Expire fires every alarm that is due: it clears the alarm, and does what the alarm calls for.
func (c *Change) Expire() {
	isDue := func(alarm logtime.Time) bool { return alarm != 0 && alarm <= c.Now }
	c.startIfDue()
	c.expireDebtPayments()
	for id, child := range c.Order.All {
		alarms := &child.Alarms
		if isDue(alarms.KitchenLate) {
			alarms.KitchenLate = 0
			child.ReadyAt = min(child.ReadyAt, c.Now) // so that dispatch sends a courier
			c.flag(id.Seq, flagKitchenLate)
		}
		if isDue(alarms.CourierLate) {
			alarms.CourierLate = 0
			if !c.isInDoubt(child) { // or else they may have come, in history that was lost
				c.flagCourier(id.Seq, flagNoShow)
			}
			c.move(id.Seq, Step{Action: takeJobAway})
		}
		if isDue(alarms.NoCourier) {
			alarms.NoCourier = 0
			c.flag(id.Seq, flagNoCourier)
		}
		if isDue(alarms.Deadline) {
			alarms.Deadline = 0
			c.timeOut(id.Seq)
		}
	}
	c.failTogether()
}

// timeOut ends a child whose deadline has passed, and blames whoever was being waited for.
func (c *Change) timeOut(seq int) {
	child := c.Order.Child(seq)
	action := timeOut
	switch {
	case c.isInDoubt(child): // nobody can be blamed for what may have been lost
	case child.State == Collected:
		c.flagCourier(seq, flagFailedDelivery)
	case child.CourierArrived:
		action = giveUpOnKitchen
	case inKitchen.has(child.State):
		c.flag(seq, flagNoCourier)
	}
	c.move(seq, Step{Action: action})
}

// Extend gives more time to every window that was open when an outage began. A window that had closed
// stays closed even if its timer had not fired, because somebody may have been told that it was closed.
func (c *Change) Extend(began, by logtime.Time) {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.AuthoriseBy > began {
			p.AuthoriseBy += by
		}
	}
	for id, child := range c.Order.All {
		for _, at := range child.Alarms.all() {
			if *at > began {
				*at += by
			}
		}
		if child.CourierIsAtDoor() && child.DoorWaitUntil > began {
			child.DoorWaitUntil += by
		}
		if child.Alarms.Deadline > began {
			c.record(Event{Kind: EventDeadlineExtended}, id.Seq)
		}
	}
}

func (c *Change) flag(seq int, flag string) {
	if child := c.Order.Child(seq); !slices.Contains(child.Flags, flag) {
		child.Flags = append(slices.Clip(child.Flags), flag)
		c.record(Event{Kind: EventFlagged, Code: flag}, seq)
	}
}

// CourierFlag is a mark against a courier.
type CourierFlag struct{ CourierID, Flag string }

//msgp:ignore CourierFlag

func (c *Change) flagCourier(seq int, flag string) {
	c.flag(seq, flag)
	c.CourierFlags = append(c.CourierFlags, CourierFlag{CourierID: c.Order.Child(seq).CourierID, Flag: flag})
}
