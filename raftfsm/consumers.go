package raftfsm

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

//msgp:ignore Lag

// The most webhooks that the city, and each restaurant, may have.
const maxCityWebhooks, maxRestaurantWebhooks = 50, 5

const usualOverlapSeconds = 24 * 3600

// ConsumerID names a webhook, which is the city's if it has no restaurant. The zero ID is Kafka.
type ConsumerID struct {
	RestaurantID string `msg:"1,omitempty"`
	Name         string `msg:"2,omitempty"`
}

// Kafka is the consumer that the nodes' own files set up. It is in the state once it has been sent anything.
var Kafka ConsumerID

func (id ConsumerID) String() string {
	if id == Kafka {
		return "kafka"
	}
	return cmp.Or(id.RestaurantID, "webhooks") + "/" + id.Name
}

func (id ConsumerID) key() string { return id.RestaurantID + "\x00" + id.Name }

// NoConsumer is the answer for one that does not exist.
func NoConsumer(id ConsumerID) error {
	if id == Kafka {
		return refusal.New(refusal.NotFound, "path: no leader of this city has been set up for Kafka")
	}
	return refusal.New(refusal.NotFound, "name: there is no webhook %.100q", id.Name)
}

// Consumer is a system that is sent the feed, or a restaurant's part of it.
type Consumer struct {
	ID       ConsumerID `msg:"1"`
	Endpoint Endpoint   `msg:"2"`
	// Messages are signed with the secret that was last replaced too, for a time.
	OldKey      []byte       `msg:"3"`
	OldKeyUntil logtime.Time `msg:"4,omitempty"`
	Gone        bool         `msg:"5,omitempty"` // it answered 410, and is sent nothing until it is put again

	// Epoch changes when its cursor is set by hand, so that progress from before then is not recorded.
	Epoch   uint64 `msg:"6,omitempty"`
	Version uint64 `msg:"7,omitempty"` // of its endpoint
	Cursor  Cursor `msg:"8"`

	Attempts uint64 `msg:"9,omitempty"`
	Failures uint64 `msg:"10,omitempty"`
}

// Endpoint is where a webhook's messages go.
type Endpoint struct {
	URL   string  `msg:"1,omitempty"`
	Key   []byte  `msg:"2"`
	Kinds []uint8 `msg:"3"` // of order.EventKind. None: every event of an order's history
}

// Wants tells whether the endpoint has asked for an event.
func (e *Endpoint) Wants(event *order.Event) bool {
	return slices.Contains(e.Kinds, uint8(event.Kind)) || len(e.Kinds) == 0 && event.Seq != 0
}

// Cursor is how far a consumer has come: it has had all up to a position, but for those that are held.
// One order that it keeps refusing therefore holds up no other, and makes no failover repeat the rest.
type Cursor struct {
	Position uint64   `msg:"1,omitempty"`
	Held     []uint64 `msg:"2"` // rising
}

// Consumer returns one, or nil.
func (s *State) Consumer(id ConsumerID) *Consumer {
	consumer, _ := s.consumers.Get(id.key())
	return consumer
}

// Consumers returns all: Kafka, the city's webhooks, and then the restaurants'.
func (s *State) Consumers() []*Consumer { return s.consumers.Values() }

// Webhooks returns a restaurant's or, with "", the city's.
func (s *State) Webhooks(restaurantID string) (webhooks []*Consumer) {
	s.consumers.Ascend(ConsumerID{restaurantID, "\x00"}.key(), func(_ string, consumer *Consumer) bool {
		if consumer.ID.RestaurantID == restaurantID {
			webhooks = append(webhooks, consumer)
		}
		return consumer.ID.RestaurantID == restaurantID
	})
	return webhooks
}

func (s *State) putConsumer(consumer *Consumer) {
	s.consumers.Set(consumer.ID.key(), consumer)
	s.store.Put(store.Consumers, consumer.ID.key(), consumer)
}

// redirect stages a change that the relay must hear of.
func (t *txn) redirect(consumer *Consumer) {
	t.later(func() {
		t.putConsumer(consumer)
		t.changes.Consumers = append(t.changes.Consumers, consumer.ID)
	})
}

func (t *txn) nextEpoch() uint64 {
	t.later(func() { t.meta.LastEpoch++ })
	return t.meta.LastEpoch + 1
}

// Lag is what a consumer has yet to be sent or to pass over.
type Lag struct {
	Events uint64
	Since  logtime.Time // when the oldest of them happened, or 0
}

// Lag needs no leader.
func (s *State) Lag(consumer *Consumer) Lag {
	cursor := consumer.Cursor
	lag := Lag{Events: uint64(len(cursor.Held))}
	if next := s.Feed(consumer.ID.RestaurantID, cursor.Position, 1); len(next) > 0 {
		lag.Since = next[0].At
		lag.Events += s.eventsFrom(consumer.ID.RestaurantID, next[0])
	}
	if len(cursor.Held) > 0 {
		lag.Since = s.Event(cursor.Held[0]).At
	}
	return lag
}

