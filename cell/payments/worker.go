// Package payments is the leader's worker for the outbox. It makes each frozen provider
// call until it has a final answer, and proposes that answer.
package payments

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tiffin/cell/faults"
	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

const (
	maxOpenCalls = 512
	// queueSeconds is how much of the rate limit the open calls may ask for at once. They wait
	// for it against their own deadline, and one that is sent too late counts against the provider.
	queueSeconds  = 5
	callTimeout   = 30 * time.Second
	recordTimeout = 30 * time.Second
)

// Cell is what the worker needs of its node.
type Cell interface {
	View(func(*raftfsm.State))
	Propose(context.Context, raftfsm.Command) (raftfsm.Outcome, error)
	Now() logtime.Time
}

// Worker serves one term of leadership. An old leader may still be making the same call:
// the frozen key makes the two count as one.
//
// A call that fails gives up its place and queues again later, so no number of stuck
// calls can keep a new one waiting.
type Worker struct {
	cell     Cell
	provider *gateway.Gateway
	faults   *faults.Injector
	log      *slog.Logger

	mu    sync.Mutex
	known map[raftfsm.PaymentID]bool // queued, under way or pausing
	queue []*task
	wake  chan struct{}
}

// task is one payment's turn at the provider.
type task struct {
	id          raftfsm.PaymentID
	failingFrom time.Time
	pauses      backoff.ExponentialBackOff
}

// New returns a worker that is yet to run.
func New(cell Cell, provider *gateway.Gateway, injector *faults.Injector, log *slog.Logger) *Worker {
	return &Worker{cell: cell, provider: provider, faults: injector, log: log, known: map[raftfsm.PaymentID]bool{}, wake: make(chan struct{}, 1)}
}

// Add tells the worker of payments that have a frozen call. It never waits for the provider.
func (w *Worker) Add(payments []raftfsm.PaymentID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range payments {
		if !w.known[id] {
			w.known[id] = true
			w.push(&task{id: id})
		}
	}
}

// push needs mu.
func (w *Worker) push(t *task) {
	w.queue = append(w.queue, t)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// pop waits for a task, and returns nil once ctx has ended.
func (w *Worker) pop(ctx context.Context) (next *task) {
	for next == nil && ctx.Err() == nil {
		w.mu.Lock()
		if len(w.queue) > 0 {
			next, w.queue = w.queue[0], w.queue[1:]
		}
		w.mu.Unlock()
		if next == nil {
			select {
			case <-w.wake:
			case <-ctx.Done():
			}
		}
	}
	return next
}

// Run works off the outbox until ctx ends. What is left is still frozen, for the next leader.
func (w *Worker) Run(ctx context.Context) {
	var backlog []raftfsm.PaymentID
	w.cell.View(func(s *raftfsm.State) {
		for o := range s.Outbox {
			backlog = append(backlog, raftfsm.CallsOf(o)...)
		}
	})
	w.Add(backlog)

	var calls sync.WaitGroup
	defer calls.Wait()
	// They last, since the provider's SDK needs a deep stack.
	tasks := make(chan *task)
	defer close(tasks)
	for range w.mostOpenCalls() {
		calls.Go(func() {
			for next := range tasks {
				if err := w.attempt(ctx, next.id); err == nil {
					w.finish(next.id)
				} else if ctx.Err() == nil {
					w.repeatLater(next, err)
				}
			}
		})
	}
	for next := w.pop(ctx); next != nil; next = w.pop(ctx) {
		tasks <- next
	}
}

func (w *Worker) mostOpenCalls() int {
	if rate := w.provider.CallsPerSecond(); rate > 0 && rate <= maxOpenCalls/queueSeconds {
		return queueSeconds * rate
	}
	return maxOpenCalls
}

// dueCall is the order of a payment that has a call to be made, or nil. While payments are paused, that is a look-up at most.
func dueCall(s *raftfsm.State, id raftfsm.PaymentID) *order.Order {
	o := s.LiveOrder(id.Order)
	if o == nil || o.Payments[id.Index].Call == nil || s.Revival().PaymentsPaused && o.Payments[id.Index].Call.Kind != order.LookUp {
		return nil
	}
	return o
}

// finish queues the payment's next call, which Add passed over while this one was known.
func (w *Worker) finish(id raftfsm.PaymentID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cell.View(func(s *raftfsm.State) {
		if dueCall(s, id) != nil {
			w.push(&task{id: id})
		} else {
			delete(w.known, id)
		}
	})
}

// repeatLater pauses for up to a tenth of the time that the call has been failing.
func (w *Worker) repeatLater(t *task, cause error) {
	if t.failingFrom.IsZero() {
		t.failingFrom = time.Now()
		t.pauses = backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2}
		w.log.Warn("a provider call has no answer yet, and is repeated", "order", t.id.Order, "error", cause)
	}
	t.pauses.MaxInterval = min(max(time.Since(t.failingFrom)/10, time.Second), time.Minute)
	time.AfterFunc(t.pauses.NextBackOff(), func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.push(t)
	})
}

// attempt makes a payment's frozen call once, and records its answer.
func (w *Worker) attempt(ctx context.Context, id raftfsm.PaymentID) error {
	var o *order.Order
	var revivedAt logtime.Time
	if w.cell.View(func(s *raftfsm.State) { o, revivedAt = dueCall(s, id), s.Revival().At }); o == nil {
		return nil
	}
	result, err := w.call(ctx, o, &o.Payments[id.Index], revivedAt)
	if err != nil {
		return err
	}
	w.faults.Reach(faults.AfterProviderCall)
	return w.record(ctx, id.Order, result)
}

func (w *Worker) call(ctx context.Context, o *order.Order, p *order.Payment, revivedAt logtime.Time) (order.CallResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request := gateway.Request{
		Call: *p.Call, OrderID: o.ID().String(), Age: w.since(p.Call.FrozenAt),
		Card: p.Card, SaveCard: p.SaveCard, Intent: p.Intent,
		// Only a saved card may be charged with nobody present. Any other may still ask for 3-D Secure.
		OffSession: o.Quote.DeliverAt != 0 && p.Card.OwnerID != "",
	}
	// Its key may have been used in a time that a restore has made the city forget.
	if p.Call.Kind == order.Authorise && o.PlacedAt < revivedAt {
		request.Age = w.since(o.PlacedAt)
	}
	if o.Ended() {
		request.AbandonedFor = w.since(o.EndedAt)
	}
	return w.provider.Do(ctx, request)
}

// record has a deadline of its own, so that an answer which came late is not thrown away.
func (w *Worker) record(ctx context.Context, id order.ID, result order.CallResult) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	_, err := w.cell.Propose(ctx, &raftfsm.ConfirmCall{OrderID: id, Result: result})
	return err
}

func (w *Worker) since(at logtime.Time) time.Duration { return w.cell.Now().Clock().Sub(at.Clock()) }
