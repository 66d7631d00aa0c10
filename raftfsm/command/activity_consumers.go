package command

import (
	"bytes"
	"strconv"
	"strings"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func describeConsumer(verb string, id state.ConsumerID, read func() activity.Values) *description {
	kind := "webhook."
	if id == state.Kafka {
		kind = "kafka."
	}
	return &description{action: kind + verb, subject: id.String(), read: read, restaurantID: id.RestaurantID}
}

func (c *PutWebhook) describe(t *txn) *description {
	described := describeConsumer("put", c.ID, func() activity.Values { return consumerValues(t.Consumer(c.ID)) })
	earlier := t.Consumer(c.ID)
	if earlier == nil {
		return described
	}
	if earlier.Endpoint.URL != c.Endpoint.URL {
		described.details = append(described.details, activity.Bool("urlChanged", true))
	}
	if !bytes.Equal(earlier.Endpoint.Key, c.Endpoint.Key) {
		described.details = append(described.details, activity.Bool("secretChanged", true))
	}
	return described
}

func (c *RemoveConsumer) describe(t *txn) *description {
	return describeConsumer("remove", c.ID, func() activity.Values { return consumerValues(t.Consumer(c.ID)) })
}

func (c *Rewind) describe(t *txn) *description {
	return describeConsumer("replay", c.ID, func() activity.Values {
		return activity.Of(activity.Text("cursor", strconv.FormatUint(t.Consumer(c.ID).Cursor.Position, 10)))
	})
}

func consumerValues(consumer *state.Consumer) activity.Values {
	if consumer == nil {
		return activity.Values{}
	}
	var events []string
	for _, kind := range consumer.Endpoint.Kinds {
		events = append(events, order.EventKind(kind).String())
	}
	return activity.Of(
		activity.Text("host", hostOf(consumer.Endpoint.URL)),
		activity.List("events", events),
		activity.Bool("disabled", consumer.Gone),
		activity.Time("oldSecretUntil", consumer.OldKeyUntil),
	)
}

// hostOf returns a URL's host and port. Any other part of it may hold a secret.
// It does without net/url, whose parsing changes between releases of Go.
func hostOf(url string) string {
	_, authority, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	return authority[strings.LastIndex(authority, "@")+1:]
}
