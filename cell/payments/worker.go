// Package payments is the leader's worker for the outbox. It makes each frozen provider
// call until it has a final answer, and proposes that answer.
package payments

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm"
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
}

type task struct {
	orderID order.ID
	kind    order.CallKind
	call    gateway.Call
}

type worker struct {
	cell     Cell
	provider *gateway.Gateway
	log      *slog.Logger
}

// Run works until ctx ends, and looks at the outbox whenever it is woken. An old leader
// may still be making the same call: the frozen key makes the two count as one.
func Run(ctx context.Context, cell Cell, provider *gateway.Gateway, wake <-chan struct{}, log *slog.Logger) {
	w := &worker{cell: cell, provider: provider, log: log}
	var calls sync.WaitGroup
	defer calls.Wait()
	open := map[string]bool{}
	finished := make(chan string, maxOpenCalls)
	for ctx.Err() == nil {
		for _, next := range w.due(open) {
			open[next.call.Key] = true
			calls.Go(func() {
				w.carryOut(ctx, next)
				finished <- next.call.Key
			})
		}
		select {
		case <-wake:
		case key := <-finished:
			for delete(open, key); len(finished) > 0; {
				delete(open, <-finished)
			}
		case <-ctx.Done():
		}
	}
}

// due lists the oldest frozen calls that are not being made, as many as there is room for.
func (w *worker) due(open map[string]bool) (tasks []task) {
	w.cell.View(func(s *raftfsm.State) {
		for o := range s.Outbox {
			for _, payment := range o.Payments {
				if len(open)+len(tasks) >= maxOpenCalls {
					return
				}
				if frozen := payment.Call; frozen != nil && !open[frozen.Key] {
					tasks = append(tasks, task{orderID: o.ID(), kind: frozen.Kind, call: gateway.Call{
						Key: frozen.Key, OrderID: o.ID().String(), Amount: frozen.Amount, MethodID: payment.MethodID, IntentID: payment.IntentID,
					}})
				}
			}
		}
	})
	return tasks
}

// carryOut gives up only when ctx ends. The call is then still frozen, for the next leader.
func (w *worker) carryOut(ctx context.Context, t task) {
	warned := false
	result, err := persist(ctx, func() (gateway.Result, error) {
		result, err := w.ask(ctx, t)
		if err != nil && !warned && ctx.Err() == nil {
			warned = true
			w.log.Warn("a provider call has no answer yet, and is repeated", "key", t.call.Key, "error", err)
		}
		return result, err
	})
	if err != nil {
		return
	}
	confirm := &raftfsm.ConfirmCall{OrderID: t.orderID, Result: order.CallResult{Key: t.call.Key, IntentID: result.IntentID, Refusal: result.Refusal}}
	_, _ = persist(ctx, func() (raftfsm.Outcome, error) { return w.cell.Propose(ctx, confirm) })
}

func (w *worker) ask(ctx context.Context, t task) (gateway.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	switch t.kind {
	case order.Authorise:
		return w.provider.Authorise(ctx, t.call)
	case order.Capture:
		return w.provider.Capture(ctx, t.call)
	case order.Void:
		return w.provider.Void(ctx, t.call)
	default:
		return w.provider.Refund(ctx, t.call)
	}
}

func persist[T any](ctx context.Context, attempt backoff.Operation[T]) (T, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 3 * time.Second}
	return backoff.Retry(ctx, attempt, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
}