// eventsFrom counts a restaurant's feed or, with "", all of it, from one of its events on.
func (s *State) eventsFrom(restaurantID string, first FeedEntry) uint64 {
	events := s.meta.LastEvent - first.Position + 1
	if restaurantID != "" {
		events = s.LastSeq(kitchenOf(restaurantID)) - first.Kitchen.Seq + 1
	}
	for _, gap := range s.meta.Leaps {
		switch {
		case gap.Before < first.Position:
		case restaurantID != "":
			events -= countLeap
		default:
			events -= gap.After - gap.Before
		}
	}
	return events
}

// PutWebhook adds a webhook, which starts from now, or changes one, which goes on from where it is.
type PutWebhook struct {
	ID             ConsumerID `msg:"1"`
	Endpoint       Endpoint   `msg:"2"`
	OverlapSeconds *int64     `msg:"3"` // from now, for which the secret that was last replaced still signs
}

func (c *PutWebhook) check() error {
	var checker refusal.Checker
	checker.Slug("name", c.ID.Name)
	checker.Name("url", c.Endpoint.URL, 2000)
	if size := len(c.Endpoint.Key); size == 0 {
		checker.Fail("secret", "is required, even if it stays the same")
	} else if size < 24 || size > 64 {
		checker.Fail("secret", "must hold 24 to 64 bytes, not %d; make one with: echo whsec_$(openssl rand -base64 32)", size)
	}
	if c.OverlapSeconds != nil {
		checker.Range("overlapSeconds", *c.OverlapSeconds, 0, 30*usualOverlapSeconds)
	}
	for _, kind := range c.Endpoint.Kinds {
		if kind := order.EventKind(kind); c.ID.RestaurantID != "" && !kind.ConcernsKitchen() {
			checker.Fail("events", "a restaurant is never sent %s", kind)
		}
	}
	return checker.Err()
}

func (c *PutWebhook) apply(t *txn) error {
	most, owner := maxCityWebhooks, c.ID.RestaurantID
	if owner != "" {
		if most = maxRestaurantWebhooks; t.Restaurant(owner) == nil {
			return NoRestaurant("id", owner)
		}
	}
	var next Consumer
	switch current := t.Consumer(c.ID); {
	case current != nil:
		if next = *current; !slices.Equal(c.Endpoint.Key, current.Endpoint.Key) {
			next.OldKey, next.OldKeyUntil = current.Endpoint.Key, t.now.Plus(usualOverlapSeconds)
		}
		// An overlap that has ended is never opened again.
		if c.OverlapSeconds != nil && next.OldKeyUntil > t.now {
			next.OldKeyUntil = t.now.Plus(*c.OverlapSeconds)
		}
	case len(t.Webhooks(owner)) >= most:
		return refusal.New(refusal.TooLarge, "name: there are %d webhooks already, which is the limit: %s", most, namesOf(t.Webhooks(owner)))
	default:
		next = Consumer{ID: c.ID, Epoch: t.nextEpoch(), Cursor: Cursor{Position: t.meta.LastEvent}}
	}
	next.Endpoint, next.Gone, next.Version = c.Endpoint, false, next.Version+1
	t.redirect(&next)
	return nil
}

func namesOf(webhooks []*Consumer) string {
	names := make([]string, len(webhooks))
	for i, webhook := range webhooks {
		names[i] = webhook.ID.Name
	}
	return strings.Join(names, ", ")
}

// RemoveConsumer forgets a consumer, with its cursor and its attempts.
type RemoveConsumer struct {
	ID ConsumerID `msg:"1"`
}

func (*RemoveConsumer) check() error { return nil }

func (c *RemoveConsumer) apply(t *txn) error {
	consumer := t.Consumer(c.ID)
	if consumer == nil {
		return NoConsumer(c.ID)
	}
	t.later(func() {
		t.forgetAttempts(consumer)
		t.consumers.Delete(c.ID.key())
		t.store.Delete(store.Consumers, c.ID.key())
		t.changes.Consumers = append(t.changes.Consumers, c.ID)
	})
	return nil
}

// Rewind moves a consumer's cursor to a position or a time, back or forward. What it held is let go.
type Rewind struct {
	ID       ConsumerID   `msg:"1"`
	Position uint64       `msg:"2,omitempty"`
	Since    logtime.Time `msg:"3,omitempty"`
}

func (*Rewind) check() error { return nil }

func (c *Rewind) apply(t *txn) error {
	current := t.Consumer(c.ID)
	if current == nil {
		return NoConsumer(c.ID)
	}
	if err := t.CheckPosition(c.Position); err != nil {
		return err
	}
	if c.Since > t.now {
		return refusal.New(refusal.InvalidRequest, "since: %s is yet to come", c.Since)
	}
	next := *current
	if next.Epoch, next.Cursor = t.nextEpoch(), (Cursor{Position: c.Position}); c.Since != 0 {
		next.Cursor.Position = t.PositionBefore(c.Since)
	}
	t.redirect(&next)
	return nil
}
