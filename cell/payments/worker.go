// Package payments is the leader's worker for the outbox. It repeats each provider call until it has a final answer,
// and proposes that answer. A call is "frozen" when an apply records it, with its amount and idempotency key fixed.
package payments

import (
	"container/list"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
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
	// deferAfter is how long a call may fail before others go ahead of it.
	deferAfter = 10 * time.Second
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
	troubles  *troubles
	polls     atomic.Int64

	mu      sync.Mutex
	known   map[state.PaymentID]*task // waiting, under way or pausing
	arrived []*task                   // to be put in the queue, or moved in it
	queue   queue
	wake    chan struct{}
}

// task is one payment's call, for as long as it has no answer.
type task struct {
	id       state.PaymentID
	customer string
	isPoll   bool

	hasArrived bool
	lane       *lane
	place      *list.Element // in the lane, while it waits there
	turn       *gateway.Turn

	failingFrom time.Time
	pauses      backoff.ExponentialBackOff
}

// errKeyRenewed says that a call can be made again at once.
var errKeyRenewed = errors.New("the call has a new idempotency key")

// New returns a worker that is yet to run.
func New(cell Cell, provider *gateway.Gateway, injector *faults.Injector, log *slog.Logger) *Worker {
	return &Worker{
		cell:      cell,
		provider:  provider,
		faults:    injector,
		log:       log,
		setAsides: rate.NewLimiter(rate.Every(time.Hour/setAsidesPerHour), setAsidesPerHour),
		troubles:  newTroubles(),
		known:     map[state.PaymentID]*task{},
		wake:      make(chan struct{}, 1),
	}
}

// Trouble is the provider's last rejection, until such calls succeed again.
func (w *Worker) Trouble() Trouble { return w.troubles.latest() }

// Polls counts the open calls that only a timer has asked for. No other call waits for them.
func (w *Worker) Polls() int { return int(w.polls.Load()) }

// Add tells the worker of payments that have a frozen call. It never waits for the provider.
func (w *Worker) Add(payments []state.PaymentID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range payments {
		switch t := w.known[id]; {
		case t == nil:
			w.begin(id)
		case t.isPoll && t.place != nil:
			w.push(t) // somebody may have asked for it since
		}
	}
}

// begin starts a payment's task. The caller must hold mu.
func (w *Worker) begin(id state.PaymentID) {
	w.known[id] = &task{id: id}
	w.push(w.known[id])
}

// push has a task queued. The caller must hold mu.
func (w *Worker) push(t *task) {
	if !t.hasArrived {
		t.hasArrived = true
		w.arrived = append(w.arrived, t)
	}
	w.notify()
}

func (w *Worker) notify() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// queueArrivals puts each new task in its lane. It reads the state for a page of them at a time. The caller must hold mu.
func (w *Worker) queueArrivals() {
	for page := range slices.Chunk(w.arrived, state.OrdersPerPage) {
		w.cell.View(func(s *state.View) {
			for _, t := range page {
				t.hasArrived = false
				w.queue.put(t, w.classify(s, t))
			}
		})
	}
	w.arrived = nil
}

// classify finds out whose a task is, and returns its lane. One that is no longer due goes with the look-ups, to be dropped.
func (w *Worker) classify(s *state.View, t *task) laneID {
	id := laneID{kind: order.LookUp}
	isPoll := false
	// An order that panics here does so in its attempt too, and is set aside there.
	state.Guard(func() {
		if o := dueCall(s, t.id); o != nil {
			p := &o.Payments[t.id.Index]
			id.kind = p.Call.Kind
			isPoll = p.IsPolling()
			t.customer = o.Quote.Member(p.Payer).CustomerID
		}
	})
	w.markPoll(t, isPoll)
	id.isDeferred = isPoll || !t.failingFrom.IsZero() && time.Since(t.failingFrom) > deferAfter
	return id
}

func (w *Worker) markPoll(t *task, isPoll bool) {
	if t.isPoll {
		w.polls.Add(-1)
	}
	if isPoll {
		w.polls.Add(1)
	}
	t.isPoll = isPoll
}

// pop waits for a task and its turn, and returns nil once ctx has ended.
func (w *Worker) pop(ctx context.Context) *task {
	for ctx.Err() == nil {
		w.mu.Lock()
		w.queueArrivals()
		next, untilRoom := w.queue.next(w.provider.TakeTurn)
		w.mu.Unlock()
		if next != nil {
			return next
		}
		var hasRoom <-chan time.Time
		if untilRoom > 0 {
			hasRoom = time.After(untilRoom)
		}
		select {
		case <-hasRoom:
		case <-w.wake:
		case <-ctx.Done():
		}
	}
	return nil
}

// Run works off the outbox until ctx ends. What is left is still frozen, for the next leader.
func (w *Worker) Run(ctx context.Context) {
	var calls sync.WaitGroup
	defer calls.Wait()
	calls.Go(func() { w.addBacklog(ctx) })
	// The goroutines are reused, since the provider's SDK needs a deep stack that is costly to grow for each call.
	tasks := make(chan *task)
	defer close(tasks)
	for range maxOpenCalls {
		calls.Go(func() {
			for next := range tasks {
				err := w.attemptOrSetAside(ctx, next)
				if ctx.Err() == nil {
					w.conclude(next, err)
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
func (w *Worker) attemptOrSetAside(ctx context.Context, t *task) (err error) {
	bug := state.Guard(func() { err = w.attempt(ctx, t) })
	if bug == nil {
		return err
	}
	w.log.Error("a provider call panicked", "order", t.id.Order, "cause", bug.Cause, "stack", bug.Stack)
	if !w.setAsides.Allow() {
		return errors.New("so many calls panic that it is no order's fault")
	}
	_, err = w.cell.Propose(ctx, &command.SetAside{ID: t.id.Order})
	return err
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

// conclude frees a task's place after an attempt, and sees to what comes next.
func (w *Worker) conclude(t *task, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue.close(t)
	w.notify()
	switch {
	case err == nil:
		w.finish(t)
	case errors.Is(err, errKeyRenewed):
		w.push(t)
	default:
		w.retryLater(t, err)
	}
}

// finish queues the payment's next call, if it has one, because Add skipped the payment while it was known.
// The caller must hold mu.
func (w *Worker) finish(t *task) {
	w.markPoll(t, false)
	w.troubles.forget(t.id)
	delete(w.known, t.id)
	w.cell.View(func(s *state.View) {
		if dueCall(s, t.id) != nil {
			w.begin(t.id)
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
		if _, isRejected := errors.AsType[*gateway.RejectedError](cause); isRejected {
			t.pauses.InitialInterval = time.Second // it takes a person to put this right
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
