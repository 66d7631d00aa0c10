// Package planner decides which courier takes which orders, and when. It is a pure function of
// a Situation, so a replayed day and production run the same code. docs/dispatch.md has the method.
//
// Times are seconds from now.
package planner

import (
	"tiffin/geoindex"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// Kitchen is a restaurant or warehouse.
type Kitchen struct {
	ID    string
	Point geoindex.Point
}

// Job is a child that has yet to be collected.
type Job struct {
	ID      order.ChildID
	Kitchen Kitchen
	Door    geoindex.Point
	Cargo   order.Cargo

	Ready   float64 // when the kitchen says that the food will be ready; below 0 if it has been ready for a while
	Cooking Cooking // set if the food is not ready and the kitchen has stated no time
	IsReady bool    // the food is ready, or its kitchen is so late that it counts as ready
	Passes  []Pass

	Cash      int64 // to take at the door
	CashLimit int64 // the most cash that it may leave its courier with
}

// Pass is a courier who declined a job, ignored it or gave it back.
type Pass struct {
	CourierID string
	Ago       float64
}

// Courier is somebody who is free, or will be.
type Courier struct {
	ID       string
	Point    geoindex.Point // where they are, or will next be free
	FreeIn   float64        // below 0: since when they have waited at a restaurant
	ShiftEnd float64
	Capacity int64
	Online   bool   // they can answer an offer now
	Held     []Job  // jobs that they have yet to collect. Point is then that restaurant, and FreeIn their arrival
	WaitAt   string // the restaurant that was last suggested to them
	Cash     int64  // what they owe, and will take for any jobs that are not in Held

	FollowsSuggestions bool // they went there, or to the one suggested before
	ReadyForSuggestion bool // enough time has passed since the last suggestion
}

// Roads knows some travel times better than the straight line does, and answers at once.
type Roads interface {
	FromKitchen(kitchen, to geoindex.Point) (seconds int64, known bool)
	ToKitchen(from, kitchen geoindex.Point) (seconds int64, known bool)
}

// Situation is all that the planner knows.
type Situation struct {
	Rules    *rules.Rules
	Roads    Roads // may be nil
	Jobs     []Job // those that need a courier, oldest first
	Couriers []Courier
	Hotspots []Hotspot
	// Pressure is the children in hand, whether waiting or under way, for each courier at work.
	Pressure float64
	// Previous is the last plan's Couriers, from which the search starts.
	Previous map[order.ChildID]string
	Turn     int // counts the rounds
}

// Plan is what to do now, and what is expected to follow.
type Plan struct {
	Offers      []Offer
	Suggestions []Suggestion
	Outlooks    []Outlook
	Couriers    map[order.ChildID]string // the courier who is planned for each job, whether or not it is offered yet
}

// Offer is a trip for which a courier has to set off now.
type Offer struct {
	CourierID string
	Drops     []Outlook // in sequence, with those that they hold
	Choice    order.Choice
}

// Outlook is how a job is expected to go.
type Outlook struct {
	ID     order.ChildID
	Pickup float64
	Ride   order.Ride
	Delay  float64 // beyond what it would take with a courier waiting for it alone
}

// Suggestion is a restaurant at which an idle courier would be well placed.
type Suggestion struct {
	CourierID, RestaurantID string
	TravelSeconds           int64
}

// Make plans one round.
func Make(s *Situation) Plan {
	b := newBoard(s)
	b.placeAll()
	b.improve()
	b.serveReadyFood()
	plan := Plan{Couriers: make(map[order.ChildID]string, len(b.tasks))}
	for _, r := range b.routes {
		b.publish(r, &plan)
	}
	if s.Rules.SuggestWaiting {
		plan.Suggestions = append(plan.Suggestions, b.spreadIdleCouriers()...)
	}
	return plan
}
