package audit

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// examineDoor checks that a customer who pays for a delivery that its courier gave up had refused it, or had been waited for.
func (e *examiner) examineDoor(id order.ChildID, child *order.Child, history []*order.Event) {
	if child.Cause == 0 || child.Cause == order.FoodRefused || child.Ending.String() != "customer" {
		return
	}
	var waitUntil logtime.Time
	waited := false
	for _, event := range history {
		if event.Subject != id {
			continue
		}
		if event.Kind == order.EventCourierAtDoor || event.Kind == order.EventCourierLeftDoor {
			waitUntil = event.WaitUntil
		}
		if event.Kind == order.EventFailedDelivery {
			waited = waitUntil != 0 && waitUntil <= event.At
		}
	}
	e.require(waited && child.Cause == order.NobodyThere, Histories,
		"%s failed with the cause %s, and its events do not show why the customer pays", id, child.Cause)
}
