package api

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
)

// The operations that read orders.
var (
	ListOrders = declare(Operation[None, Orders]{
		Route: Route{
			Name:       "listOrders",
			Method:     get,
			Path:       "/orders",
			Roles:      customers,
			City:       CityInQuery,
			Parameters: []Parameter{cursor, limit(UsualOrders, MostOrders), stale},
			Section:    orderingSection,
			Summary:    "List the caller's orders in a city",
		},
		ExampleReply: Orders{Orders: []Order{exampleAcceptedOrder()}},
	})

	GetOrder = declare(Operation[None, Order]{
		Route: Route{
			Name:       "getOrder",
			Method:     get,
			Path:       "/orders/{id}",
			Roles:      everyRole,
			City:       CityInOrderID,
			Batch:      BatchOfOrders,
			Parameters: []Parameter{stale},
			Section:    orderingSection,
			Summary:    "Read an order",
			Description: "A restaurant sees only its own children, once they have been paid for, and sees neither the address " +
				"nor the payment. A courier sees only their own children, and sees the address only while the job is " +
				"theirs.",
		},
		ExampleReply: exampleAcceptedOrder(),
	})

	GetHistory = declare(Operation[None, History]{
		Route: Route{
			Name:        "getHistory",
			Method:      get,
			Path:        "/orders/{id}/history",
			Roles:       customersAndStaff,
			City:        CityInOrderID,
			Parameters:  []Parameter{stale},
			Section:     orderingSection,
			Summary:     "Read an order's audit trail",
			Description: "A customer does not see which member of staff acted, what staff wrote, or the offers to couriers.",
		},
		ExampleReply: History{Events: exampleHistory},
	})

	ListRestaurantOrders = declare(Operation[None, RestaurantOrders]{
		Route: Route{
			Name:        "listRestaurantOrders",
			Method:      get,
			Path:        "/restaurants/{id}/orders",
			Roles:       restaurantsAndStaff,
			City:        CityInPartyID,
			Parameters:  []Parameter{stale},
			Section:     kitchensSection,
			Summary:     "List a restaurant's live children",
			Description: "A child appears in the list once it has been paid for.",
		},
		ExampleReply: RestaurantOrders{Orders: []Child{exampleWaitingChild()}},
	})
)

// Order is an order as the caller may see it. A restaurant or courier sees only their own children, and the sums of
// those children.
type Order struct {
	OrderID string `json:"orderId"`
	Status  string `json:"status" enum:"OrderStatus"`
	// The `seq` of the order's latest event.
	Version    int          `json:"version"`
	PlacedAt   logtime.Time `json:"placedAt"`
	CustomerID string       `json:"customerId,omitempty"`
	QuoteID    string       `json:"quoteId"`
	// The expiry time of the quote from which the order was placed.
	ExpiresAt    logtime.Time `json:"expiresAt"`
	PlanHash     string       `json:"planHash"`
	Currency     string       `json:"currency"`
	AllOrNothing bool         `json:"allOrNothing"`
	Coupon       string       `json:"coupon,omitempty"`
	Schedule
	money.Sums
	Address  *Address `json:"address,omitempty"`
	Payment  *Payment `json:"payment,omitempty"`
	Children []Child  `json:"children"`
	// What must happen for the order to go on. Only staff see it.
	WaitingFor []Wait `json:"waitingFor,omitempty"`
	Party
}

// Payment is what the payment provider has confirmed. In a group order a customer sees their own payment, and staff
// see the sum of all.
type Payment struct {
	Authorised int64 `json:"authorised"`
	Captured   int64 `json:"captured"`
	Refunded   int64 `json:"refunded"`
	// What the customer owes that could not be charged to a card, or taken at the door.
	Debt int64 `json:"debt"`

	// True if the order is paid at the door.
	InCash bool `json:"inCash,omitzero"`
	// What its couriers have taken at the door.
	CashTaken int64 `json:"cashTaken,omitzero"`

	Action *PaymentAction `json:"action,omitempty"`
	// How the latest try at paying the debt by card stands, if there has been one.
	DebtPayment string `json:"debtPayment,omitempty" enum:"DebtPaymentStatus"`
	// The part of `refunded` that has not reached the card yet.
	RefundPending int64 `json:"refundPending,omitzero"`
	// Money owed to the customer that could not be refunded to the card.
	RefundDue   int64 `json:"refundDue,omitzero"`
	Settled     int64 `json:"settled,omitzero"`
	Repaid      int64 `json:"repaid,omitzero"`
	ChargedBack int64 `json:"chargedBack,omitzero"`
	// The customer's bank has yet to decide a dispute, and refunds to the card wait until it has.
	DisputeOpen bool `json:"disputeOpen,omitzero"`
	// What the provider could not charge because of rounding, or refunded beyond what was due. Only staff see it.
	Waived int64 `json:"waived,omitzero"`
	// The debt that has been written off. Only staff see it.
	WrittenOff int64 `json:"writtenOff,omitzero"`
}

// PaymentAction is what the customer must do before their card is authorised. Complete it with Stripe's client
// library, and then call `checkPayment`.
type PaymentAction struct {
	Type string `json:"type" enum:"PaymentActionType"`
	// The secret for Stripe's client library. Only the customer sees it.
	ClientSecret string       `json:"clientSecret,omitempty"`
	ExpiresAt    logtime.Time `json:"expiresAt"`
}

