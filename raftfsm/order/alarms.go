package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// Alarms are the times at which something must be done about a child. 0 is never.
type Alarms struct {
	KitchenLate logtime.Time `msg:"1,omitempty"`
	CourierLate logtime.Time `msg:"2,omitempty"`
	NoCourier   logtime.Time `msg:"3,omitempty"`
	Deadline    logtime.Time `msg:"4,omitempty"` // the child ends
}

func (a *Alarms) all() [4]*logtime.Time {
	return [...]*logtime.Time{&a.KitchenLate, &a.CourierLate, &a.NoCourier, &a.Deadline}
}

// leewaySeconds is how far beyond twice its usual time a kitchen may say that food will be ready.
const leewaySeconds = 3600

// CountsAsReady tells whether the food is, or has taken so long that a courier is sent anyway.
func (c *Child) CountsAsReady() bool { return c.InKitchen() && c.Alarms.KitchenLate == 0 }

// The flags that ask support to look at a child.
const (
	flagKitchenLate    = "kitchen_late"
	flagNoCourier      = "no_courier"
	flagNoShow         = "courier_no_show"
	flagFailedDelivery = "failed_delivery"
	flagNoFoodDisputed = "no_food_disputed"
	flagRestored       = "restored"
)

// Flags is all of them.
var Flags = []string{flagKitchenLate, flagNoCourier, flagNoShow, flagFailedDelivery, flagNoFoodDisputed, flagRestored}

// NextAlarm is the earliest time at which the order needs attention, or 0.
func (o *Order) NextAlarm() (earliest logtime.Time) {
	consider := func(at logtime.Time) {
		if at != 0 && (earliest == 0 || at < earliest) {
			earliest = at
		}
	}
	consider(o.StartAt)
	consider(o.Untold.DueAt)
	consider(o.Untold.NearbyAt)
	for i := range o.Children {
		for _, at := range o.Children[i].Alarms.all() {
			consider(*at)
		}
	}
	for i := range o.Payments {
		// A look-up that falls due during another call is made after it.
		if p := &o.Payments[i]; p.Call == nil {
			consider(p.LookUpAt)
		}
	}
	return earliest
}

// setAlarms gives a child the alarms of the state that it has just entered.
func (c *Change) setAlarms(seq int) {
	child, alarms := c.Order.Child(seq), &c.Order.Child(seq).Alarms
	switch child.State {
	case Created:
		*alarms = Alarms{Deadline: c.Now.Plus(c.Rules.PaymentWindowSeconds)}
	case PendingAccept:
		*alarms = Alarms{Deadline: c.Now.Plus(c.Rules.AcceptWindowSeconds)}
	case Accepted:
		c.awaitFood(seq)
	case Cooking:
	case Ready:
		alarms.KitchenLate, alarms.Deadline = 0, c.Now.Plus(c.Rules.PickupTimeoutSeconds)
		c.awaitCourier(child)
	case Collected:
		*alarms = Alarms{Deadline: c.Now.Plus(c.Rules.DeliveryTimeoutSeconds)}
	default:
		*alarms = Alarms{}
	}
}

// twiceUsual is when an accepted child has taken twice its kitchen's stated or learnt time, whichever is longer.
func (o *Order) twiceUsual(seq int) logtime.Time {
	child := o.Child(seq)
	return child.AcceptedAt.Plus(2 * max(o.Part(seq).PrepSeconds, child.Forecast.PrepSeconds, 1))
}

// awaitFood sets the alarms that depend on when a child is expected to be ready, whenever that changes.
func (c *Change) awaitFood(seq int) {
	child := c.Order.Child(seq)
	late := max(c.Order.twiceUsual(seq), child.ReadyAt)
	child.Alarms = Alarms{KitchenLate: late, Deadline: late.Plus(c.Rules.PickupTimeoutSeconds)}
	c.awaitCourier(child)
}

// awaitCourier sets the alarms that depend on a child's courier, whenever that changes.
func (c *Change) awaitCourier(child *Child) {
	alarms, ready := &child.Alarms, max(child.ReadyAt, c.Now)
	alarms.NoCourier, alarms.CourierLate = 0, 0
	switch {
	case child.CourierID == "":
		alarms.NoCourier = ready.Plus(c.Rules.CourierSearchSeconds)
	case !child.CourierArrived || child.State == Ready && !child.Bundle.Cooking:
		alarms.CourierLate = max(ready, child.CourierDue, child.Bundle.ReadyAt).Plus(c.Rules.PickupGraceSeconds)
		// Whoever has just taken the job gets their chance.
		alarms.Deadline = max(alarms.Deadline, alarms.CourierLate)
	}
}

// Expire does what each alarm that has come calls for.
func (c *Change) Expire() {
	rung := func(alarm *logtime.Time) bool {
		if *alarm == 0 || *alarm > c.Now {
			return false
		}
		*alarm = 0
		return true
	}
	c.startIfDue()
	for id, child := range c.Order.All {
		if rung(&child.Alarms.KitchenLate) {
			child.ReadyAt = min(child.ReadyAt, c.Now) // which sends a courier
			c.flag(id.Seq, flagKitchenLate)
		}
		if rung(&child.Alarms.CourierLate) {
			c.flagCourier(id.Seq, flagNoShow)
			c.move(id.Seq, Step{Action: takeJobAway})
		}
		if rung(&child.Alarms.NoCourier) {
			c.flag(id.Seq, flagNoCourier)
		}
		if rung(&child.Alarms.Deadline) {
			c.timeOut(id.Seq)
		}
	}
	c.failTogether()
}

func (c *Change) timeOut(seq int) {
	child, action := c.Order.Child(seq), timeOut
	switch {
	case child.State == Collected:
		c.flagCourier(seq, flagFailedDelivery)
	case child.CourierArrived:
		action = giveUpOnKitchen
	case inKitchen.has(child.State):
		c.flag(seq, flagNoCourier)
	}
	c.move(seq, Step{Action: action})
}

// Extend gives more time to every window that was open when an outage began. One that had
// closed stays closed, even if its timer had not fired: somebody may have been told so.
func (c *Change) Extend(began, by logtime.Time) {
	for id, child := range c.Order.All {
		for _, at := range child.Alarms.all() {
			if *at > began {
				*at += by
			}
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
