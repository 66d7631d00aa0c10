package account

import (
	"errors"
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
)

// eventsOf is what each kind of call can leave in a history.
var eventsOf = map[string][]string{
	history.Refund:      {"REFUNDED"},
	history.PayDebt:     {"DEBT_PAYMENT_STARTED"},
	history.AcceptOffer: {"COURIER_ASSIGNED"},
	"accept":            {"ACCEPTED"},
	"reject":            {"REJECTED"},
	"cook":              {"COOKING"},
	"ready":             {"READY"},
	"cancel":            {"CANCELLED"},
	"collect":           {"READY", "COLLECTED"},
	"deliver":           {"DELIVERED"},
	"release":           {"COURIER_RELEASED"},
	"undeliverable":     {"CANCELLED", "FAILED_DELIVERY"},
}

type roleAndEvent struct{ role, event string }

// endingsByApps gives the ending of a child that an app ends.
var endingsByApps = map[roleAndEvent]Ending{
	{"customer", "CANCELLED"}:   ByCustomer,
	{"restaurant", "REJECTED"}:  Rejected,
	{"restaurant", "CANCELLED"}: ByRestaurant,
	{"courier", "CANCELLED"}:    ByRestaurant, // there was no food
	{"courier", "DELIVERED"}:    Delivered,
}

// followApp applies an event that the city attributes to an app. It fails unless that app made a call for it.
func (r *replay) followApp(child *Child, event Event) error {
	if event.Name == "LINES_UNAVAILABLE" {
		if child.MissingLines == nil {
			return errors.New("the kitchen left out no line")
		}
		return nil
	}
	call, when, err := r.findCause(event)
	if err != nil {
		return err
	}
	if event.Name == "REFUNDED" {
		return r.refund(child, call)
	}
	if child.Ending != "" {
		return errors.New("the child had already ended")
	}
	if child.state != Collected && r.hasFailed() {
		return errors.New("the order is all or nothing, and the child should have been cancelled with one that failed")
	}

	role, id := splitActor(event.Actor)
	if role == "courier" && event.Name != "COURIER_ASSIGNED" && id != child.CourierID {
		return fmt.Errorf("the child's courier was %q", child.CourierID)
	}
	switch event.Name {
	case "ACCEPTED":
		child.enter(Accepted, event)
		child.leaveOut(call.MissingLines)
	case "COOKING", "READY":
		child.enter(State(event.Name), event)
	case "COLLECTED":
		child.enter(Collected, event)
		child.cashToCollect = child.TotalOwed()
	case "FAILED_DELIVERY":
		return r.end(child, r.endingAtDoor(child, call, event, when), event, when, arrived)
	case "COURIER_ASSIGNED":
		child.CourierID = id
		child.assignedAt = event.At
		child.assigned = when
	case "COURIER_RELEASED":
		child.CourierID = ""
	default:
		ending, known := endingsByApps[roleAndEvent{role, event.Name}]
		if !known {
			return errors.New("the account knows no such step")
		}
		return r.end(child, ending, event, when, r.arrivalBy(child, when))
	}
	return nil
}

// findCause finds the call that caused an event, and the span in which it did so.
func (r *replay) findCause(event Event) (*history.Call, span, error) {
	when := r.calls.narrow(span{latest: never}, r.OrderID, event.Seq)
	if r.isTrusted(event.Actor) {
		return &history.Call{}, when, nil
	}
	var cause *request
	// Any of several requests may have been the cause, so the span has to cover them all.
	possible := span{earliest: never}
	for _, request := range r.calls.writes[r.OrderID] {
		if !r.canCause(request, event) {
			continue
		}
		possible.earliest = min(possible.earliest, request.earliest)
		possible.latest = max(possible.latest, request.latest)
		// An acknowledged request certainly had its effect, so it is preferred to one whose outcome is unknown.
		if !r.hasCaused(request, event) && (cause == nil || request.done() && !cause.done()) {
			cause = request
		}
	}
	if cause == nil {
		return nil, when, errors.New("no recorded call asked for it")
	}
	r.used[cause] = append(r.used[cause], event)
	when.earliest = max(when.earliest, possible.earliest)
	when.latest = min(when.latest, possible.latest)
	return cause.Call, when, nil
}

func (r *replay) canCause(request *request, event Event) bool {
	if request.Actor != event.Actor || !slices.Contains(eventsOf[request.Kind], event.Name) {
		return false
	}
	if event.Name == "ACCEPTED" && (len(request.MissingLines) > 0) != r.hasMissingLinesEvent(event.ChildID) {
		return false
	}
	if event.Name == "DELIVERED" && !r.codeAllows(request.Call) {
		return false
	}
	// A customer's cancel of one child of an all-or-nothing order takes the others with it.
	cancelsAll := r.Purchase.AllOrNothing && request.Actor == "customer:"+r.CustomerID
	namesChild := request.Subject == event.ChildID || slices.Contains(request.Bundle, event.ChildID)
	return cancelsAll || namesChild || request.Subject == r.OrderID
}

// hasCaused tells whether a request already explains such an event. A request that was applied twice must not
// explain both times.
func (r *replay) hasCaused(request *request, event Event) bool {
	return slices.ContainsFunc(r.used[request], func(earlier Event) bool {
		return earlier.Name == event.Name && earlier.ChildID == event.ChildID
	})
}

// hasMissingLinesEvent shows which of two accepts won, if they were sent at once and only one left out a line.
func (r *replay) hasMissingLinesEvent(childID string) bool {
	return slices.ContainsFunc(r.Events, func(event Event) bool {
		return event.Name == "LINES_UNAVAILABLE" && event.ChildID == childID
	})
}
