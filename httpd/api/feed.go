package api

import "tiffin/raftfsm/logtime"

// The operations that pull events.
var (
	GetFeed = declare(Operation[None, Feed]{
		Route: Route{
			Name:        "getFeed",
			Method:      get,
			Path:        "/cities/{id}/feed",
			Roles:       operators,
			City:        CityInID,
			Parameters:  feedParameters,
			Section:     EventsSection,
			Summary:     "Pull a city's events",
			Description: aboutFeeds,
		},
		ExampleReply: Feed{Events: []Message{ExampleMessage()}, NextCursor: "1042"},
	})

	GetRestaurantFeed = declare(Operation[None, Feed]{
		Route: Route{
			Name:        "getRestaurantFeed",
			Method:      get,
			Path:        "/restaurants/{id}/feed",
			Roles:       restaurants,
			City:        CityInPartyID,
			Parameters:  feedParameters,
			Section:     EventsSection,
			Summary:     "Pull a restaurant's events",
			Description: aboutFeeds,
		},
		ExampleReply: Feed{Events: []Message{exampleRestaurantMessage()}, NextCursor: "1042"},
	})
)

// Message is an event as webhooks, Kafka and the feed carry it. Its shape is that of Standard Webhooks.
type Message struct {
	// The city's id, and the message's position in the city's feed.
	ID        string       `json:"id"`
	Type      string       `json:"type" enum:"MessageType"`
	Timestamp logtime.Time `json:"timestamp"`
	Data      MessageData  `json:"data"`
}

// MessageData is an event of an order's history, together with the order, city and restaurant that it belongs to.
type MessageData struct {
	AuditEvent
	OrderID      string `json:"orderId"`
	City         string `json:"city"`
	Currency     string `json:"currency"`
	Status       string `json:"status,omitempty" enum:"OrderStatus"`
	RestaurantID string `json:"restaurantId,omitempty"`
	// The ticket of the child that the event is about.
	Ticket string `json:"ticket,omitempty"`
	// The order's customer. A restaurant's messages leave it out.
	CustomerID string `json:"customerId,omitempty"`

	OfferID string `json:"offerId,omitempty"`
	// The child in its current state. Only a restaurant's PAID message has it.
	Child        *Child        `json:"child,omitempty"`
	Notification *Notification `json:"notification,omitempty"`
	// The customers whom the notification is for.
	CustomerIDs []string `json:"customerIds,omitempty"`
}

// Feed is a page of messages, oldest first.
type Feed struct {
	Events []Message `json:"events"`
	// The cursor for the next request. It is present even at the end of the feed.
	NextCursor string `json:"nextCursor"`
	// True if further messages can be fetched straight away.
	More bool `json:"more"`
}

// Notification is one message to a customer. It has the most important news first, and any other news of the same few
// seconds in `also`.
type Notification struct {
	ID      string       `json:"id"`
	OrderID string       `json:"orderId"`
	At      logtime.Time `json:"at"`
	News
	Also []News `json:"also,omitempty"`
	// The whole notification, in English.
	Text string `json:"text"`
}

// News is one kind of change to an order, with the values that a translated text needs.
type News struct {
	Kind   string     `json:"kind" enum:"NewsKind"`
	Params NewsParams `json:"params"`
}

// NewsParams is the values that fill in a notification's text.
type NewsParams struct {
	ChildIDs []string `json:"childIds,omitempty"`
	// The names of the restaurants.
	Restaurants []string `json:"restaurants,omitempty"`
	// True if one of those restaurants has other children in the order as well.
	Partial    bool `json:"partial,omitzero"`
	ETAMinutes int  `json:"etaMinutes,omitzero"`
	// An amount of money. With `childIds`, it is what the change took off the order's price.
	Amount   int64  `json:"amount,omitzero"`
	Currency string `json:"currency,omitempty"`
	// What to pay the courier for those children of a cash order, with `on_the_way`, `nearby` and `at_door`.
	Cash int64 `json:"cash,omitzero"`
	// Until when the courier waits, with `at_door`.
	WaitUntil logtime.Time `json:"waitUntil,omitzero"`
}

const aboutFeeds = "Keep the `nextCursor`, which is never null, and send it with the next request. An unknown parameter is an error."

var feedParameters = []Parameter{
	query("cursor", Text, "A `nextCursor`, or the `id` of the last message that the caller has received."),
	query(
		"since",
		DateTime,
		"Where to start if there is no cursor. The default is the oldest event that has not been archived.",
	),
	limit(100, 1000),
	stale,
}

func exampleRestaurantMessage() Message {
	message := ExampleMessage()
	message.Data.CustomerID = ""
	return message
}
