// Package payments is the leader's worker for the outbox. It repeats each provider call until it has a final answer,
// and proposes that answer. A call is "frozen" when an apply records it, with its amount and idempotency key fixed.
package payments

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"tiffin/cell/faults"
	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	maxOpenCalls = 512
	// queueSeconds is how many seconds' worth of the rate limit may be open at once. A call waits for the rate
	// limit within its own deadline, and one that is sent too late to finish counts as the provider's failure.
	queueSeconds  = 5
	callTimeout   = 30 * time.Second
	recordTimeout = 30 * time.Second
	// setAsidesPerHour keeps a bug that every call meets from setting the whole city aside.
	// Beyond it, calls that panic are retried, as in an outage.
	setAsidesPerHour = 16
	// resumeInterval is how often a worker checks whether payments are still paused.
	resumeInterval = 50 * time.Millisecond
)

// Cell is what the worker needs of its node.
type Cell interface {
	View(func(*state.View))
	Propose(context.Context, command.Command) (command.Outcome, error)
	Now() logtime.Time
	// AwaitAgreement returns once a majority is known to have the same state as of a log entry.
	AwaitAgreement(ctx context.Context, index uint64) error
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

	setAsides *rate.Limiter

	mu    sync.Mutex
	known map[state.PaymentID]bool // queued, under way or pausing
	queue []*task
	wake  chan struct{}
}

// task is one payment's turn at the provider.
type task struct {
	id          state.PaymentID
	failingFrom time.Time
	pauses      backoff.ExponentialBackOff
}

// New returns a worker that is yet to run.
func New(cell Cell, provider *gateway.Gateway, injector *faults.Injector, log *slog.Logger) *Worker {
	return &Worker{
		cell:      cell,
		provider:  provider,
		faults:    injector,
		log:       log,
		setAsides: rate.NewLimiter(rate.Every(time.Hour/setAsidesPerHour), setAsidesPerHour),
		known:     map[state.PaymentID]bool{},
		wake:      make(chan struct{}, 1),
	}
}

// Add tells the worker of payments that have a frozen call. It never waits for the provider.
func (w *Worker) Add(payments []state.PaymentID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range payments {
		if !w.known[id] {
			w.known[id] = true
			w.push(&task{id: id})
		}
	}
}

// push queues a task. The caller must hold mu.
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
			next = w.queue[0]
			w.queue = w.queue[1:]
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
	var calls sync.WaitGroup
	defer calls.Wait()
	calls.Go(func() { w.addBacklog(ctx) })
	// The goroutines are reused, since the provider's SDK needs a deep stack that is costly to grow for each call.
	tasks := make(chan *task)
	defer close(tasks)
	for range w.concurrency() {
		calls.Go(func() {
			for next := range tasks {
				if err := w.attemptOrSetAside(ctx, next.id); err == nil {
					w.finish(next.id)
				} else if ctx.Err() == nil {
					w.retryLater(next, err)
				}
			}
		})
	}
	for {
		next := w.pop(ctx)
		if next == nil {
			return
		}
		tasks <- next
	}
}

// addBacklog queues the calls that were frozen before this term, and does so again at the end of a pause of payments.
func (w *Worker) addBacklog(ctx context.Context) {
	wasPaused := w.isPaused()
	w.addOutbox(ctx)
	if !wasPaused {
		return
	}
	for w.isPaused() {
		select {
		case <-time.After(resumeInterval):
		case <-ctx.Done():
			return
		}
	}
	w.addOutbox(ctx)
}

func (w *Worker) isPaused() (paused bool) {
	w.cell.View(func(s *state.View) { paused = s.Revival().PaymentsPaused })
	return paused
}

// addOutbox reads a page at a time, so that no write waits for all of it.
func (w *Worker) addOutbox(ctx context.Context) {
	var from order.ID
	for ctx.Err() == nil {
		var calls []state.PaymentID
		w.cell.View(func(s *state.View) { calls, from = s.CallsFrom(from) })
		w.Add(calls)
		if from == 0 {
			return
		}
	}
}

