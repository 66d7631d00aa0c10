package fsmtest

import (
	"slices"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// auditedDoor is the auditor's own account of a courier's wait at a door.
type auditedDoor struct {
	since  logtime.Time // 0 while they are not there
	outage logtime.Time // how much of the wait the city was down for
}

// followOutage takes an outage out of every wait that was not over when it began.
func (a *auditor) followOutage() {
	began, ended := a.lastLogged, a.state().Now()
	a.lastLogged = ended
	if _, isLead := a.last.Command.(*command.Lead); !isLead || ended-began <= 10*logtime.Second {
		return
	}
	for _, courierID := range couriers {
		for _, id := range a.state().Courier(courierID).Jobs {
			if door := &a.childOf(id).door; door.since != 0 && !a.hasWaited(id, began) {
				door.outage += ended - began
			}
		}
	}
}

func (a *auditor) hasWaited(id order.ChildID, at logtime.Time) bool {
	door := a.childOf(id).door
	seconds := a.state().RulesOf(a.state().Order(id.Order)).DoorWaitSeconds
	return door.since != 0 && at-door.since-door.outage >= logtime.Time(seconds)*logtime.Second
}

// followDoor starts a wait only if the customer was told in the same step.
func (a *auditor) followDoor(o *order.Order, event *order.Event) {
	child := a.childOf(event.Subject)
	child.door = auditedDoor{}
	if event.Kind == order.EventCourierLeftDoor {
		return
	}
	for _, entry := range a.state().Notifications(o, 0) {
		for _, news := range entry.Notification.News {
			if entry.At == event.At && news.Kind == order.NewsAtDoor && slices.Contains(news.Seqs, event.Subject.Seq) {
				child.door.since = event.At
				return
			}
		}
	}
	a.t.Fatalf("the customer was not told that the courier of %s is at the door", event.Subject)
}

// faultAtDoor says whose fault it is that a courier has given up a delivery.
func (a *auditor) faultAtDoor(o *order.Order, event *order.Event) fault {
	cause := a.last.Command.(*command.Act).Cause
	if a.last.Survey.Whereabouts == order.AtDoor && cause != order.Accident {
		if cause == order.FoodRefused {
			a.seen["refused at the door"]++
			return notAtDoor
		}
		if a.hasWaited(event.Subject, event.At) {
			a.seen["waited at the door"]++
			return notAtDoor
		}
	}
	if len(o.Child(event.Subject.Seq).Flags) == 0 {
		a.t.Fatalf("%s was given up with no flag for support", event.Subject)
	}
	return neverCame
}

// atTheDoor returns a line in which the courier of a collected child comes, goes, waits or gives up.
func (w *workload) atTheDoor(id string, child *order.Child) string {
	courierAndChild := child.CourierID[len("blr."):] + " " + id
	giveUp := "undeliverable " + id +
		w.oneOf("", "", "", " cause=refused", " cause=accident") +
		w.oneOf("", "", "", " at=elsewhere", " at=unknown")
	if !child.CourierIsAtDoor() {
		return w.oneOf("reach-door "+courierAndChild, "reach-door "+courierAndChild, giveUp)
	}
	if w.now < child.DoorWaitUntil {
		return w.oneOf("wait 6m", "wait 6m", "leave-door "+courierAndChild, giveUp)
	}
	return w.oneOf(giveUp, giveUp, giveUp, "lead")
}
