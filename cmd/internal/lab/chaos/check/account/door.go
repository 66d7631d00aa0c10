package account

import (
	"errors"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// whereabouts is what the calls show of where the city took a courier to be.
type whereabouts int

const (
	anywhere whereabouts = iota
	atDoor
	afar
)

// freshPosition is well within the 30 seconds for which the city keeps a position.
const freshPosition = history.Moment(20 * time.Second)

// reachDoor starts a courier's wait.
func (r *replay) reachDoor(child *Child, event Event) error {
	child.waitUntil = event.WaitUntil
	if event.WaitUntil.Sub(event.At) < time.Duration(r.calls.Setup.DoorWaitSeconds)*time.Second {
		return errors.New("the wait is shorter than the rule asks for")
	}
	return nil
}

// endingAtDoor decides who bears a delivery that its courier gave up, by "At the door" in docs/orders.md.
// Only where the calls allow both endings does it go by whether the city flagged the report.
func (r *replay) endingAtDoor(child *Child, call *history.Call, event Event, when span) Ending {
	where := r.calls.whereabouts(child.CourierID, when)
	hasWaited := !child.waitUntil.IsZero() && !event.At.Before(child.waitUntil)
	switch {
	case when.latest < r.calls.Upgrade.OldUntil:
		return ByCustomer // version 1 takes the courier's word
	case when.earliest < r.calls.Upgrade.NewFrom || call.Outcome != history.Done:
		// The version is not known, or another of the courier's reports may have been the one that counted.
	case call.Cause == history.Accident || where == afar || call.Cause != history.Refused && !hasWaited:
		return Lost
	case where == atDoor && (call.Cause == history.Refused || !r.has("DEADLINE_EXTENDED")):
		return ByCustomer
	}
	if r.isDoubted(child.ChildID) {
		return Lost
	}
	return ByCustomer
}

// isDoubted tells whether the city flagged a courier's report that a child could not be handed over.
func (r *replay) isDoubted(childID string) bool {
	doubts := []string{"not_at_door", "no_position", "short_wait", "accident"}
	return slices.ContainsFunc(r.Events, func(event Event) bool {
		return event.Name == "FLAGGED" && event.ChildID == childID && slices.Contains(doubts, event.Flag)
	})
}

// whereabouts is certain only if one leader took the courier's latest report, and still led when it was needed.
func (r *callIndex) whereabouts(courierID string, when span) whereabouts {
	var last *history.Call
	for _, report := range r.positions[courierID] {
		if report.Outcome == history.Done && report.End < when.earliest {
			last = report
		}
	}
	if last == nil || when.latest-last.Start > freshPosition || !r.hadOneLeader(last.Start, when.latest) {
		return anywhere
	}
	for _, report := range r.positions[courierID] {
		if report.Afar != last.Afar && latestEffect(report) >= last.Start && report.Start <= when.latest {
			return anywhere
		}
	}
	if last.Afar {
		return afar
	}
	return atDoor
}
