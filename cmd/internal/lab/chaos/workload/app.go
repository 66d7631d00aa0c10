package workload

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const retryPause = 100 * time.Millisecond

// app is somebody's phone or tablet.
type app struct {
	*client.Caller
	w     *Workload
	actor order.Actor
}

func (w *Workload) as(role order.Role, id string) app {
	return app{Caller: w.Router.As(role, id), w: w, actor: order.Actor{Role: role, ID: id}}
}

// attempt makes a request under a key, which may be empty, and notes the reply in call.
type attempt func(call *history.Call, key string) error

// record makes one attempt at a call, and adds it to the history.
func (a app) record(call history.Call, key string, try attempt) history.Call {
	call.Actor = a.actor.String()
	call.Start = a.w.History.Now()
	call.SetOutcome(try(&call, key))
	call.End = a.w.History.Now()
	a.w.History.With(func(log *history.Log) { log.Calls = append(log.Calls, call) })
	return call
}

// once makes a call with no key.
func (a app) once(call history.Call, try attempt) history.Call {
	call.Op = a.w.ops.Add(1)
	return a.record(call, "", try)
}

// tryOnce makes a call that needs a key, and does not repeat it.
func (a app) tryOnce(call history.Call, try attempt) *history.Call {
	call.Op = a.w.ops.Add(1)
	return new(a.record(call, a.keyOf(&call), try))
}

func (a app) keyOf(call *history.Call) string { return fmt.Sprint(a.w.Tag, "-", call.Op) }

// retry repeats a call under one idempotency key until it is answered. The app sometimes gives up first.
func (a app) retry(rng random, call history.Call, try attempt) history.Call {
	call.Op = a.w.ops.Add(1)
	for {
		made := a.record(call, a.keyOf(&call), try)
		if made.Answered() {
			return made
		}
		givesUp := a.w.mayGiveUp && rng.chance(5)
		if givesUp || !pause(a.w.working, retryPause) {
			return made
		}
	}
}

// act performs an action on a child or an order. If that succeeds, it reads the order from a random node.
func (a app) act(rng random, id string, action order.Action) history.Call {
	return a.actWith(rng, id, action, api.ActionBody{})
}

func (a app) actWith(rng random, id string, action order.Action, body api.ActionBody) history.Call {
	return a.perform(rng, history.Call{Subject: id, MissingLines: body.UnavailableLines, Cause: body.Cause}, action, body)
}

// perform takes an action on a call's subject.
func (a app) perform(rng random, call history.Call, action order.Action, body api.ActionBody) history.Call {
	id := call.Subject
	call.Kind = action.String()
	try := func(call *history.Call, key string) error {
		var acted api.Acted
		err := a.Do(http.MethodPost, "/orders/"+id+"/"+action.String(), key, body, &acted)
		call.Version = acted.Version
		return err
	}
	if a.w.mayGiveUp && rng.chance(30) {
		call = a.once(call, try)
	} else {
		call = a.retry(rng, call, try)
	}
	if call.Outcome == history.Done {
		a.w.readAtANode(rng, id)
	}
	return call
}

func (a app) read(orderID, node string) (found api.Order, call history.Call) {
	call = history.Call{Kind: history.Read, Subject: orderID, Node: node}
	call = a.once(call, func(call *history.Call, _ string) (err error) {
		found, err = a.Order(orderID)
		call.Version = found.Version
		call.States = statesOf(found)
		return err
	})
	return found, call
}

// readAtANode reads an order straight from a random node, in the background. The router would avoid the very nodes
// that are likeliest to be stale.
func (w *Workload) readAtANode(rng random, id string) {
	orderID, _, _ := strings.Cut(id, "-")
	node := slices.Sorted(maps.Keys(w.Nodes))[rng.IntN(len(w.Nodes))]
	reader := app{
		Caller: w.Nodes[node].As(order.Support, w.Tag),
		w:      w,
		actor:  order.Actor{Role: order.Support, ID: w.Tag},
	}
	w.workers.Go(func() { reader.read(orderID, node) })
}

func statesOf(o api.Order) (states []string) {
	for _, child := range o.Children {
		states = append(states, child.State)
	}
	return states
}

// listen follows a stream from its first event until ctx ends, as an EventSource would.
func (a app) listen(ctx context.Context, path string, record *history.Stream, onEvent func(api.Event, *history.StreamEvent)) {
	var last uint64
	for ctx.Err() == nil {
		stream, err := a.Stream(ctx, path+"?"+api.QueryLastEventID+"=0", last)
		if err != nil {
			pause(ctx, retryPause)
			continue
		}
		for {
			event, err := stream.Next()
			if err != nil {
				break
			}
			last = event.Seq
			received := history.StreamEvent{Seq: event.Seq, Event: event.Event, OrderID: event.OrderID}
			if event.ChildID != nil {
				received.ChildID = *event.ChildID
			}
			onEvent(event, &received)
			a.w.History.With(func(*history.Log) { record.Events = append(record.Events, received) })
		}
		stream.Close()
		if ctx.Err() == nil {
			a.w.History.With(func(*history.Log) { record.Breaks++ })
		}
		pause(ctx, retryPause)
	}
}
