package api

import (
	"time"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// The streams of server-sent events.
var (
	StreamOrder = declare(Operation[None, None]{
		Route: Route{
			Name:    "streamOrder",
			Method:  get,
			Path:    "/orders/{id}/events",
			Roles:   customersAndStaff,
			City:    CityInOrderID,
			Stream:  true,
			Section: orderingSection,
			Summary: "Follow an order",
			Description: "Each unnamed message is an `Event`, starting from `seq` 1. The named messages have no `id`: " +
				"`estimate` is an `Estimate`, `position` is a `CourierPosition`, and `notification` is a " +
				"`Notification`. The stream stays open after the order has ended. " + aboutResuming,
			Messages: orderMessages,
		},
	})

	StreamRestaurant = declare(Operation[None, None]{
		Route: Route{
			Name:    "streamRestaurant",
			Method:  get,
			Path:    "/restaurants/{id}/events",
			Roles:   restaurantsAndStaff,
			City:    CityInPartyID,
			Stream:  true,
			Section: kitchensSection,
			Summary: "Follow a restaurant's children",
			Description: "Each unnamed message is an `Event`. A PAID event has the `child` that the kitchen must accept or " +
				"reject. " + aboutReload + " " + aboutResuming,
			Messages: restaurantMessages,
		},
	})

	StreamCourier = declare(Operation[None, None]{
		Route: Route{
			Name:    "streamCourier",
			Method:  get,
			Path:    "/couriers/{id}/events",
			Roles:   couriersAndStaff,
			City:    CityInPartyID,
			Stream:  true,
			Section: couriersSection,
			Summary: "Follow a courier's offers and jobs",
			Description: "Each unnamed message is an `Event`. An OFFERED event has the `offer` for as long as that is open. " +
				"The message named `suggestion` is a `Suggested`. " + aboutReload + " " + aboutResuming,
			Messages: courierMessages,
		},
	})
)

// What a router must know of a node's stream to carry it across a failure.
const (
	// StreamHead opens every stream. The body is not chunked, and ends with the connection.
	StreamHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\n" +
		"X-Accel-Buffering: no\r\nConnection: close\r\n\r\n"

		// StreamMark starts a comment line that gives the position from which to resume. The position is an event's id,
		// followed by "+" and a count once an order has had notifications. A node sends such a line inside each
		// notification, when a new stream has caught up, and as its heartbeat.
	StreamMark = ": at "

	// StreamHeartbeat is the longest that a healthy stream is silent.
	StreamHeartbeat = 25 * time.Second
)

// Estimate is the data of the message named `estimate` on an order's stream.
type Estimate struct {
	ChildID string `json:"childId"`
	ETA
}

// CourierPosition is the data of the message named `position` on an order's stream. It is sent at most every 2
// seconds, while a courier has the job.
type CourierPosition struct {
	ChildID   string `json:"childId"`
	CourierID string `json:"courierId"`
	catalog.Location
	At logtime.Time `json:"at"`
}

// Event is the data of an unnamed message on any stream.
type Event struct {
	// The event's number in its stream, counted from 1. It is also the message's `id`.
	Seq     uint64 `json:"seq"`
	Event   string `json:"event" enum:"EventName"`
	OrderID string `json:"orderId"`
	// The child that the event concerns. It is null for an event of the whole order.
	ChildID *string `json:"childId"`
	// The child's state.
	State *string `json:"state" enum:"ChildState"`
	// The order's status after the whole change to which the event belongs.
	Status string       `json:"status,omitempty" enum:"OrderStatus"`
	At     logtime.Time `json:"at"`
	ETA
	CourierID string `json:"courierId,omitempty"`
	// The amount, in an event about money on an order's stream.
	Amount int64 `json:"amount,omitzero"`
	// In a group order, the number of the member whose money it is.
	Member int `json:"member,omitzero"`
	// The flag, with FLAGGED and FLAG_CLEARED.
	Flag string `json:"flag,omitempty" enum:"Flag"`
	// The offer that the event concerns, on a courier's stream.
	OfferID string `json:"offerId,omitempty"`
	// The offer, with OFFERED on a courier's stream, for as long as the offer is open.
	Offer *Offer `json:"offer,omitempty"`
	// The child in its current state, with PAID on a restaurant's stream.
	Child *Child `json:"child,omitempty"`
}

const aboutResuming = "Each event's `id` is its `seq`, and a stream that resumes from an id has no gap and no repeat. A comment line " +
	"comes at least every 30 seconds. The stream ends when the token expires."

const aboutReload = "A new stream starts with the events of the work in progress. A stream that has missed more than 2,000 events " +
	"gets the message named `reload`, and then starts in the same way."

var orderMessages = []StreamMessage{
	{
		Example: Event{
			Seq:     3,
			Event:   "ACCEPTED",
			OrderID: exampleOrderID,
			ChildID: &exampleChildID,
			State:   new("ACCEPTED"),
			Status:  "IN_PROGRESS",
			At:      minute(1),
			ETA:     exampleETA,
		},
	},
	{
		Name: "notification",
		Example: Notification{
			ID:      "blr-1044",
			OrderID: exampleOrderID,
			At:      minute(1).Plus(3),
			News: News{
				Kind: "accepted",
				Params: NewsParams{
					ChildIDs:    []string{exampleChildID},
					Restaurants: []string{exampleRestaurantName},
					ETAMinutes:  24,
				},
			},
			Text: "Dosa Corner accepted your order. It should arrive in about 24 minutes.",
		},
	},
	{
		Name:    "estimate",
		Example: Estimate{ChildID: exampleChildID, ETA: ETA{ETAMinutes: new(14), ETARangeMinutes: &[2]int{11, 19}}},
	},
	{
		Name: "position",
		Example: CourierPosition{
			ChildID:   exampleChildID,
			CourierID: exampleCourierID,
			Location:  exampleOnTheWay,
			At:        minute(11),
		},
	},
}

var restaurantMessages = []StreamMessage{
	{Name: "reload"},
	{
		Example: Event{
			Seq:     912,
			Event:   "PAID",
			OrderID: exampleOrderID,
			ChildID: &exampleChildID,
			State:   new("PENDING_ACCEPT"),
			Status:  "PLACED",
			At:      examplePlacedAt.Plus(1),
			ETA:     exampleETA,
			Child:   new(exampleWaitingChild()),
		},
	},
}

var courierMessages = []StreamMessage{
	{Name: "reload"},
	{
		Name: "suggestion",
		Example: Suggested{
			Suggestion: &Suggestion{RestaurantID: exampleRestaurantID, Name: exampleRestaurantName, Location: exampleCounter},
		},
	},
	{
		Example: Event{
			Seq:       204,
			Event:     "OFFERED",
			OrderID:   exampleOrderID,
			ChildID:   &exampleChildID,
			At:        minute(9),
			CourierID: exampleCourierID,
			OfferID:   exampleOffer.OfferID,
			Offer:     &exampleOffer,
		},
	},
}
