package api

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// The operations with which a kitchen, a courier or a customer moves a child through its lifecycle.
var (
	Accept = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "accept",
			Method:        post,
			Path:          "/orders/{id}/accept",
			Roles:         restaurants,
			City:          CityInOrderID,
			Leader:        true,
			Section:       kitchensSection,
			Summary:       "Accept a child",
			Description:   "The kitchen must accept before the child's `acceptBy`. After that time the child counts as rejected.",
			Errors:        decisionErrors,
			RequestSchema: acceptSchema,
		},
		ExampleRequest: ActionBody{ReadyAt: minute(16)},
		ExampleReply:   exampleActed("IN_PROGRESS", "ACCEPTED", 3),
	})

	Reject = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "reject",
			Method:        post,
			Path:          "/orders/{id}/reject",
			Roles:         restaurants,
			City:          CityInOrderID,
			Leader:        true,
			Section:       kitchensSection,
			Summary:       "Reject a child",
			Description:   "The customer pays nothing for a rejected child. Once a child has been accepted, cancel it instead.",
			Errors:        decisionErrors,
			RequestSchema: reasonSchema,
		},
		ExampleRequest: ActionBody{Reason: "out of batter"},
		ExampleReply:   exampleActed("CANCELLED", "REJECTED", 4),
	})

	Cook = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "cook",
			Method:        post,
			Path:          "/orders/{id}/cook",
			Roles:         restaurants,
			City:          CityInOrderID,
			Leader:        true,
			Section:       kitchensSection,
			Summary:       "Say that cooking has begun",
			Description:   "This step is optional.",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: noFieldsSchema,
		},
		ExampleReply: exampleActed("IN_PROGRESS", "COOKING", 6),
	})

	ReviseReadyTime = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "ready-time",
			Method:        post,
			Path:          "/orders/{id}/ready-time",
			Roles:         restaurants,
			City:          CityInOrderID,
			Leader:        true,
			Section:       kitchensSection,
			Summary:       "Revise when the food will be ready",
			Description:   "The courier is sent to arrive at the new time. The child must be ACCEPTED or COOKING.",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: readyTimeSchema,
		},
		ExampleRequest: ActionBody{ReadyAt: minute(20)},
		ExampleReply:   exampleActed("IN_PROGRESS", "COOKING", 7),
	})

	MarkReady = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "ready",
			Method:        post,
			Path:          "/orders/{id}/ready",
			Roles:         restaurants,
			City:          CityInOrderID,
			Leader:        true,
			Section:       kitchensSection,
			Summary:       "Say that the food is ready",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: noFieldsSchema,
		},
		ExampleReply: exampleActed("IN_PROGRESS", "READY", 7),
	})

	Collect = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "collect",
			Method:        post,
			Path:          "/orders/{id}/collect",
			Roles:         couriers,
			City:          CityInOrderID,
			Leader:        true,
			Section:       couriersSection,
			Summary:       "Collect a child",
			Description:   "This also marks the child as READY, if the kitchen has not done so.",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: noFieldsSchema,
		},
		ExampleReply: exampleActed("IN_PROGRESS", "COLLECTED", 8),
	})

	Deliver = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:    "deliver",
			Method:  post,
			Path:    "/orders/{id}/deliver",
			Roles:   couriers,
			City:    CityInOrderID,
			Leader:  true,
			Section: couriersSection,
			Summary: "Deliver a child",
			Description: "A child with `needsCode` takes the customer's `code`, and the courier has five tries. Any other " +
				"is flagged for support unless the courier's latest position is near the address.",
			Errors:        []refusal.Code{refusal.WrongState, refusal.WrongCode},
			RequestSchema: deliverSchema,
		},
		ExampleRequest: ActionBody{Code: "408152"},
		ExampleReply:   exampleActed("DELIVERED", "DELIVERED", 9),
	})

	Release = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:          "release",
			Method:        post,
			Path:          "/orders/{id}/release",
			Roles:         couriers,
			City:          CityInOrderID,
			Leader:        true,
			Section:       couriersSection,
			Summary:       "Give a job back",
			Description:   "A courier can give a job back until they have collected the child.",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: reasonSchema,
		},
		ExampleRequest: ActionBody{Reason: "flat tyre"},
		ExampleReply:   exampleActed("IN_PROGRESS", "COOKING", 7),
	})

	Undeliverable = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:    "undeliverable",
			Method:  post,
			Path:    "/orders/{id}/undeliverable",
			Roles:   couriers,
			City:    CityInOrderID,
			Leader:  true,
			Section: couriersSection,
			Summary: "Report that a child cannot be delivered",
			Description: "Before collection this means that the restaurant has no food to hand over, and it cancels the child. " +
				"After collection it ends the child as FAILED_DELIVERY. The customer then pays only if the courier is at the " +
				"door, and either has stayed until the child's `doorWaitUntil` or gives the cause `refused`. Otherwise the " +
				"customer pays nothing, the courier earns nothing, and the child is flagged for support.",
			Errors:        []refusal.Code{refusal.WrongState},
			RequestSchema: undeliverableSchema,
		},
		ExampleRequest: ActionBody{Reason: "nobody answers", Cause: "nobody_there"},
		ExampleReply:   exampleActed("FAILED_DELIVERY", "FAILED_DELIVERY", 9),
	})

	Cancel = declare(Operation[ActionBody, Acted]{
		Route: Route{
			Name:    "cancel",
			Method:  post,
			Path:    "/orders/{id}/cancel",
			Roles:   allButCouriers,
			City:    CityInOrderID,
			Leader:  true,
			Section: orderingSection,
			Summary: "Cancel an order or a child",
			Description: "With an order's id, this cancels every live child of the order that belongs to the caller. A " +
				"customer gets a full refund before the kitchen accepts, and after that the share that the rule " +
				"`cancelRefundPercent` gives. In a group order, only the host may cancel.",
			Errors:        cancelErrors,
			RequestSchema: cancelSchema,
		},
		ExampleRequest: ActionBody{Reason: "ordered twice", MinimumRefund: exampleSums.Total},
		ExampleReply: Acted{
			OrderID: exampleOrderID,
			Status:  "CANCELLED",
			Version: 7,
			ChildID: exampleChildID,
			State:   "CANCELLED",
			Refund:  "FULL",
			Amount:  &exampleSums.Total,
		},
	})

	PreviewCancel = declare(Operation[None, Cancellation]{
		Route: Route{
			Name:       "previewCancel",
			Method:     get,
			Path:       "/orders/{id}/cancellation",
			Roles:      allButCouriers,
			City:       CityInOrderID,
			Parameters: []Parameter{stale},
			Section:    orderingSection,
			Summary:    "Ask what cancelling would refund",
			Description: "This changes nothing, and is refused whenever the cancellation would be. Pass its `amount` to " +
				"`cancel` as `minimumRefund`, so that the customer gets at least what they were shown.",
			Errors: cancelErrors,
		},
		ExampleReply: Cancellation{Refund: "FULL", Amount: exampleSums.Total, ChildIDs: []string{exampleChildID}},
	})
)

