package api

import (
	"encoding/base64"
	"net/http"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// The operations on the consumers of a city's events: its own webhooks, restaurants' webhooks, and Kafka.
var (
	ListWebhooks = declare(Operation[None, Webhooks]{
		Route: Route{
			Name:       "listWebhooks",
			Method:     get,
			Path:       "/cities/{id}/webhooks",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    EventsSection,
			Summary:    "List a city's webhooks",
		},
		ExampleReply: Webhooks{Webhooks: []Consumer{exampleCityWebhook}},
	})

	PutWebhook = declare(Operation[WebhookBody, Consumer]{
		Route: Route{
			Name:        "putWebhook",
			Method:      put,
			Path:        "/cities/{id}/webhooks/{name}",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			BodyLimit:   longTextBodyBytes,
			Parameters:  []Parameter{cityWebhookName},
			Section:     EventsSection,
			Summary:     "Add or change a city's webhook",
			Description: aboutPuttingAWebhook,
		},
		ExampleRequest: exampleWebhookBody(exampleCityWebhook),
		ExampleReply:   exampleCityWebhook,
	})

	GetWebhook = declare(Operation[None, Consumer]{
		Route: Route{
			Name:       "getWebhook",
			Method:     get,
			Path:       "/cities/{id}/webhooks/{name}",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{cityWebhookName, stale},
			Section:    EventsSection,
			Summary:    "Read a city's webhook",
		},
		ExampleReply: exampleCityWebhook,
	})

	RemoveWebhook = declare(Operation[None, None]{
		Route: Route{
			Name:       "removeWebhook",
			Method:     del,
			Path:       "/cities/{id}/webhooks/{name}",
			Roles:      operators,
			City:       CityInID,
			Leader:     true,
			Parameters: []Parameter{cityWebhookName},
			Section:    EventsSection,
			Summary:    "Remove a city's webhook",
		},
	})

	ReplayWebhook = declare(Operation[Replay, Consumer]{
		Route: Route{
			Name:          "replayWebhook",
			Method:        post,
			Path:          "/cities/{id}/webhooks/{name}/replay",
			Roles:         operators,
			City:          CityInID,
			Leader:        true,
			Parameters:    []Parameter{cityWebhookName},
			Section:       EventsSection,
			Summary:       "Send events to a city's webhook again",
			Description:   aboutReplaying,
			RequestSchema: replaySchema,
		},
		ExampleRequest: Replay{Cursor: "1000"},
		ExampleReply:   exampleReplayed(exampleCityWebhook),
	})

	ListWebhookAttempts = declare(Operation[None, Attempts]{
		Route: Route{
			Name:       "listWebhookAttempts",
			Method:     get,
			Path:       "/cities/{id}/webhooks/{name}/attempts",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{cityWebhookName, onlyFailed, limitOfAttempts, stale},
			Section:    EventsSection,
			Summary:    "List the latest attempts to reach a city's webhook",
		},
		ExampleReply: exampleAttempts(http.StatusNoContent),
	})

	ListRestaurantWebhooks = declare(Operation[None, Webhooks]{
		Route: Route{
			Name:       "listRestaurantWebhooks",
			Method:     get,
			Path:       "/restaurants/{id}/webhooks",
			Roles:      restaurants,
			City:       CityInPartyID,
			Parameters: []Parameter{stale},
			Section:    EventsSection,
			Summary:    "List a restaurant's webhooks",
		},
		ExampleReply: Webhooks{Webhooks: []Consumer{exampleRestaurantWebhook}},
	})

	PutRestaurantWebhook = declare(Operation[WebhookBody, Consumer]{
		Route: Route{
			Name:        "putRestaurantWebhook",
			Method:      put,
			Path:        "/restaurants/{id}/webhooks/{name}",
			Roles:       restaurants,
			City:        CityInPartyID,
			Leader:      true,
			BodyLimit:   longTextBodyBytes,
			Parameters:  []Parameter{restaurantWebhookName},
			Section:     EventsSection,
			Summary:     "Add or change a restaurant's webhook",
			Description: aboutPuttingAWebhook,
		},
		ExampleRequest: exampleWebhookBody(exampleRestaurantWebhook),
		ExampleReply:   exampleRestaurantWebhook,
	})

	GetRestaurantWebhook = declare(Operation[None, Consumer]{
		Route: Route{
			Name:       "getRestaurantWebhook",
			Method:     get,
			Path:       "/restaurants/{id}/webhooks/{name}",
			Roles:      restaurants,
			City:       CityInPartyID,
			Parameters: []Parameter{restaurantWebhookName, stale},
			Section:    EventsSection,
			Summary:    "Read a restaurant's webhook",
		},
		ExampleReply: exampleRestaurantWebhook,
	})

	RemoveRestaurantWebhook = declare(Operation[None, None]{
		Route: Route{
			Name:       "removeRestaurantWebhook",
			Method:     del,
			Path:       "/restaurants/{id}/webhooks/{name}",
			Roles:      restaurants,
			City:       CityInPartyID,
			Leader:     true,
			Parameters: []Parameter{restaurantWebhookName},
			Section:    EventsSection,
			Summary:    "Remove a restaurant's webhook",
		},
	})

	ReplayRestaurantWebhook = declare(Operation[Replay, Consumer]{
		Route: Route{
			Name:          "replayRestaurantWebhook",
			Method:        post,
			Path:          "/restaurants/{id}/webhooks/{name}/replay",
			Roles:         restaurants,
			City:          CityInPartyID,
			Leader:        true,
			Parameters:    []Parameter{restaurantWebhookName},
			Section:       EventsSection,
			Summary:       "Send events to a restaurant's webhook again",
			Description:   aboutReplaying,
			RequestSchema: replaySchema,
		},
		ExampleRequest: Replay{Cursor: "1000"},
		ExampleReply:   exampleReplayed(exampleRestaurantWebhook),
	})

	ListRestaurantWebhookAttempts = declare(Operation[None, Attempts]{
		Route: Route{
			Name:       "listRestaurantWebhookAttempts",
			Method:     get,
			Path:       "/restaurants/{id}/webhooks/{name}/attempts",
			Roles:      restaurants,
			City:       CityInPartyID,
			Parameters: []Parameter{restaurantWebhookName, onlyFailed, limitOfAttempts, stale},
			Section:    EventsSection,
			Summary:    "List the latest attempts to reach a restaurant's webhook",
		},
		ExampleReply: exampleAttempts(http.StatusNoContent),
	})

	GetKafka = declare(Operation[None, Consumer]{
		Route: Route{
			Name:       "getKafka",
			Method:     get,
			Path:       "/cities/{id}/kafka",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    EventsSection,
			Summary:    "Read Kafka's cursor",
		},
		ExampleReply: exampleKafka,
	})

	RemoveKafka = declare(Operation[None, None]{
		Route: Route{
			Name:        "removeKafka",
			Method:      del,
			Path:        "/cities/{id}/kafka",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			Section:     EventsSection,
			Summary:     "Forget Kafka's cursor",
			Description: "First remove `[kafka]` from every node's configuration file.",
			Errors:      []refusal.Code{refusal.WrongState},
		},
	})

	ReplayKafka = declare(Operation[Replay, Consumer]{
		Route: Route{
			Name:          "replayKafka",
			Method:        post,
			Path:          "/cities/{id}/kafka/replay",
			Roles:         operators,
			City:          CityInID,
			Leader:        true,
			Section:       EventsSection,
			Summary:       "Send events to Kafka again",
			Description:   aboutReplaying,
			RequestSchema: replaySchema,
		},
		ExampleRequest: Replay{Cursor: "1000"},
		ExampleReply:   exampleReplayed(exampleKafka),
	})

	ListKafkaAttempts = declare(Operation[None, Attempts]{
		Route: Route{
			Name:       "listKafkaAttempts",
			Method:     get,
			Path:       "/cities/{id}/kafka/attempts",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{onlyFailed, limitOfAttempts, stale},
			Section:    EventsSection,
			Summary:    "List the latest attempts to reach Kafka",
		},
		ExampleReply: exampleAttempts(0),
	})
)

// WebhookBody is where a webhook's messages are sent, and which messages it gets.
type WebhookBody struct {
	// Where to send messages. Private and loopback addresses are refused, unless the nodes are configured to allow
	// them.
	URL string `json:"url" jsonschema:"maxLength=2000"`
	// The signing secret: `whsec_` followed by 24 to 64 bytes in base64. It is never shown again.
	Secret string `json:"secret"`
	// The events to send, each as an `EventName` or a `MessageType`. By default every message whose type starts with
	// `order.` is sent.
	Events []string `json:"events,omitempty"`
	// How long a replaced secret goes on signing beside the new one. The default is a day.
	OverlapSeconds *int64 `json:"overlapSeconds,omitempty"`
}

// Consumer is a webhook or Kafka, and how far through the feed it is. A secret is never shown.
type Consumer struct {
	Name         string   `json:"name"`
	RestaurantID string   `json:"restaurantId,omitempty"`
	URL          string   `json:"url,omitempty"`
	Events       []string `json:"events,omitempty" enum:"EventName"`
	// True if the webhook has answered 410, which disables it.
	Disabled       bool         `json:"disabled"`
	OldSecretUntil logtime.Time `json:"oldSecretUntil,omitzero"`
	// The position in the feed up to which everything has been delivered.
	Cursor     string  `json:"cursor"`
	LagEvents  uint64  `json:"lagEvents"`
	LagSeconds float64 `json:"lagSeconds"`
}

// Webhooks is a list of webhooks.
type Webhooks struct {
	Webhooks []Consumer `json:"webhooks"`
}

// Replay is the point in the feed after which everything is sent again. It has exactly one of its fields.
type Replay struct {
	// A message's `id`, a `nextCursor`, or `0` for the start of the feed.
	Cursor string       `json:"cursor,omitempty"`
	Since  logtime.Time `json:"since,omitzero"`
}

// Attempts is a list of delivery attempts, newest first.
type Attempts struct {
	Attempts []Attempt `json:"attempts"`
}

// Attempt is one attempt to send a message to a webhook, or to send Kafka a batch that starts with that message.
type Attempt struct {
	ID           string       `json:"id"`
	OrderID      string       `json:"orderId"`
	Event        string       `json:"event" enum:"EventName"`
	At           logtime.Time `json:"at"`
	Attempt      int          `json:"attempt"`
	Milliseconds int64        `json:"milliseconds"`
	// The HTTP status of the answer, if there was an answer.
	Status  int    `json:"status,omitzero"`
	Failure string `json:"failure,omitempty"`
}

const aboutPuttingAWebhook = "A new webhook starts with the next event, and a changed one goes on from its " +
	"cursor. Send every field each time."

const aboutReplaying = "The events are sent under their original ids, so a consumer that drops repeats must forget those ids first. A " +
	"point that is ahead of the cursor skips the events in between."

var replaySchema = &RequestSchema{
	OneOf: []RequestSchema{
		{
			Name:        "ReplayFromCursor",
			Description: "Replays from a position in the feed.",
			Required:    []string{"cursor"},
			Without:     "since",
		},
		{Name: "ReplayFromTime", Description: "Replays from a time.", Required: []string{"since"}, Without: "cursor"},
	},
}

var (
	cityWebhookName       = inPath("name", Text, "The webhook's name.", exampleCityWebhook.Name)
	restaurantWebhookName = inPath("name", Text, "The webhook's name.", exampleRestaurantWebhook.Name)
	onlyFailed            = query("failed", Boolean, "Lists only the attempts that failed.")
	limitOfAttempts       = limit(state.AttemptsKept, state.AttemptsKept)
)

var exampleCityWebhook = Consumer{
	Name:   "analytics",
	URL:    "https://analytics.example.com/tiffin",
	Events: []string{"ACCEPTED", "DELIVERED"},
	Cursor: "1042",
}

var exampleRestaurantWebhook = Consumer{
	Name:         "till",
	RestaurantID: exampleRestaurantID,
	URL:          "https://till.example.com/tiffin",
	Cursor:       "1042",
}

var exampleKafka = Consumer{Name: "kafka", Cursor: "1042", LagEvents: 2, LagSeconds: 0.04}

func exampleWebhookBody(webhook Consumer) WebhookBody {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte("an example: make your own secret"))
	return WebhookBody{URL: webhook.URL, Secret: secret, Events: webhook.Events}
}

func exampleReplayed(consumer Consumer) Consumer {
	consumer.Cursor = "1000"
	consumer.LagEvents = 44
	consumer.LagSeconds = 95
	return consumer
}

func exampleAttempts(status int) Attempts {
	attempt := Attempt{
		ID:           "blr-1042",
		OrderID:      exampleOrderID,
		Event:        "ACCEPTED",
		At:           exampleAcceptance.At,
		Attempt:      1,
		Milliseconds: 38,
		Status:       status,
	}
	return Attempts{Attempts: []Attempt{attempt}}
}
