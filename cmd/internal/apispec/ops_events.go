package main

import (
	"encoding/base64"
	"net/http"

	"tiffin/httpd/api"
	"tiffin/raftfsm"
)

var (
	cityWebhook    = api.Consumer{Name: "analytics", URL: "https://analytics.example.com/tiffin", Events: []string{"ACCEPTED", "DELIVERED"}, Cursor: "1042"}
	kitchenWebhook = api.Consumer{Name: "till", RestaurantID: restaurantID, URL: "https://till.example.com/tiffin", Cursor: "1042"}
	kafka          = api.Consumer{Name: "kafka", Cursor: "1042", LagEvents: 2, LagSeconds: 0.04}
)

func feedMessage(customerID string) api.Message {
	return api.Message{ID: "blr-1042", Type: "order.accepted", Timestamp: acceptance.At, Data: api.MessageData{
		AuditEvent: acceptance, OrderID: orderID, City: cityID, Currency: currency, Status: "IN_PROGRESS", RestaurantID: restaurantID, CustomerID: customerID,
	}}
}

var eventsOut = section{tag{"Events out", "A city's or a restaurant's events for other systems: at least once, and in sequence for each order."}, map[string]operation{
	"getFeed":             readFeed("a city's", feedMessage(customerID)),
	"listWebhooks":        listWebhooks("a city's", cityWebhook),
	"putWebhook":          putWebhook("a city's", cityWebhook),
	"getWebhook":          readConsumer("a city's webhook", cityWebhook),
	"removeWebhook":       {summary: "Remove a city's webhook"},
	"replayWebhook":       replay("a city's webhook", cityWebhook),
	"listWebhookAttempts": listAttempts("a city's webhook", http.StatusNoContent),

	"getRestaurantFeed":             readFeed("a restaurant's", feedMessage("")),
	"listRestaurantWebhooks":        listWebhooks("a restaurant's", kitchenWebhook),
	"putRestaurantWebhook":          putWebhook("a restaurant's", kitchenWebhook),
	"getRestaurantWebhook":          readConsumer("a restaurant's webhook", kitchenWebhook),
	"removeRestaurantWebhook":       {summary: "Remove a restaurant's webhook"},
	"replayRestaurantWebhook":       replay("a restaurant's webhook", kitchenWebhook),
	"listRestaurantWebhookAttempts": listAttempts("a restaurant's webhook", http.StatusNoContent),

	"getKafka":          readConsumer("the cursor of Kafka", kafka),
	"removeKafka":       {summary: "Forget the cursor of Kafka", about: "First take `[kafka]` out of every node's file.", refusals: ofState},
	"replayKafka":       replay("Kafka", kafka),
	"listKafkaAttempts": listAttempts("Kafka", 0),
}}

func readFeed(whose string, example api.Message) operation {
	return operation{
		summary: "Pull " + whose + " events",
		about:   "Keep the `nextCursor`, which is never null, and ask again. An unknown parameter is an error.",
		parameters: with(
			query("cursor", aString, "A `nextCursor`, or the `id` of the last message that the caller has had."),
			query("since", aTime, "Where to start without a cursor. By default it is the oldest event that has not been archived."),
			limit(100, 1000), stale,
		),
		reply: api.Feed{Events: []api.Message{example}, NextCursor: "1042"},
	}
}

func listWebhooks(whose string, example api.Consumer) operation {
	return operation{summary: "List " + whose + " webhooks", parameters: with(stale), reply: api.Webhooks{Webhooks: []api.Consumer{example}}}
}

func putWebhook(whose string, example api.Consumer) operation {
	return operation{
		summary: "Add or change " + whose + " webhook",
		about:   "A new one starts from now, and a changed one goes on from its cursor. Give every field each time.",
		body:    api.WebhookBody{URL: example.URL, Secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte("an example: make your own secret")), Events: example.Events},
		reply:   example,
	}
}

func readConsumer(what string, example api.Consumer) operation {
	return operation{summary: "Read " + what, parameters: with(stale), reply: example}
}

func replay(to string, example api.Consumer) operation {
	example.Cursor, example.LagEvents, example.LagSeconds = "1000", 44, 95
	return operation{
		summary: "Send events to " + to + " again",
		about:   "They come under the same ids, so a consumer that drops repeats must forget them first. A point ahead of the cursor skips what lies between.",
		body:    api.Replay{Cursor: example.Cursor},
		reply:   example,
	}
}

func listAttempts(to string, status int) operation {
	return operation{
		summary:    "List the latest attempts to reach " + to,
		parameters: with(query("failed", aBoolean, "Gives the latest that failed."), limit(raftfsm.AttemptsKept, raftfsm.AttemptsKept), stale),
		reply:      api.Attempts{Attempts: []api.Attempt{{ID: "blr-1042", OrderID: orderID, Event: "ACCEPTED", At: acceptance.At, Attempt: 1, Milliseconds: 38, Status: status}}},
	}
}

// webhook is the request that a city sends to a webhook's URL.
func (d *describer) webhook() *endpoint {
	example := feedMessage(customerID)
	return &endpoint{
		OperationID: "receiveMessage", Tags: []string{eventsOut.Name}, Summary: "Receive an event",
		Description: "It is signed as Standard Webhooks specifies. Any answer but 2xx or 410 is retried, ever more slowly, for as long as it takes.",
		Parameters: with(
			inHeader("webhook-id", "The message's `id`, by which to drop repeats.").needed(example.ID),
			inHeader("webhook-timestamp", "When this attempt was made, in seconds since 1970.").needed("1894001460"),
			inHeader("webhook-signature", "A signature for each secret in use, with spaces between.").needed("v1,"+base64.StdEncoding.EncodeToString([]byte(digest[:32]))),
		),
		RequestBody: &requestBody{Required: true, Content: d.asJSON(example)},
		Responses: map[int]response{
			http.StatusNoContent: {Description: "The message has been taken. Any 2xx will do."},
			http.StatusGone:      {Description: "The webhook is disabled until it is put again, and loses nothing meanwhile."},
		},
	}
}
