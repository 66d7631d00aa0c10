package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// CourierBody is the body of PUT /couriers/{id}.
type CourierBody struct {
	Name string `json:"name"`
}

// SavedCourier is the reply of PUT /couriers/{id}. It has nothing that changes by itself,
// so that a repeat under the same key gets the same reply.
type SavedCourier struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Position is the body of POST /couriers/{id}/position.
type Position struct {
	Point
	// ShiftEndsAt asks for no job whose pickup is expected after it.
	ShiftEndsAt logtime.Time `json:"shiftEndsAt,omitzero"`
}

// Courier is the reply of GET /couriers/{id}.
type Courier struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Status   string   `json:"status"` // OFFLINE, AVAILABLE, OFFERED or DELIVERING
	Offer    *Offer   `json:"offer"`
	ChildIDs []string `json:"childIds"`
	Flags    []string `json:"flags"`
}

// Offer is a job that a courier may accept or decline.
type Offer struct {
	OfferID   string       `json:"offerId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	ChildIDs  []string     `json:"childIds"`
	Pay       int64        `json:"pay"`
	Stops     []Stop       `json:"stops"`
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