// ActionBody is the body of every action on an order. Each action's RequestForm says which fields it uses.
type ActionBody struct {
	Reason string `json:"reason,omitempty" jsonschema:"maxLength=500"`
	// When the food will be ready.
	ReadyAt logtime.Time `json:"readyAt,omitzero"`
	// The numbers of the lines that the kitchen does not have. They are refunded.
	UnavailableLines []int `json:"unavailableLines,omitempty" jsonschema:"maxItems=200"`
	// How many the kitchen has of lines that it has only in part. The rest of each is refunded.
	AvailableQuantities []order.Available `json:"availableQuantities,omitempty" jsonschema:"maxItems=100"`
	// The least refund that the caller will accept. If the refund would be less, the request is refused with
	// `wrong_state`.
	MinimumRefund int64 `json:"minimumRefund,omitzero" jsonschema:"minimum=0,maximum=999999999999999"`
	// Why the food could not be handed over. It goes only with a child that has been collected, and is `nobody_there`
	// by default.
	Cause string `json:"cause,omitempty" enum:"Cause"`
	// The six digits that the customer shows.
	Code string `json:"code,omitempty"`
}

// Cancellation is what would happen if the caller cancelled now.
type Cancellation struct {
	Refund string `json:"refund" enum:"RefundExtent"`
	// What the customer would no longer owe.
	Amount int64 `json:"amount"`
	// What the customer would still owe for those children.
	Owed     int64    `json:"owed"`
	ChildIDs []string `json:"childIds"`
}

// Acted is the state of an order after an action. `childId` and `state` are present only if the action concerned one
// child.
type Acted struct {
	OrderID string `json:"orderId"`
	Status  string `json:"status" enum:"OrderStatus"`
	Version int    `json:"version"`
	ChildID string `json:"childId,omitempty"`
	State   string `json:"state,omitempty" enum:"ChildState"`
	// How much is refunded. It is present after a cancellation, or after a forced ending with a fault.
	Refund string `json:"refund,omitempty" enum:"RefundExtent"`
	// What the customer no longer owes. It is present with `refund`.
	Amount *int64 `json:"amount,omitempty"`
}

// These say which fields of ActionBody each action uses.
var (
	noFieldsSchema = &RequestSchema{Hidden: true}
	reasonSchema   = &RequestSchema{Name: "ReasonBody", Description: "The reason, in the caller's own words.", Only: []string{"reason"}}
	acceptSchema   = &RequestSchema{
		Name:        "AcceptBody",
		Description: "What a kitchen may add when it accepts a child.",
		Only:        []string{"readyAt", "unavailableLines", "availableQuantities"},
	}
	readyTimeSchema = &RequestSchema{
		Name:        "ReadyTimeBody",
		Description: "The time at which the food will be ready.",
		Required:    []string{"readyAt"},
		Only:        []string{"readyAt"},
	}
	deliverSchema = &RequestSchema{
		Name:        "DeliverBody",
		Description: "The hand-over code, for a child that needs one.",
		Only:        []string{"code"},
	}
	undeliverableSchema = &RequestSchema{
		Name:        "UndeliverableBody",
		Description: "Why a child cannot be delivered.",
		Only:        []string{"reason", "cause"},
	}
	cancelSchema = &RequestSchema{
		Name:        "CancelBody",
		Description: "The reason for cancelling, and the least refund that the caller will accept.",
		Only:        []string{"reason", "minimumRefund"},
	}
)

var (
	decisionErrors = []refusal.Code{refusal.AlreadyDecided, refusal.WrongState, refusal.WindowClosed}
	cancelErrors   = []refusal.Code{refusal.WrongState, refusal.BelowMinimum}
)
