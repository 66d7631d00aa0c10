package relay

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

const (
	// window is how many undelivered events a webhook has in hand. The rest of its backlog stays on disk.
	window = 1024
	// A restaurant has few orders at a time, and may have a small server.
	restaurantConcurrency = 4
)

func newPauses(longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 1.5, MaxInterval: longest}
}

// webhook sends one endpoint its events, each order's in a lane of its own. It never gives up on one.
type webhook struct {
	*worker
	report *report

	consumer *raftfsm.Consumer // as it was last read
	atURL    context.Context   // ends when the URL changes, and with it the attempts under way
	leaveURL context.CancelFunc
	lanes    map[order.ID]*lane
	ready    []*lane
	sending  int

	quiet      <-chan time.Time // while the endpoint has asked for a rest
	quietUntil time.Time

	results chan result
	rested  chan *lane
}

// lane is one order's undelivered events. It is ready, being sent or resting.
type lane struct {
	order     order.ID
	positions []uint64
	failures  int
	pauses    *backoff.ExponentialBackOff
	resting   *time.Timer
}

type result struct {
	lane    *lane
	version uint64 // of the endpoint
	attempt raftfsm.Attempt
	rest    time.Duration
}

func newWebhook(w *worker, report *report) *webhook {
	return &webhook{worker: w, report: report, consumer: &raftfsm.Consumer{}, leaveURL: func() {},
		lanes: map[order.ID]*lane{}, results: make(chan result), rested: make(chan *lane)}
}

func (w *webhook) run(ctx context.Context) {
	var sends sync.WaitGroup
	defer sends.Wait()
	defer w.stop()
	w.cell.View(func(s *raftfsm.State) {
		for _, position := range w.report.Cursor.Held {
			w.enqueue(raftfsm.FeedEntry{Position: position, Event: s.Event(position)})
		}
	})
	for w.read(ctx) {
		for w.maySend() {
			next, consumer, atURL := w.ready[0], w.consumer, w.atURL
			position, number := next.positions[0], next.failures+1
			w.ready, w.sending = w.ready[1:], w.sending+1
			sends.Go(func() { handOver(ctx, w.results, w.send(atURL, consumer, next, position, number)) })
		}
		select {
		case done := <-w.results:
			w.conclude(ctx, done)
		case rested := <-w.rested:
			rested.resting, w.ready = nil, append(w.ready, rested)
		case <-w.quiet:
			w.quiet = nil
		case <-w.wake:
		case <-ctx.Done():
			return
		}
	}
}

func handOver[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

func (w *webhook) maySend() bool {
	most := w.Webhooks.Concurrency
	if w.id.RestaurantID != "" {
		most = min(most, restaurantConcurrency)
	}
	gone := w.consumer.Gone || w.report.GoneAt == w.consumer.Version
	return len(w.ready) > 0 && w.sending < most && w.quiet == nil && !gone
}

// read takes in a change of the endpoint, and new events as far as there is room. It tells whether the worker is still wanted.
func (w *webhook) read(ctx context.Context) bool {
	var entries []raftfsm.FeedEntry
	cursor, before := &w.report.Cursor, w.consumer
	w.cell.View(func(s *raftfsm.State) {
		if w.consumer = s.Consumer(w.id); len(cursor.Held) < window {
			entries = s.Feed(w.id.RestaurantID, cursor.Position, min(window-len(cursor.Held), eventsPerRead))
		}
	})
	if w.consumer == nil || w.consumer.Epoch != w.epoch {
		return false
	}
	if w.consumer.Endpoint.URL != before.Endpoint.URL {
		w.leaveURL()
		w.atURL, w.leaveURL = context.WithCancel(ctx)
	}
	if w.consumer.Version != before.Version {
		w.endRests()
	}
	if len(entries) == 0 {
		return true
	}
	w.report.change(func() {
		for _, entry := range entries {
			if cursor.Position = entry.Position; w.consumer.Endpoint.Wants(entry.Event) {
				cursor.Held = append(cursor.Held, entry.Position)
				w.enqueue(entry)
			}
		}
	})
	w.wake.notify()
	return true
}

func (w *webhook) enqueue(entry raftfsm.FeedEntry) {
	l := w.lanes[entry.Subject.Order]
	if l == nil {
		l = &lane{order: entry.Subject.Order}
		w.lanes[l.order], w.ready = l, append(w.ready, l)
	}
	l.positions = append(l.positions, entry.Position)
}

// endRests has an endpoint that has been put again tried at once.
func (w *webhook) endRests() {
	w.quiet, w.quietUntil = nil, time.Time{}
	for _, l := range w.lanes {
		if l.pauses = nil; l.resting != nil && l.resting.Stop() {
			l.resting, w.ready = nil, append(w.ready, l)
		}
	}
}

func (w *webhook) send(ctx context.Context, to *raftfsm.Consumer, l *lane, position uint64, number int) (done result) {
	done = result{lane: l, version: to.Version, attempt: raftfsm.Attempt{Position: position, Order: l.order, Number: number, At: w.cell.Now(), Failure: "the message could not be made"}}
	defer w.survivePanic()
	var message Message
	w.cell.View(func(s *raftfsm.State) {
		event := s.Event(position)
		done.attempt.Kind, message = event.Kind, w.Format(s, raftfsm.FeedEntry{Position: position, Event: event}, w.id.RestaurantID)
	})
	keys := [][]byte{to.Endpoint.Key}
	if done.attempt.At < to.OldKeyUntil {
		keys = append(keys, to.OldKey)
	}
	began := time.Now()
	reply, err := w.poster.post(ctx, to.Endpoint.URL, keys, message, w.cell.WallClock())
	done.attempt.Milliseconds, done.attempt.Status, done.rest = time.Since(began).Milliseconds(), reply.status, reply.rest
	done.attempt.Failure = describe(err)
	return done
}

// describe is "" for nil, and short enough for the log.
func describe(err error) string {
	if err == nil {
		return ""
	}
	return strings.ToValidUTF8(fmt.Sprintf("%.300s", err), "?")
}

func (w *webhook) conclude(ctx context.Context, done result) {
	l, cursor := done.lane, &w.report.Cursor
	w.sending--
	w.report.change(func() {
		if w.report.note(done.attempt); done.attempt.Status == http.StatusGone {
			w.report.GoneAt = max(w.report.GoneAt, done.version)
		} else if done.attempt.Failure == "" {
			i, _ := slices.BinarySearch(cursor.Held, done.attempt.Position)
			cursor.Held = slices.Delete(cursor.Held, i, i+1)
		}
	})
	switch {
	case done.attempt.Failure != "":
		w.retryLater(ctx, done)
	case len(l.positions) == 1:
		delete(w.lanes, l.order)
	default:
		l.positions, l.failures, l.pauses, w.ready = l.positions[1:], 0, nil, append(w.ready, l)
	}
}

func (w *webhook) retryLater(ctx context.Context, failed result) {
	const longestPause = 5 * time.Minute
	l := failed.lane
	if l.failures++; l.pauses == nil {
		l.pauses = newPauses(longestPause)
	}
	w.complaints.Do(func() { w.log.Warn("a webhook failed, and is repeated", "cause", failed.attempt.Failure) })
	if until := time.Now().Add(min(failed.rest, longestPause)); failed.rest > 0 && failed.version == w.consumer.Version && until.After(w.quietUntil) {
		w.quietUntil, w.quiet = until, time.After(time.Until(until))
	}
	l.resting = time.AfterFunc(l.pauses.NextBackOff(), func() { handOver(ctx, w.rested, l) })
}
