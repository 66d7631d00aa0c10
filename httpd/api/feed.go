package api

import (
	"tiffin/raftfsm/logtime"
)

// Message is an event as webhooks, Kafka and the feed carry it. Its shape is that of Standard Webhooks.
type Message struct {
	ID        string       `json:"id"`
	Type      string       `json:"type"`
	Timestamp logtime.Time `json:"timestamp"`
	Data      MessageData  `json:"data"`
}

// MessageData is an audit event with what it belongs to. Offers and notifications have no seq.
type MessageData struct {
	AuditEvent
	OrderID      string `json:"orderId"`
	City         string `json:"city"`
	Currency     string `json:"currency"`
	Status       string `json:"status,omitempty"`
	RestaurantID string `json:"restaurantId,omitempty"`
	CustomerID   string `json:"customerId,omitempty"` // not for a restaurant

	OfferID      string        `json:"offerId,omitempty"`
	Child        *Child        `json:"child,omitempty"` // for a restaurant, with PAID: the child as it is now
	Notification *Notification `json:"notification,omitempty"`
	CustomerIDs  []string      `json:"customerIds,omitempty"` // to whom the notification goes
}

// Feed is a page of messages. NextCursor is given even at the end, to ask again with.
type Feed struct {
	Events     []Message `json:"events"`
	NextCursor string    `json:"nextCursor"`
	More       bool      `json:"more"`
}

// Notification is one message to a customer: its weightiest news, and any other of the same window.
type Notification struct {
	ID      string       `json:"id"`
	OrderID string       `json:"orderId"`
	At      logtime.Time `json:"at"`
	News
	Also []News `json:"also,omitempty"`
	Text string `json:"text"` // all of it, in English
}

// News is a kind of change, and what a translation needs to tell it.
type News struct {
	Kind   string     `json:"kind"`
	Params NewsParams `json:"params"`
}

// NewsParams fills in a text.
type NewsParams struct {
	ChildIDs    []string `json:"childIds,omitempty"`
	Restaurants []string `json:"restaurants,omitempty"` // their names
	Partial     bool     `json:"partial,omitzero"`      // one of those has other children in the order
	ETAMinutes  int      `json:"etaMinutes,omitzero"`
	Amount      int64    `json:"amount,omitzero"`
	Currency    string   `json:"currency,omitempty"`
}

// WebhookBody is the body of PUT …/webhooks/{name}.
type WebhookBody struct {
	URL            string   `json:"url"`
	Secret         string   `json:"secret"`
	Events         []string `json:"events,omitempty"`
	OverlapSeconds *int64   `json:"overlapSeconds,omitempty"`
}

// Consumer is a webhook, or Kafka. No secret is ever shown.
type Consumer struct {
	Name           string       `json:"name"`
	RestaurantID   string       `json:"restaurantId,omitempty"`
	URL            string       `json:"url,omitempty"`
	Events         []string     `json:"events,omitempty"`
	Disabled       bool         `json:"disabled"`
	OldSecretUntil logtime.Time `json:"oldSecretUntil,omitzero"`
	Cursor         string       `json:"cursor"` // it has had everything up to here
	LagEvents      uint64       `json:"lagEvents"`
	LagSeconds     float64      `json:"lagSeconds"`
}

// Webhooks is the reply of GET …/webhooks.
type Webhooks struct {
	Webhooks []Consumer `json:"webhooks"`
}

// Replay is the body of POST …/replay. It has one of its fields.
type Replay struct {
	Cursor string       `json:"cursor,omitempty"`
	Since  logtime.Time `json:"since,omitzero"`
}

// Attempts is the reply of GET …/attempts, newest first.
type Attempts struct {
	Attempts []Attempt `json:"attempts"`
}

// Attempt is one try at sending a message or, to Kafka, a batch that starts with it.
type Attempt struct {
	ID           string       `json:"id"`
	OrderID      string       `json:"orderId"`
	Event        string       `json:"event"`
	At           logtime.Time `json:"at"`
	Attempt      int          `json:"attempt"`
	Milliseconds int64        `json:"milliseconds"`
	Status       int          `json:"status,omitzero"`
	Failure      string       `json:"failure,omitempty"`
}
