package api

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
)

// Order is an order as its caller may see it. For a restaurant or courier, the
// children and the sums are their own only.
type Order struct {
	OrderID      string       `json:"orderId"`
	Status       string       `json:"status"`
	Version      int          `json:"version"`
	PlacedAt     logtime.Time `json:"placedAt"`
	CustomerID   string       `json:"customerId,omitempty"`
	QuoteID      string       `json:"quoteId"`
	ExpiresAt    logtime.Time `json:"expiresAt"`
	PlanHash     string       `json:"planHash"`
	Currency     string       `json:"currency"`
	AllOrNothing bool         `json:"allOrNothing"`
	Coupon       string       `json:"coupon,omitempty"`
	Schedule
	money.Sums
	Address    *Address `json:"address,omitempty"`
	Payment    *Payment `json:"payment,omitempty"`
	Children   []Child  `json:"children"`
	WaitingFor []Wait   `json:"waitingFor,omitempty"` // for staff
	Party
}

// Payment is what the provider has confirmed. Of a group order a customer is shown their own, and staff the sum.
type Payment struct {
	Authorised int64 `json:"authorised"`
	Captured   int64 `json:"captured"`
	Refunded   int64 `json:"refunded"`
	Debt       int64 `json:"debt"`

	Action        *PaymentAction `json:"action,omitempty"`
	RefundPending int64          `json:"refundPending,omitzero"` // the part of Refunded that has yet to arrive
	RefundDue     int64          `json:"refundDue,omitzero"`     // what could not go back to the card
	Settled       int64          `json:"settled,omitzero"`
	Repaid        int64          `json:"repaid,omitzero"`
	ChargedBack   int64          `json:"chargedBack,omitzero"`
	Waived        int64          `json:"waived,omitzero"`     // for staff
	WrittenOff    int64          `json:"writtenOff,omitzero"` // for staff
}

// PaymentAction is what the customer has to do before their card is authorised.
type PaymentAction struct {
	Type         string       `json:"type"`                   // authenticate: 3-D Secure
	ClientSecret string       `json:"clientSecret,omitempty"` // for Stripe's SDK; the customer's alone
	ExpiresAt    logtime.Time `json:"expiresAt"`
}

// Child is one restaurant's share of an order, carried by one courier.
type Child struct {
	ChildID          string       `json:"childId"`
	OrderID          string       `json:"orderId"`
	State            string       `json:"state"`
	Reason           *string      `json:"reason"`
	Ending           string       `json:"ending,omitempty"`
	CourierID        *string      `json:"courierId"`
	Version          int          `json:"version"`
	Refunded         int64        `json:"refunded"`
	AcceptBy         logtime.Time `json:"acceptBy,omitzero"`
	ReadyAt          logtime.Time `json:"readyAt,omitzero"`
	Flags            []string     `json:"flags"`
	UnavailableLines []int        `json:"unavailableLines,omitempty"`
	CourierChoice    *Choice      `json:"courierChoice,omitempty"` // for staff
	ETA
	Part
}

// ETA is the minutes until the food is at the door: 0 once it is, null if it never will be.
type ETA struct {
	ETAMinutes      *int    `json:"etaMinutes"`
	ETARangeMinutes *[2]int `json:"etaRangeMinutes"`
}

// Orders is the reply of GET /orders, newest first.
type Orders struct {
	Orders     []Order `json:"orders"`
	NextCursor *string `json:"nextCursor"`
}

// RestaurantOrders is the reply of GET /restaurants/{id}/orders, oldest first.
type RestaurantOrders struct {
	Orders []Child `json:"orders"`
}

// ActionBody is the optional body of POST /orders/{id}/<action>.
type ActionBody struct {
	Reason           string       `json:"reason,omitempty"`           // reject, cancel, release, undeliverable
	ReadyAt          logtime.Time `json:"readyAt,omitzero"`           // accept
	UnavailableLines []int        `json:"unavailableLines,omitempty"` // accept
	MinimumRefund    int64        `json:"minimumRefund,omitzero"`     // cancel: it is refused if less would come back
}

// Cancellation is the reply of GET /orders/{id}/cancellation: what the caller's cancel would do now.
type Cancellation struct {
	Refund   string   `json:"refund"`
	Amount   int64    `json:"amount"` // what would no longer be owed
	Owed     int64    `json:"owed"`   // what still would be, for those children
	ChildIDs []string `json:"childIds"`
}

// Acted is the reply to an action. ChildID and State are absent if it moved several children.
type Acted struct {
	OrderID string `json:"orderId"`
	Status  string `json:"status"`
	Version int    `json:"version"`
	ChildID string `json:"childId,omitempty"`
	State   string `json:"state,omitempty"`
	Refund  string `json:"refund,omitempty"` // cancel: FULL, PARTIAL or NONE
	Amount  *int64 `json:"amount,omitempty"` // cancel: what is no longer owed
}

// Event is the data of an unnamed message on any stream. Seq is also the message's id,
// and counts that stream's events from 1.
type Event struct {
	Seq     uint64       `json:"seq"`
	Event   string       `json:"event"`
	OrderID string       `json:"orderId"`
	ChildID *string      `json:"childId"`
	State   *string      `json:"state"`
	Status  string       `json:"status,omitempty"`
	At      logtime.Time `json:"at"`
	ETA
	CourierID string `json:"courierId,omitempty"`
	Amount    int64  `json:"amount,omitzero"`   // an order's stream: with an event about money
	Member    int    `json:"member,omitzero"`   // whose money it is, in a group
	Flag      string `json:"flag,omitempty"`    // with FLAGGED and FLAG_CLEARED
	OfferID   string `json:"offerId,omitempty"` // a courier's stream
	Offer     *Offer `json:"offer,omitempty"`   // a courier's stream: with OFFERED, while the offer is open
	Child     *Child `json:"child,omitempty"`   // a tablet's stream: with PAID, the child as it is now
}

// History is the reply of GET /orders/{id}/history.
type History struct {
	Events []AuditEvent `json:"events"`
}

// AuditEvent is one entry of an order's history.
type AuditEvent struct {
	Seq     int          `json:"seq,omitzero"`
	Event   string       `json:"event"`
	ChildID *string      `json:"childId"`
	Actor   string       `json:"actor"`
	At      logtime.Time `json:"at"`
	Details Details      `json:"details"`
}

// Details is what an audit event says beyond its kind.
type Details struct {
	State     string       `json:"state,omitempty"`
	Reason    string       `json:"reason,omitempty"`
	Amount    int64        `json:"amount,omitzero"`
	CourierID string       `json:"courierId,omitempty"`
	Member    int          `json:"member,omitzero"`
	Flag      string       `json:"flag,omitempty"`
	ReadyAt   logtime.Time `json:"readyAt,omitzero"`
	To        string       `json:"to,omitempty"`    // with FORCED
	Fault     string       `json:"fault,omitempty"` // with FORCED
	Note      string       `json:"note,omitempty"`  // for staff
}
