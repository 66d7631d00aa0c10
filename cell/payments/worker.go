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
	callTimeout  = 30 * time.Second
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
	known map[order.ID]bool // queued, under way or pausing
	queue []*task
	wake  chan struct{}
}

// task is one order's turn at the provider.
type task struct {
	orderID     order.ID
	failingFrom time.Time
	pauses      backoff.ExponentialBackOff
}

// New returns a worker that is yet to run.
func New(cell Cell, provider *gateway.Gateway, injector *faults.Injector, log *slog.Logger) *Worker {
	return &Worker{cell: cell, provider: provider, faults: injector, log: log, known: map[order.ID]bool{}, wake: make(chan struct{}, 1)}
}

// Add tells the worker of orders that have a frozen call. It never waits for the provider.
func (w *Worker) Add(orders []order.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range orders {
		if !w.known[id] {
			w.known[id] = true
			w.push(&task{orderID: id})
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
	var backlog []order.ID
	w.cell.View(func(s *raftfsm.State) {
		for o := range s.Outbox {
			backlog = append(backlog, o.ID())
		}
	})
	w.Add(backlog)

	var calls sync.WaitGroup
	defer calls.Wait()
	places := make(chan struct{}, maxOpenCalls)
	for next := w.pop(ctx); next != nil; next = w.pop(ctx) {
		places <- struct{}{}
		calls.Go(func() {
			defer func() { <-places }()
			if err := w.attempt(ctx, next.orderID); err == nil {
				w.finish(next.orderID)
			} else if ctx.Err() == nil {
				w.repeatLater(next, err)
			}
		})
	}
}

// finish queues the order's next call, which Add passed over while this one was known.
func (w *Worker) finish(id order.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cell.View(func(s *raftfsm.State) {
		if s.Order(id).HasCall() {
			w.push(&task{orderID: id})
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
		w.log.Warn("a provider call has no answer yet, and is repeated", "order", t.orderID, "error", cause)
	}
	t.pauses.MaxInterval = min(max(time.Since(t.failingFrom)/10, time.Second), time.Minute)
	time.AfterFunc(t.pauses.NextBackOff(), func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.push(t)
	})
}

// attempt makes an order's frozen calls once, and records their answers.
func (w *Worker) attempt(ctx context.Context, id order.ID) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var o *order.Order
	w.cell.View(func(s *raftfsm.State) { o = s.Order(id) })
	for _, p := range o.Payments {
		if p.Call == nil {
			continue
		}
		result, err := w.provider.Do(ctx, gateway.Request{
			Call: *p.Call, OrderID: id.String(), Age: w.cell.Now().Clock().Sub(p.Call.FrozenAt.Clock()),
			Card: p.Card, SaveCard: p.SaveCard, Intent: p.Intent, Abandoned: o.Ended(),
		})
		if err == nil {
			w.faults.Reach(faults.AfterProviderCall)
			_, err = w.cell.Propose(ctx, &raftfsm.ConfirmCall{OrderID: id, Result: result})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
