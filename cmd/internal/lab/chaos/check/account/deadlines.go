package account

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// followCity applies an event that the city caused by itself. An event that ends a child, or takes it from its
// courier, needs a cause: a deadline, a declined card or the failure of a sibling.
func (r *replay) followCity(child *Child, event Event) error {
	switch event.Name {
	case "PAID":
		child.enter(PendingAccept, event)
	case "COURIER_AT_DOOR":
		return r.reachDoor(child, event)
	case "COURIER_LEFT_DOOR":
		child.waitUntil = time.Time{}
	case "COURIER_RELEASED":
		child.CourierID = ""
		return hasPassed(child.assignedAt, r.rules().PickupGraceSeconds, event)
	case "REJECTED", "CANCELLED", "FAILED_DELIVERY":
		if child.Ending != "" {
			return errors.New("the child had already ended")
		}
		return r.endByCity(child, event)
	case "ACCEPTED", "COOKING", "READY", "COLLECTED", "DELIVERED", "COURIER_ASSIGNED":
		return errors.New("only an app can do that")
	}
	return nil
}

func (r *replay) endByCity(child *Child, event Event) error {
	if event.Reason == "sibling_failed" {
		return r.endWithSibling(child, event)
	}
	when := r.calls.narrow(span{latest: never}, r.OrderID, event.Seq)
	var ending Ending
	var noCause error
	switch child.state {
	case Created:
		ending = Unpaid
		// Whether a later order called for this one to make way is for UnpaidProblems to say.
		isSuperseded := event.Reason == "payment_superseded" && r.hasCard(history.ChallengedCard)
		if !r.hasCard(history.DeclinedCard) && !isSuperseded {
			noCause = hasPassed(r.startedAt, r.rules().PaymentWindowSeconds, event)
		}
	case PendingAccept:
		ending = Unanswered
		noCause = hasPassed(child.since[PendingAccept], r.rules().AcceptWindowSeconds, event)
	case Collected:
		ending = Lost
		noCause = hasPassed(child.since[Collected], r.rules().DeliveryTimeoutSeconds, event)
	default:
		return r.endUncollected(child, event, when)
	}
	if noCause != nil {
		return noCause
	}
	return r.end(child, ending, event, when, notArrived)
}

// endUncollected blames the restaurant if a courier was there and got no food, and otherwise the platform.
func (r *replay) endUncollected(child *Child, event Event, when span) error {
	waitingSince := child.since[Accepted]
	if child.state == Ready {
		waitingSince = child.since[Ready]
	}
	if err := hasPassed(waitingSince, r.rules().PickupTimeoutSeconds, event); err != nil {
		return err
	}
	arrival := r.arrivalBy(child, when)
	switch {
	case event.Reason == "no_food" && arrival != notArrived:
		return r.end(child, ByRestaurant, event, when, arrived)
	case event.Reason == "no_courier" && arrival != arrived:
		return r.end(child, ByPlatform, event, when, notArrived)
	}
	return fmt.Errorf("the reason %q does not fit the positions that its courier reported", event.Reason)
}

// endWithSibling blames the child's own restaurant if that failed another child, and otherwise the platform.
func (r *replay) endWithSibling(child *Child, event Event) error {
	if !r.hasFailed() || child.state == Collected {
		return errors.New("no failure of a sibling called for it")
	}
	ending := ByPlatform
	for _, sibling := range r.Children {
		if sibling.RestaurantID == child.RestaurantID && sibling.Ending.isRestaurantsFailure() {
			ending = ByRestaurant
		}
	}
	// It happens in the same instant as the ending before it.
	return r.end(child, ending, event, r.lastEnded, r.arrivalBy(child, r.lastEnded))
}

func (r *replay) hasCard(card string) bool {
	return slices.ContainsFunc(r.Purchase.Members, func(member history.Member) bool {
		return member.Card == card
	})
}

// hasPassed fails if an event came before a deadline. It may come any time after, since outages extend deadlines.
func hasPassed(from time.Time, seconds int64, event Event) error {
	window := time.Duration(seconds) * time.Second
	waited := event.At.Sub(from)
	if waited < window {
		return fmt.Errorf("only %s of its %s had passed", waited, window)
	}
	return nil
}
