package api

import (
	"net/http"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations with which support finds orders and intervenes in them.
var (
	SearchOrders = declare(Operation[None, Found[Order]]{
		Route: Route{
			Name:   "searchOrders",
			Method: get,
			Path:   "/support/orders",
			Roles:  staff,
			City:   EveryCity,
			Parameters: []Parameter{
				query("customerId", Text, "Only orders in which this customer has a part."),
				query("restaurantId", Text, "Only orders of which this restaurant has had a child."),
				query("courierId", Text, "Only orders of which this courier has had a child."),
				query("ticket", Text, "Only orders of which a child has this ticket. Tickets are used again, so add `live` or `restaurantId`."),
				query("flagged", Boolean, "Only orders that have some flag."),
				query("flag", Text, "Only orders that have this flag.").ofEnum("Flag"),
				query("stuck", Boolean, "Only orders that have waited too long for something."),
				query("live", Boolean, "Only orders that have not ended, or whose payment is not final yet."),
				query("city", Text, "Searches only this city."),
				cursor,
				limit(UsualOrders, MostOrders),
				stale,
			},
			Section: supportSection,
			Summary: "Search the orders of every city",
			Description: "An order must match every filter that is given. An unknown parameter is an error. A page may be " +
				"short or even empty, so go on until `nextCursor` is null.",
		},
		ExampleReply: Found[Order]{Orders: []Order{exampleOrderForStaff()}},
	})

	AddNote = declare(Operation[NoteBody, Acted]{
		Route: Route{
			Name:        "addNote",
			Method:      post,
			Path:        "/orders/{id}/notes",
			Roles:       staff,
			City:        CityInOrderID,
			Leader:      true,
			Status:      http.StatusCreated,
			Section:     supportSection,
			Summary:     "Write a note on an order or a child",
			Description: "Only staff see notes. An order can have up to 200.",
		},
		ExampleRequest: NoteBody{Text: "The customer rang to ask for the side gate."},
		ExampleReply:   exampleActed("IN_PROGRESS", "ACCEPTED", 6),
	})

	ClearFlag = declare(Operation[ClearFlagBody, Acted]{
		Route: Route{
			Name:        "clearFlag",
			Method:      post,
			Path:        "/orders/{id}/clear-flag",
			Roles:       staff,
			City:        CityInOrderID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Clear a flag",
			Description: "With an order's id, this clears the flag on every child. A courier's own flags are not affected.",
			Errors:      []refusal.Code{refusal.WrongState},
		},
		ExampleRequest: ClearFlagBody{Flag: "kitchen_late", Reason: "five more minutes, says the kitchen"},
		ExampleReply:   exampleActed("IN_PROGRESS", "COOKING", 8),
	})

	Force = declare(Operation[ForceBody, Acted]{
		Route: Route{
			Name:    "force",
			Method:  post,
			Path:    "/orders/{id}/force",
			Roles:   staff,
			City:    CityInOrderID,
			Leader:  true,
			Section: supportSection,
			Summary: "Put a child in a state",
			Description: "This takes the step that a kitchen or courier should have taken, and any steps before it, with the " +
				"usual effects on the payment. It cannot move a child backwards, or change a child that has ended.",
			Errors: []refusal.Code{refusal.WrongState, refusal.BelowMinimum},
		},
		ExampleRequest: ForceBody{State: "DELIVERED", Reason: "the courier's phone is flat"},
		ExampleReply:   exampleActed("DELIVERED", "DELIVERED", 10),
	})

	Reassign = declare(Operation[ReassignBody, Acted]{
		Route: Route{
			Name:        "reassign",
			Method:      post,
			Path:        "/orders/{id}/reassign",
			Roles:       staff,
			City:        CityInOrderID,
			Leader:      true,
			Section:     supportSection,
			Summary:     "Give a child to another courier",
			Description: "A child can be reassigned from the time it is accepted until it is collected.",
			Errors:      []refusal.Code{refusal.WrongState},
		},
		ExampleRequest: ReassignBody{CourierID: "blr.rider-23", Reason: "flat tyre"},
		ExampleReply:   exampleActed("IN_PROGRESS", "COOKING", 8),
	})
)

// The default and the largest size of a page of orders.
const (
	UsualOrders = 20
	MostOrders  = 100
)

// Found is a page of the orders that a search has found, newest first.
//
// Its cursor is an order's id, and the next page goes down from that id.
type Found[O any] struct {
	Orders     []O     `json:"orders"`
	NextCursor *string `json:"nextCursor"`
	// The cities that did not answer in time. Later pages do not make up for their missing orders.
	UnreachableCities []string `json:"unreachableCities"`
}

// Wait is something that must happen for an order to go on.
type Wait struct {
	For     string `json:"for" enum:"Awaited"`
	ChildID string `json:"childId,omitempty"`
	// When it is expected to happen.
	DueAt logtime.Time `json:"dueAt,omitzero"`
	// When the city stops waiting for it.
	Until logtime.Time `json:"until,omitzero"`
	// True if it is so late that somebody should look into it.
	Stuck bool `json:"stuck"`
}

// NoteBody is a note by a member of staff.
type NoteBody struct {
	Text string `json:"text" jsonschema:"maxLength=500"`
}

// ClearFlagBody is the flag that has been dealt with, and how.
type ClearFlagBody struct {
	// The flag to clear. By default all flags are cleared.
	Flag   string `json:"flag,omitempty" enum:"Flag"`
	Reason string `json:"reason,omitempty" jsonschema:"maxLength=500"`
}

// ForceBody is the state to put a child in, and the reason.
type ForceBody struct {
	State string `json:"state" enum:"ForcedState"`
	// Who is responsible. For CANCELLED it is `platform` (the default), `restaurant` or `customer`. For
	// FAILED_DELIVERY it is `courier` (the default) or `customer`.
	Fault  string `json:"fault,omitempty" enum:"Fault"`
	Reason string `json:"reason" jsonschema:"maxLength=500"`
	// For an order from before a restore, with DELIVERED or FAILED_DELIVERY: the courier who carried it, and is to be paid.
	// Without this, such a child can be DELIVERED with no courier, unless it is paid in cash.
	CourierID string `json:"courierId,omitempty"`
}

// ReassignBody is the courier who is to take over a child, and the reason.
type ReassignBody struct {
	// The new courier. Without this, the child is taken from its courier and dispatch chooses another.
	CourierID string `json:"courierId,omitempty"`
	Reason    string `json:"reason,omitempty" jsonschema:"maxLength=500"`
}

func exampleOrderForStaff() Order {
	shown := exampleAcceptedOrder()
	shown.WaitingFor = []Wait{
		{For: "food", ChildID: exampleChildID, DueAt: minute(16)},
		{For: "pickup", ChildID: exampleChildID, DueAt: minute(16)},
	}
	return shown
}
