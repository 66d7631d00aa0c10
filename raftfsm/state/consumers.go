package state

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// Kafka is the consumer that the nodes' own configuration sets up. It enters the state once it has been sent anything.
var Kafka ConsumerID

func (id ConsumerID) String() string {
	if id == Kafka {
		return "kafka"
	}
	return cmp.Or(id.RestaurantID, "webhooks") + "/" + id.Name
}

func (id ConsumerID) key() string { return id.RestaurantID + "\x00" + id.Name }

// NoConsumer is the refusal for a consumer that does not exist.
func NoConsumer(id ConsumerID) error {
	if id == Kafka {
		return refusal.New(refusal.NotFound, "path: no leader of this city has been set up for Kafka")
	}
	return refusal.New(refusal.NotFound, "name: there is no webhook %.100q", id.Name)
}

// Wants tells whether the endpoint has asked for an event.
func (e *Endpoint) Wants(event *order.Event) bool {
	if len(e.Kinds) == 0 {
		return event.Seq != 0 // only the events of an order's history have a seq
	}
	return slices.Contains(e.Kinds, uint8(event.Kind))
}

// consumers holds the systems that are sent the feed, and their latest attempts.
type consumers struct {
	*shared
	feed  *feed
	byKey btree.Map[string, *Consumer]
}

func (c *consumers) load() {
	for key, value := range c.store.Scan(store.Consumers, "") {
		c.byKey.Set(key, store.Decode[Consumer](value))
	}
}

// Consumer returns a consumer, or nil.
func (c *consumers) Consumer(id ConsumerID) *Consumer {
	consumer, _ := c.byKey.Get(id.key())
	return consumer
}

// Consumers returns them all: Kafka, the city's webhooks, and then the restaurants'.
func (c *consumers) Consumers() []*Consumer { return c.byKey.Values() }

// Webhooks returns a restaurant's webhooks or, given "", the city's.
func (c *consumers) Webhooks(restaurantID string) (webhooks []*Consumer) {
	first := ConsumerID{RestaurantID: restaurantID, Name: "\x00"} // which sorts after Kafka's empty name
	c.byKey.Ascend(first.key(), func(_ string, consumer *Consumer) bool {
		if consumer.ID.RestaurantID != restaurantID {
			return false
		}
		webhooks = append(webhooks, consumer)
		return true
	})
	return webhooks
}

// LastEpoch returns the highest epoch that a consumer has been given.
func (c *consumers) LastEpoch() uint64 { return c.meta.LastEpoch }

// Lag is what a consumer has yet to be sent, or to pass over.
type Lag struct {
	Events uint64
	Since  logtime.Time // when the oldest of them happened, or 0
}

// Lag returns how far a consumer is behind. Any node can tell, and not only the leader.
func (c *consumers) Lag(consumer *Consumer) Lag {
	cursor := consumer.Cursor
	lag := Lag{Events: uint64(len(cursor.Held))}
	if next := c.feed.Feed(consumer.ID.RestaurantID, cursor.Position, 1); len(next) > 0 {
		lag.Since = next[0].At
		lag.Events += c.feed.countFrom(consumer.ID.RestaurantID, next[0])
	}
	if len(cursor.Held) > 0 {
		lag.Since = c.feed.Event(cursor.Held[0]).At
	}
	return lag
}

// FeedAcknowledged returns the position up to which no consumer needs the feed any more. It reads every consumer's feed.
func (c *consumers) FeedAcknowledged() uint64 { return c.FeedAcknowledgedBy(c.Consumers()...) }

// FeedAcknowledgedBy is FeedDelivered for some of the consumers.
func (c *consumers) FeedAcknowledgedBy(some ...*Consumer) uint64 {
	delivered := c.meta.LastEvent
	for _, consumer := range some {
		if held := consumer.Cursor.Held; len(held) > 0 {
			delivered = min(delivered, held[0]-1)
		} else if next := c.feed.Feed(consumer.ID.RestaurantID, consumer.Cursor.Position, 1); len(next) > 0 {
			delivered = min(delivered, next[0].Position-1)
		}
	}
	return delivered
}

func (c *consumers) put(consumer *Consumer) {
	c.byKey.Set(consumer.ID.key(), consumer)
	c.store.Put(store.Consumers, consumer.ID.key(), consumer)
}

func (c *consumers) reload(key string) {
	c.byKey.Delete(key)
	if consumer := store.Get[Consumer](c.store, store.Consumers, key); consumer != nil {
		c.byKey.Set(key, consumer)
	}
}

// TakeEpoch returns a new epoch for a consumer. A transaction may take one at most.
func (t *Txn) TakeEpoch() uint64 {
	t.OnCommit(func() { t.meta.LastEpoch++ })
	return t.meta.LastEpoch + 1
}

// PutConsumer adds or replaces a consumer, and tells the relay.
func (t *Txn) PutConsumer(consumer *Consumer) {
	t.OnCommit(func() {
		t.consumers.put(consumer)
		t.changes.Consumers = append(t.changes.Consumers, consumer.ID)
	})
}

// DeleteConsumer removes a consumer with its attempts, and tells the relay.
func (t *Txn) DeleteConsumer(consumer *Consumer) {
	t.OnCommit(func() {
		t.consumers.deleteAttempts(consumer)
		t.consumers.byKey.Delete(consumer.ID.key())
		t.store.Delete(store.Consumers, consumer.ID.key())
		t.changes.Consumers = append(t.changes.Consumers, consumer.ID)
	})
}

// AdvanceConsumer records what the relay has done for a consumer. At commit, advance returns
// the consumer's next record, or nil to leave the consumer and its attempts as they are.
func (t *Txn) AdvanceConsumer(advance func() *Consumer, attempts, failures []Attempt) {
	t.OnCommit(func() {
		next := advance()
		if next == nil {
			return
		}
		next.Attempts = t.consumers.addAttempts(attemptsPrefix(next.ID, false), next.Attempts, attempts)
		next.Failures = t.consumers.addAttempts(attemptsPrefix(next.ID, true), next.Failures, failures)
		t.consumers.put(next)
	})
}
