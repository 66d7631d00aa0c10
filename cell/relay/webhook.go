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

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	// window is how many undelivered events a webhook holds in memory. The rest of its backlog stays on disk.
	window = 1024
	// A restaurant has few orders at a time, and may have a small server.
	restaurantConcurrency = 4
)

func newPauses(longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     500 * time.Millisecond,
		RandomizationFactor: 0.3,
		Multiplier:          1.5,
		MaxInterval:         longest,
	}
}

// webhook sends one endpoint its events, each order's in a lane of its own. It never gives up on one.
type webhook struct {
	*worker
	report *report

	consumer     *state.Consumer // as it was last read
	urlCtx       context.Context // ends when the URL changes, and with it the attempts under way
	cancelURLCtx context.CancelFunc
	lanes        map[order.ID]*lane
	ready        []*lane
	sending      int

	quiet      <-chan time.Time // not nil while the endpoint has asked to be left alone
	quietUntil time.Time

	results chan result
	retries chan *lane // lanes whose pause after a failure is over
}

// lane is one order's undelivered events. It is ready, being sent, or waiting for a retry.
type lane struct {
	order      order.ID
	positions  []uint64
	failures   int
	pauses     *backoff.ExponentialBackOff
	retryTimer *time.Timer
}

type result struct {
	lane       *lane
	version    uint64 // of the endpoint
	attempt    state.Attempt
	retryAfter time.Duration
}

func newWebhook(w *worker, report *report) *webhook {
	return &webhook{
		worker:       w,
		report:       report,
		consumer:     &state.Consumer{},
		cancelURLCtx: func() {},
		lanes:        map[order.ID]*lane{},
		results:      make(chan result),
		retries:      make(chan *lane),
	}
}

func (w *webhook) run(ctx context.Context) {
	var sends sync.WaitGroup
	defer sends.Wait()
	defer w.stop()
	w.cell.View(func(s *state.View) {
		for _, position := range w.report.Cursor.Held {
			w.enqueue(state.FeedEntry{Position: position, Event: s.Event(position)})
		}
	})
	for w.read(ctx) {
		for w.maySend() {
			next := w.ready[0]
			w.ready = w.ready[1:]
			w.sending++
			// These are copied, since this goroutine goes on changing them.
			consumer, urlCtx := w.consumer, w.urlCtx
			position, number := next.positions[0], next.failures+1
			sends.Go(func() { sendOrCancel(ctx, w.results, w.send(urlCtx, consumer, next, position, number)) })
		}
		select {
		case done := <-w.results:
			w.conclude(ctx, done)
		case l := <-w.retries:
			l.retryTimer = nil
			w.ready = append(w.ready, l)
		case <-w.quiet:
			w.quiet = nil
		case <-w.wake:
		case <-ctx.Done():
			return
		}
	}
}

func sendOrCancel[T any](ctx context.Context, to chan<- T, value T) {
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
	gone := w.consumer.Gone || w.report.GoneVersion == w.consumer.Version
	return len(w.ready) > 0 && w.sending < most && w.quiet == nil && !gone
}

// read picks up any change to the endpoint, and as many new events as the window has room for.
// It returns false if the worker is no longer wanted.
func (w *webhook) read(ctx context.Context) bool {
	var entries []state.FeedEntry
	cursor := &w.report.Cursor
	before := w.consumer
	w.cell.View(func(s *state.View) {
		w.consumer = s.Consumer(w.id)
		if len(cursor.Held) < window {
			entries = s.Feed(w.id.RestaurantID, cursor.Position, min(window-len(cursor.Held), eventsPerRead))
		}
	})
	if w.consumer == nil || w.consumer.Epoch != w.epoch {
		return false
	}
	if w.consumer.Endpoint.URL != before.Endpoint.URL {
		w.cancelURLCtx()
		w.urlCtx, w.cancelURLCtx = context.WithCancel(ctx)
	}
	if w.consumer.Version != before.Version {
		w.retryNow()
	}
	if len(entries) == 0 {
		return true
	}
	w.report.change(func() {
		for _, entry := range entries {
			cursor.Position = entry.Position
			if w.consumer.Endpoint.Wants(entry.Event) {
				cursor.Held = append(cursor.Held, entry.Position)
				w.enqueue(entry)
			}
		}
	})
	w.wake.Notify()
	return true
}