// attemptOrSetAside keeps an order on which the worker panics from killing each new leader in turn.
func (w *Worker) attemptOrSetAside(ctx context.Context, id state.PaymentID) (err error) {
	bug := state.Guard(func() { err = w.attempt(ctx, id) })
	if bug == nil {
		return err
	}
	w.log.Error("a provider call panicked", "order", id.Order, "cause", bug.Cause, "stack", bug.Stack)
	if !w.setAsides.Allow() {
		return errors.New("so many calls panic that it is no order's fault")
	}
	_, err = w.cell.Propose(ctx, &command.SetAside{ID: id.Order})
	return err
}

func (w *Worker) concurrency() int {
	if perSecond := w.provider.CallsPerSecond(); perSecond > 0 && perSecond <= maxOpenCalls/queueSeconds {
		return queueSeconds * perSecond
	}
	return maxOpenCalls
}

// dueCall returns the order of a payment that has a call to be made, or nil.
// While payments are paused, only look-ups are made.
func dueCall(s *state.View, id state.PaymentID) *order.Order {
	o := s.LiveOrder(id.Order)
	if o == nil || o.SetAside {
		return nil
	}
	call := o.Payments[id.Index].Call
	if call == nil || s.Revival().PaymentsPaused && call.Kind != order.LookUp {
		return nil
	}
	return o
}

// finish queues the payment's next call, if it has one, because Add skipped the payment while it was known.
func (w *Worker) finish(id state.PaymentID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cell.View(func(s *state.View) {
		if dueCall(s, id) != nil {
			w.push(&task{id: id})
		} else {
			delete(w.known, id)
		}
	})
}

// retryLater queues a task again after a pause. The pause grows up to a tenth of the time that the call has been failing.
func (w *Worker) retryLater(t *task, cause error) {
	if t.failingFrom.IsZero() {
		t.failingFrom = time.Now()
		t.pauses = backoff.ExponentialBackOff{
			InitialInterval:     50 * time.Millisecond,
			RandomizationFactor: 0.5,
			Multiplier:          2,
		}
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
func (w *Worker) attempt(ctx context.Context, id state.PaymentID) error {
	var o *order.Order
	var revivedAt logtime.Time
	var applied uint64
	w.cell.View(func(s *state.View) {
		o = dueCall(s, id)
		revivedAt = s.Revival().At
		applied = s.Applied()
	})
	if o == nil {
		return nil
	}
	// A leader whose state has diverged would charge an amount that no other replica has.
	if err := w.cell.AwaitAgreement(ctx, applied); err != nil {
		return err
	}
	var isStillDue bool
	w.cell.View(func(s *state.View) { isStillDue = dueCall(s, id) != nil })
	if !isStillDue {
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
		Call:     *p.Call,
		OrderID:  o.ID().String(),
		Age:      w.since(p.Call.FrozenAt),
		Card:     p.Card,
		SaveCard: p.SaveCard,
		Intent:   p.Intent,
		// Only a saved card may be charged with nobody present. Any other may still ask for 3-D Secure.
		OffSession: o.Quote.DeliverAt != 0 && p.Card.OwnerID != "",
	}
	// The key may have been used as early as the placement, in history that a restore has lost.
	if p.Call.Kind == order.Authorise && o.PlacedAt < revivedAt {
		request.Age = w.since(o.PlacedAt)
	}
	if o.Ended() {
		request.AbandonedFor = w.since(o.EndedAt)
	}
	return w.provider.Do(ctx, request)
}

// record proposes an answer. It has a deadline of its own, so that an answer which came late is not thrown away.
func (w *Worker) record(ctx context.Context, id order.ID, result order.CallResult) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	_, err := w.cell.Propose(ctx, &command.ConfirmCall{OrderID: id, Result: result})
	return err
}

func (w *Worker) since(at logtime.Time) time.Duration {
	return w.cell.Now().Clock().Sub(at.Clock())
}
