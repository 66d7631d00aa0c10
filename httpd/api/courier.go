package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations on couriers and their offers.
var (
	PutCourier = declare(Operation[CourierBody, SavedCourier]{
		Route: Route{
			Name:    "putCourier",
			Method:  put,
			Path:    "/couriers/{id}",
			Roles:   operators,
			City:    CityInPartyID,
			Leader:  true,
			Section: couriersSection,
			Summary: "Add or replace a courier",
		},
		ExampleRequest: CourierBody{Name: exampleCourierName, Capacity: 4},
		ExampleReply:   SavedCourier{ID: exampleCourierID, CourierBody: CourierBody{Name: exampleCourierName, Capacity: 4}},
	})

	GetCourier = declare(Operation[None, Courier]{
		Route: Route{
			Name:       "getCourier",
			Method:     get,
			Path:       "/couriers/{id}",
			Roles:      couriersAndStaff,
			City:       CityInPartyID,
			Leader:     true,
			Parameters: []Parameter{stale},
			Section:    couriersSection,
			Summary:    "Read a courier's status, offer and jobs",
		},
		ExampleReply: exampleCourier,
	})

	ReportPosition = declare(Operation[Position, None]{
		Route: Route{
			Name:       "reportPosition",
			Method:     post,
			Path:       "/couriers/{id}/position",
			Roles:      couriers,
			City:       CityInPartyID,
			Leader:     true,
			BodyLimit:  TinyBodyBytes,
			IgnoresKey: true,
			Batch:      BatchOfPositions,
			Section:    couriersSection,
			Summary:    "Report a position",
			Description: "A courier is online for as long as they report positions. After 30 seconds without a report they get " +
				"no more offers.",
		},
		ExampleRequest: Position{Point: At(exampleOnTheWay.Lat, exampleOnTheWay.Lng)},
	})

	DeclareShift = declare(Operation[Shift, Shift]{
		Route: Route{
			Name:        "declareShift",
			Method:      put,
			Path:        "/couriers/{id}/shift",
			Roles:       couriersAndStaff,
			City:        CityInPartyID,
			Leader:      true,
			Section:     couriersSection,
			Summary:     "Declare a shift",
			Description: "The shift replaces the previous one. An empty object means that the courier may work at any time.",
		},
		ExampleRequest: exampleShift,
		ExampleReply:   exampleShift,
	})

	AcceptOffer = declare(Operation[None, Answered]{
		Route: Route{
			Name:       "acceptOffer",
			Method:     post,
			Path:       "/couriers/{id}/offers/{offerId}/accept",
			Roles:      couriers,
			City:       CityInPartyID,
			Leader:     true,
			Parameters: []Parameter{offerIDInPath},
			Section:    couriersSection,
			Summary:    "Accept an offer",
			Description: "The offer's children become the courier's jobs, and the courier can then read the delivery addresses " +
				"in their orders.",
			Errors: []refusal.Code{refusal.OfferExpired},
		},
		ExampleReply: Answered{OfferID: exampleOffer.OfferID, ChildIDs: exampleOffer.ChildIDs},
	})

	DeclineOffer = declare(Operation[None, Answered]{
		Route: Route{
			Name:        "declineOffer",
			Method:      post,
			Path:        "/couriers/{id}/offers/{offerId}/decline",
			Roles:       couriers,
			City:        CityInPartyID,
			Leader:      true,
			Parameters:  []Parameter{offerIDInPath},
			Section:     couriersSection,
			Summary:     "Decline an offer",
			Description: "The job is then offered to another courier.",
			Errors:      []refusal.Code{refusal.OfferExpired},
		},
		ExampleReply: Answered{OfferID: exampleOffer.OfferID},
	})
)

// CourierBody is a courier's profile, as an operator sets it.
type CourierBody struct {
	Name string `json:"name" jsonschema:"maxLength=200"`
	// How many children the courier can carry at once. The default is the rule `maxBundle`.
	Capacity int64 `json:"capacity,omitzero" jsonschema:"minimum=0,maximum=8"`
}