func (w *webhook) enqueue(entry state.FeedEntry) {
	l := w.lanes[entry.Subject.Order]
	if l == nil {
		l = &lane{order: entry.Subject.Order}
		w.lanes[l.order] = l
		w.ready = append(w.ready, l)
	}
	l.positions = append(l.positions, entry.Position)
}

// retryNow ends every pause, so that an endpoint whose settings have been saved again is tried at once.
func (w *webhook) retryNow() {
	w.quiet, w.quietUntil = nil, time.Time{}
	for _, l := range w.lanes {
		l.pauses = nil
		if l.retryTimer == nil {
			continue
		}
		stopped := l.retryTimer.Stop()
		if stopped {
			l.retryTimer = nil
			w.ready = append(w.ready, l)
		}
	}
}

// send makes one attempt at delivering the event at a position.
func (w *webhook) send(ctx context.Context, to *state.Consumer, l *lane, position uint64, number int) (done result) {
	done = result{lane: l, version: to.Version}
	done.attempt = state.Attempt{
		Position: position,
		Order:    l.order,
		Number:   number,
		At:       w.cell.Now(),
		Failure:  "the message could not be made", // stays if there is a panic
	}
	defer w.logPanic()
	var message Message
	w.cell.View(func(s *state.View) {
		event := s.Event(position)
		message = w.Format(s, state.FeedEntry{Position: position, Event: event}, w.id.RestaurantID)
		done.attempt.Kind = event.Kind
	})
	keys := [][]byte{to.Endpoint.Key}
	if done.attempt.At < to.OldKeyUntil {
		keys = append(keys, to.OldKey)
	}
	began := time.Now()
	reply, err := w.poster.post(ctx, to.Endpoint.URL, keys, message, w.cell.WallClock())
	done.retryAfter = reply.retryAfter
	done.attempt.Milliseconds = time.Since(began).Milliseconds()
	done.attempt.Status = reply.status
	done.attempt.Failure = describe(err)
	return done
}

// describe returns an error's text, cut short enough for the log, or "" for nil.
func describe(err error) string {
	if err == nil {
		return ""
	}
	return strings.ToValidUTF8(fmt.Sprintf("%.300s", err), "?")
}

// conclude reports an attempt, and moves its lane on to the next event or to a retry.
func (w *webhook) conclude(ctx context.Context, done result) {
	l, cursor := done.lane, &w.report.Cursor
	w.sending--
	w.report.change(func() {
		w.report.note(done.attempt)
		if done.attempt.Status == http.StatusGone {
			w.report.GoneVersion = max(w.report.GoneVersion, done.version)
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
		l.positions = l.positions[1:]
		l.failures = 0
		l.pauses = nil
		w.ready = append(w.ready, l)
	}
}

func (w *webhook) retryLater(ctx context.Context, failed result) {
	const longestPause = 5 * time.Minute
	l := failed.lane
	l.failures++
	if l.pauses == nil {
		l.pauses = newPauses(longestPause)
	}
	w.warnings.Do(func() { w.log.Warn("a webhook failed, and is repeated", "cause", failed.attempt.Failure) })
	until := time.Now().Add(min(failed.retryAfter, longestPause))
	if failed.retryAfter > 0 && failed.version == w.consumer.Version && until.After(w.quietUntil) {
		w.quietUntil = until
		w.quiet = time.After(time.Until(until))
	}
	l.retryTimer = time.AfterFunc(l.pauses.NextBackOff(), func() { sendOrCancel(ctx, w.retries, l) })
}