// Child is the part of an order that one courier carries from one restaurant.
type Child struct {
	ChildID string `json:"childId"`
	OrderID string `json:"orderId"`
	// The number by which people name the child. No other live child of its restaurant has the same.
	Ticket string `json:"ticket"`
	State  string `json:"state" enum:"ChildState"`
	// Why the child ended without being delivered: somebody's own words, or a code such as `payment_declined`.
	Reason    *string `json:"reason"`
	Ending    string  `json:"ending,omitempty" enum:"Ending"`
	CourierID *string `json:"courierId"`
	Version   int     `json:"version"`
	// The part of the child's total that the customer no longer owes, whether it was given back or never charged.
	Refunded int64 `json:"refunded"`
	// Present if the order is paid in cash: what the courier is to take at the door, or has taken. It is fixed at
	// collection, and is 0 if the child has ended undelivered.
	Cash *int64 `json:"cash,omitzero"`
	// The kitchen's deadline to accept or reject, while the child is PENDING_ACCEPT.
	AcceptBy logtime.Time `json:"acceptBy,omitzero"`
	// When the food is expected to be ready or, from READY on, when it was ready.
	ReadyAt logtime.Time `json:"readyAt,omitzero"`
	Flags   []string     `json:"flags" enum:"Flag"`
	// The numbers of the lines that the kitchen did not have.
	UnavailableLines []int `json:"unavailableLines,omitempty"`
	// How many the kitchen had of the lines that it had only in part.
	AvailableQuantities []ReducedLine `json:"availableQuantities,omitempty"`
	// Why the courier was chosen. Only staff see it.
	CourierChoice *CourierChoice `json:"courierChoice,omitempty"`
	Handover
	ETA
	Part
}

// ReducedLine is the part of a line that a kitchen had, with the discount and the tax of that part.
type ReducedLine struct {
	Line     int   `json:"line"`
	Quantity int64 `json:"quantity"`
	Discount int64 `json:"discount"`
	Tax      int64 `json:"tax"`
}

// Handover is how a child stands at the customer's door. A restaurant sees none of it.
type Handover struct {
	// When the courier will have waited long enough. It is present only while they are at the door.
	DoorWaitUntil logtime.Time `json:"doorWaitUntil,omitzero"`
	// True while the child is on its way, if the courier needs the customer's code to deliver it.
	NeedsCode bool `json:"needsCode,omitzero"`
	// The code to show to the courier. Only customers and staff see it.
	HandoverCode string `json:"handoverCode,omitempty"`
	// Why the courier says that the child could not be handed over.
	Cause string `json:"cause,omitempty" enum:"Cause"`
}

// ETA is an estimate of when the food will arrive.
type ETA struct {
	// The minutes until the food is at the door. It is 0 once the food is there, and null if it never will be.
	ETAMinutes *int `json:"etaMinutes"`
	// The earliest and the latest likely arrival, in minutes.
	ETARangeMinutes *[2]int `json:"etaRangeMinutes"`
}

// Orders is a page of orders, newest first.
type Orders struct {
	Orders     []Order `json:"orders"`
	NextCursor *string `json:"nextCursor"`
}

// RestaurantOrders is a restaurant's live children, oldest first.
type RestaurantOrders struct {
	Orders []Child `json:"orders"`
}

// History is an order's events, oldest first.
type History struct {
	Events []AuditEvent `json:"events"`
	// The offers of its children to couriers, oldest first. Only staff see them.
	Offers []PastOffer `json:"offers,omitempty"`
}

// What can become of an offer.
const (
	OfferOpen      = "open"
	OfferAccepted  = "accepted"
	OfferDeclined  = "declined"
	OfferLapsed    = "lapsed"
	OfferWithdrawn = "withdrawn"
)

// PastOffer is one offer of a child to a courier, and what became of it.
type PastOffer struct {
	ChildID    string       `json:"childId"`
	CourierID  string       `json:"courierId"`
	OfferedAt  logtime.Time `json:"offeredAt"`
	Answer     string       `json:"answer" enum:"OfferAnswer"`
	AnsweredAt logtime.Time `json:"answeredAt,omitzero"`
}

// AuditEvent is one entry of an order's history.
type AuditEvent struct {
	// The event's number in its order, counted from 1. Offers and notifications have no number.
	Seq     int     `json:"seq,omitzero"`
	Event   string  `json:"event" enum:"EventName"`
	ChildID *string `json:"childId"`
	// Who caused the event: `system`, or a role followed by `:` and an id. The id is left out if the caller may not
	// know it.
	Actor   string       `json:"actor"`
	At      logtime.Time `json:"at"`
	Details Details      `json:"details"`
}

// Details is whatever an event says beyond its name.
type Details struct {
	State     string       `json:"state,omitempty" enum:"ChildState"`
	Reason    string       `json:"reason,omitempty"`
	Amount    int64        `json:"amount,omitzero"`
	CourierID string       `json:"courierId,omitempty"`
	Member    int          `json:"member,omitzero"`
	Flag      string       `json:"flag,omitempty" enum:"Flag"`
	ReadyAt   logtime.Time `json:"readyAt,omitzero"`
	// When the courier will have waited long enough, with COURIER_AT_DOOR.
	WaitUntil logtime.Time `json:"waitUntil,omitzero"`
	// The state into which the child was forced, with FORCED.
	To string `json:"to,omitempty" enum:"ForcedState"`
	// Who was held responsible, with FORCED.
	Fault string `json:"fault,omitempty" enum:"Fault"`
	// What a member of staff wrote. Only staff see it.
	Note string `json:"note,omitempty"`
}
