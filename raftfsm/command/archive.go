package command

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// OrdersPerBatch bounds a command that works through history, so that its apply is short.
const OrdersPerBatch = 100

// Batch is what a command that works through history did.
type Batch struct {
	Done int      `msg:"1,omitempty"`
	Left int      `msg:"2,omitempty"` // the orders that it could not take yet
	Next order.ID `msg:"3,omitempty"` // the id from which to go on, or 0
}

// RemoveArchived removes orders with their events and postings. One that has changed since it was copied stays.
type RemoveArchived struct {
	Orders []ArchivedOrder `msg:"1"`
}

var _ = register[RemoveArchived](39)

// ArchivedOrder names an order, and says how far it had come when it was copied to an archive.
type ArchivedOrder struct {
	ID      order.ID `msg:"1"`
	Version int      `msg:"2"`
	Entries int      `msg:"3"`
}

func (c *RemoveArchived) check() error {
	var checker refusal.Checker
	checker.Each("orders", len(c.Orders), OrdersPerBatch, func(int) {})
	return checker.Err()
}

func (c *RemoveArchived) apply(t *txn) error {
	delivered := t.surveyedFeedAcknowledged()
	batch := &Batch{}
	count := func(removed bool) {
		if removed {
			batch.Done++
		} else {
			batch.Left++
		}
	}
	for _, copied := range c.Orders {
		mayRemove := func(o *order.Order) bool {
			isUnchanged := o.Version == copied.Version && len(o.Entries) == copied.Entries
			return isUnchanged && t.WhyKeep(o, delivered) == ""
		}
		completed := t.applyPart(func(t *txn) { t.RemoveOrderIf(copied.ID, mayRemove, count) })
		if !completed {
			batch.Left++
		}
	}
	t.outcome.Batch = batch
	return nil
}

// FeedSurvey is how far every consumer had been sent the feed, as the leader found it.
// Each restaurant may have webhooks, so an apply has no time to work that out.
type FeedSurvey struct {
	Delivered uint64 `msg:"1"`
	Epoch     uint64 `msg:"2"` // the last when the survey began. It moves on whenever a cursor is set by hand
}

// SurveyFeed calls withView once for every few consumers. Unless the epoch changes, cursors only move forwards meanwhile.
func SurveyFeed(withView func(func(*state.View))) *FeedSurvey {
	const consumersPerView = 16
	var survey FeedSurvey
	var consumers []*state.Consumer
	withView(func(v *state.View) {
		survey = FeedSurvey{Delivered: v.LastPosition(), Epoch: v.LastEpoch()}
		consumers = v.Consumers()
	})
	for some := range slices.Chunk(consumers, consumersPerView) {
		withView(func(v *state.View) { survey.Delivered = min(survey.Delivered, v.FeedAcknowledgedBy(some...)) })
	}
	return &survey
}

// surveyedFeedAcknowledged returns the position up to which no consumer needs the feed.
// If the survey is out of date it returns 0, which keeps every order.
func (t *txn) surveyedFeedAcknowledged() uint64 {
	if t.Version() == state.Version1 {
		return t.FeedAcknowledged()
	}
	survey := t.Survey.Feed
	if survey == nil || survey.Epoch != t.LastEpoch() {
		return 0
	}
	// Kafka enters the state with its first progress, and so without a new epoch.
	if kafka := t.Consumer(state.Kafka); kafka != nil {
		return min(survey.Delivered, t.FeedAcknowledgedBy(kafka))
	}
	return survey.Delivered
}
