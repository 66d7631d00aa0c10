package command

import (
	"slices"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	maxCityWebhooks       = 50
	maxRestaurantWebhooks = 5

	// usualOverlapSeconds is how long a secret that has been replaced still signs, unless the caller says otherwise.
	usualOverlapSeconds = 24 * 3600
)

// PutWebhook adds a webhook, which starts at the end of the feed, or changes one, which goes on from where it is.
type PutWebhook struct {
	ID       state.ConsumerID `msg:"1"`
	Endpoint state.Endpoint   `msg:"2"`
	// OverlapSeconds is for how much longer the secret that was last replaced still signs.
	OverlapSeconds *int64 `msg:"3"`
}

var _ = register[PutWebhook](33)

// needsVersion2 tells whether the webhook names an event that the first release does not know.
func (c *PutWebhook) needsVersion2() bool {
	return slices.ContainsFunc(c.Endpoint.Kinds, func(kind uint8) bool { return order.EventKind(kind) > order.EventErased })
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
	for _, number := range c.Endpoint.Kinds {
		if kind := order.EventKind(number); c.ID.RestaurantID != "" && !kind.ConcernsKitchen() {
			checker.Fail("events", "a restaurant is never sent %s", kind)
		}
	}
	return checker.Err()
}

func (c *PutWebhook) apply(t *txn) error {
	if owner := c.ID.RestaurantID; owner != "" && t.Restaurant(owner) == nil {
		return state.NoRestaurant("id", owner)
	}
	var next state.Consumer
	if current := t.Consumer(c.ID); current != nil {
		next = *current
		c.overlapSecrets(&next, t.Now())
	} else {
		if err := t.checkWebhookCount(c.ID.RestaurantID); err != nil {
			return err
		}
		next = state.Consumer{ID: c.ID, Epoch: t.TakeEpoch(), Cursor: state.Cursor{Position: t.LastPosition()}}
	}
	next.Endpoint = c.Endpoint
	next.Gone = false
	next.Version++
	t.PutConsumer(&next)
	return nil
}

// overlapSecrets keeps a webhook's present secret for a time, if the command replaces it.
func (c *PutWebhook) overlapSecrets(webhook *state.Consumer, now logtime.Time) {
	if !slices.Equal(c.Endpoint.Key, webhook.Endpoint.Key) {
		webhook.OldKey = webhook.Endpoint.Key
		webhook.OldKeyUntil = now.Plus(usualOverlapSeconds)
	}
	// An overlap that has ended is never opened again.
	if c.OverlapSeconds != nil && webhook.OldKeyUntil > now {
		webhook.OldKeyUntil = now.Plus(*c.OverlapSeconds)
	}
}

// checkWebhookCount refuses one more webhook for a restaurant, or given "" for the city, that has as many as it may.
func (t *txn) checkWebhookCount(restaurantID string) error {
	most := maxCityWebhooks
	if restaurantID != "" {
		most = maxRestaurantWebhooks
	}
	webhooks := t.Webhooks(restaurantID)
	if len(webhooks) < most {
		return nil
	}
	names := make([]string, len(webhooks))
	for i, webhook := range webhooks {
		names[i] = webhook.ID.Name
	}
	return refusal.New(refusal.TooLarge, "name: there are %d webhooks already, which is the limit: %s",
		most, strings.Join(names, ", "))
}

// RemoveConsumer forgets a consumer, with its cursor and its attempts.
type RemoveConsumer struct {
	ID state.ConsumerID `msg:"1"`
}

var _ = register[RemoveConsumer](34)

func (*RemoveConsumer) check() error { return nil }

func (c *RemoveConsumer) apply(t *txn) error {
	consumer := t.Consumer(c.ID)
	if consumer == nil {
		return state.NoConsumer(c.ID)
	}
	t.DeleteConsumer(consumer)
	return nil
}

// Rewind moves a consumer's cursor back or forward, to a position or a time. The events that it held are given up.
type Rewind struct {
	ID       state.ConsumerID `msg:"1"`
	Position uint64           `msg:"2,omitempty"`
	Since    logtime.Time     `msg:"3,omitempty"`
}

var _ = register[Rewind](35)

func (*Rewind) check() error { return nil }

func (c *Rewind) apply(t *txn) error {
	current := t.Consumer(c.ID)
	if current == nil {
		return state.NoConsumer(c.ID)
	}
	if err := t.CheckPosition(c.Position); err != nil {
		return err
	}
	if c.Since > t.Now() {
		return refusal.New(refusal.InvalidRequest, "since: %s is yet to come", c.Since)
	}
	position := c.Position
	if c.Since != 0 {
		position = t.PositionBefore(c.Since)
	}
	next := *current
	next.Epoch = t.TakeEpoch()
	next.Cursor = state.Cursor{Position: position}
	t.PutConsumer(&next)
	return nil
}

// RecordProgress moves cursors on, once the events that they pass have been acknowledged.
type RecordProgress struct {
	Consumers []Progress `msg:"1"`
}

var _ = register[RecordProgress](36)

// Progress is what the relay has done for a consumer since its last report.
type Progress struct {
	ID          state.ConsumerID `msg:"1"`
	Epoch       uint64           `msg:"2,omitempty"`
	Cursor      state.Cursor     `msg:"3"`
	GoneVersion uint64           `msg:"4,omitempty"` // the version of its endpoint that answered 410

	Attempts []state.Attempt `msg:"5"`
	Failures []state.Attempt `msg:"6"`
}

func (*RecordProgress) check() error { return nil }

func (c *RecordProgress) apply(t *txn) error {
	for i := range c.Consumers {
		progress := &c.Consumers[i]
		advance := func() *state.Consumer { return progress.applyTo(t.Consumer(progress.ID)) }
		t.AdvanceConsumer(advance, progress.Attempts, progress.Failures)
	}
	return nil
}

// applyTo returns a consumer's next record, or nil if the progress is out of date.
// current is nil for a webhook that has been removed, and for Kafka until its first progress.
func (p *Progress) applyTo(current *state.Consumer) *state.Consumer {
	var next state.Consumer
	if current != nil {
		next = *current
	} else if p.ID != state.Kafka {
		return nil
	}
	if p.Epoch != next.Epoch || p.Cursor.Position < next.Cursor.Position {
		return nil
	}
	next.Cursor = p.Cursor
	if p.GoneVersion != 0 && p.GoneVersion == next.Version {
		next.Gone = true
	}
	return &next
}
