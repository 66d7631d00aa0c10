package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// CourierBody is the body of PUT /couriers/{id}.
type CourierBody struct {
	Name     string `json:"name"`
	Capacity int64  `json:"capacity,omitzero"` // children at a time; by default the rule maxBundle
}

// SavedCourier is the reply of PUT /couriers/{id}. It has nothing that changes by itself,
// so that a repeat under the same key gets the same reply.
type SavedCourier struct {
	ID string `json:"id"`
	CourierBody
}

// Position is the body of POST /couriers/{id}/position.
type Position struct{ Point }

// Shift is the body and the reply of PUT /couriers/{id}/shift. No pickup is planned outside it.
type Shift struct {
	StartsAt logtime.Time `json:"startsAt,omitzero"`
	EndsAt   logtime.Time `json:"endsAt,omitzero"`
	From     *Point       `json:"from,omitzero"` // where it starts
}

// Suggestion is where an idle courier would be well placed. It binds nobody.
type Suggestion struct {
	RestaurantID string `json:"restaurantId"`
	Name         string `json:"name"`
	catalog.Location
}

// Suggested is the data of a courier's named event "suggestion".
type Suggested struct {
	Suggestion *Suggestion `json:"suggestion"`
}

// ReassignBody is the body of POST /orders/{id}/reassign.
type ReassignBody struct {
	CourierID string `json:"courierId,omitempty"` // without one, the planner chooses
	Reason    string `json:"reason,omitempty"`
}

// Choice is why a child's latest courier was chosen.
type Choice struct {
	At            logtime.Time `json:"at"`
	Reason        string       `json:"reason"`        // least_cost, free_nearby or by_hand
	TravelSeconds int64        `json:"travelSeconds"` // to the restaurant
	BundleSize    int          `json:"bundleSize,omitzero"`
	Compared      int          `json:"couriersCompared,omitzero"`
	RunnerUp      string       `json:"runnerUpId,omitempty"`
	Margin        int64        `json:"runnerUpExtraSeconds,omitzero"`
}

// Courier is the reply of GET /couriers/{id}.
type Courier struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Status   string   `json:"status"` // OFFLINE, AVAILABLE, OFFERED or DELIVERING
	Offer    *Offer   `json:"offer"`
	ChildIDs []string `json:"childIds"`
	Flags    []string `json:"flags"`
	Capacity int64    `json:"capacity"`
	Shift    Shift    `json:"shift,omitzero"`
	Suggested
}

// Offer is a job that a courier may accept or decline.
type Offer struct {
	OfferID   string       `json:"offerId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	ChildIDs  []string     `json:"childIds"` // those that it adds to their jobs
	Pay       int64        `json:"pay"`
	Stops     []Stop       `json:"stops"` // of the whole trip, in sequence
}

// The kinds of stop.
const (
	StopPickup  = "pickup"
	StopDropoff = "dropoff"
)

// Stop is the pickup, or the area of one drop-off.
type Stop struct {
	Kind string `json:"kind"`
	catalog.Location
	RestaurantID string       `json:"restaurantId,omitempty"` // pickup
	Name         string       `json:"name,omitempty"`         // pickup
	ReadyAt      logtime.Time `json:"readyAt,omitzero"`       // pickup: when the food is expected
	ChildID      string       `json:"childId,omitempty"`      // drop-off
}

// Answered is the reply to accepting or declining an offer. ChildIDs is the courier's jobs.
type Answered struct {
	OfferID  string   `json:"offerId"`
	ChildIDs []string `json:"childIds"`
}