// SavedCourier is a courier's profile as it was stored.
//
// It has nothing that changes by itself, so that a repeat under the same key gets the same reply.
type SavedCourier struct {
	ID string `json:"id"`
	CourierBody
}

// Position is where a courier is.
type Position struct{ Point }

// Shift is when a courier works. No pickup is planned outside it.
type Shift struct {
	StartsAt logtime.Time `json:"startsAt,omitzero"`
	EndsAt   logtime.Time `json:"endsAt,omitzero"`
	// Where the courier starts the shift.
	From *Point `json:"from,omitzero"`
}

// Suggestion is a good place for an idle courier to wait. The courier is free to ignore it.
type Suggestion struct {
	RestaurantID string `json:"restaurantId"`
	Name         string `json:"name"`
	catalog.Location
}

// Suggested is the data of the message named `suggestion` on a courier's stream.
type Suggested struct {
	Suggestion *Suggestion `json:"suggestion"`
}

// CourierChoice is the reason why a child's latest courier was chosen.
type CourierChoice struct {
	At     logtime.Time `json:"at"`
	Reason string       `json:"reason" enum:"ChoiceReason"`
	// The courier's travel time to the restaurant.
	TravelSeconds int64  `json:"travelSeconds"`
	BundleSize    int    `json:"bundleSize,omitzero"`
	Compared      int    `json:"couriersCompared,omitzero"`
	RunnerUp      string `json:"runnerUpId,omitempty"`
	// How much more the second-best courier would have cost.
	Margin int64 `json:"runnerUpExtraSeconds,omitzero"`
}

// Courier is a courier's status, open offer and jobs.
type Courier struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status" enum:"CourierStatus"`
	Offer  *Offer `json:"offer"`
	// The courier's jobs, in the order in which they are to be delivered.
	ChildIDs []string `json:"childIds"`
	Flags    []string `json:"flags" enum:"Flag"`
	Capacity int64    `json:"capacity"`
	Shift    Shift    `json:"shift,omitzero"`
	// Present if the city takes cash, or the courier owes money.
	Cash *CourierCash `json:"cash,omitempty"`
	// True if an operator has retired the courier, who then gets no more jobs.
	Retired bool `json:"retired,omitzero"`
	Suggested
}

// Offer is a job that a courier may accept or decline.
type Offer struct {
	OfferID   string       `json:"offerId"`
	ExpiresAt logtime.Time `json:"expiresAt"`
	// The children that the offer adds to the courier's jobs.
	ChildIDs []string `json:"childIds"`
	Pay      int64    `json:"pay"`
	// What is to be taken at the doors of those children, if any is paid in cash.
	Cash int64 `json:"cash,omitzero"`
	// The stops of the whole trip, in sequence.
	Stops []Stop `json:"stops"`
}

// The kinds of stop.
const (
	StopPickup  = "pickup"
	StopDropoff = "dropoff"
)

// Stop is either the pickup at a restaurant, or the area in which one child is to be delivered.
type Stop struct {
	Kind string `json:"kind" enum:"StopKind"`
	catalog.Location
	// The restaurant's id, for the pickup.
	RestaurantID string `json:"restaurantId,omitempty"`
	// The restaurant's name, for the pickup.
	Name string `json:"name,omitempty"`
	// When the food is expected to be ready, for the pickup.
	ReadyAt logtime.Time `json:"readyAt,omitzero"`
	// The child to deliver, for a drop-off.
	ChildID string `json:"childId,omitempty"`
	// That child's ticket.
	Ticket string `json:"ticket,omitempty"`
}

// Answered is the result of accepting or declining an offer.
type Answered struct {
	OfferID string `json:"offerId"`
	// The courier's jobs after the answer.
	ChildIDs []string `json:"childIds"`
}

var offerIDInPath = inPath("offerId", Text, "The offer's id.", exampleOffer.OfferID)

var exampleShift = Shift{StartsAt: minute(-120), EndsAt: minute(360), From: new(At(exampleOnTheWay.Lat, exampleOnTheWay.Lng))}
