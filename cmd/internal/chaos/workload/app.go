package workload

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/client"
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

func (a app) record(call history.Call, key string, try attempt) history.Call {
	call.Actor, call.Start = a.actor.String(), a.w.History.Now()
	call.Conclude(try(&call, key))
	call.End = a.w.History.Now()
	a.w.History.With(func(log *history.Log) { log.Calls = append(log.Calls, call) })
	return call
}

// once makes a call with no key.
func (a app) once(call history.Call, try attempt) history.Call {
	call.Op = a.w.ops.Add(1)
	return a.record(call, "", try)
}

// insist repeats a call under one key until it is answered, unless its caller loses heart.
func (a app) insist(d dice, call history.Call, try attempt) history.Call {
	call.Op = a.w.ops.Add(1)
	for {
		made := a.record(call, fmt.Sprint(a.w.Tag, "-", call.Op), try)
		if made.Answered() || a.w.mayWalkAway && d.chance(5) || !pause(a.w.working, retryPause) {
			return made
		}
	}
}

// act moves a child, and then has some node show the result.
func (a app) act(d dice, id string, action order.Action) history.Call {
	call := history.Call{Kind: action.String(), Subject: id}
	try := func(call *history.Call, key string) error {
		var acted api.Acted
		err := a.Do(http.MethodPost, "/orders/"+id+"/"+action.String(), key, nil, &acted)
		call.Version = acted.Version
		return err
	}
	if a.w.mayWalkAway && d.chance(30) {
		call = a.once(call, try)
	} else {
		call = a.insist(d, call, try)
	}
	if call.Outcome == history.Done {
		a.w.readAtANode(d, id)
	}
	return call
}

func (a app) read(orderID, node string) (found api.Order, call history.Call) {
	call = a.once(history.Call{Kind: history.Read, Subject: orderID, Node: node}, func(call *history.Call, _ string) (err error) {
		found, err = a.Order(orderID)
		call.Version, call.States = found.Version, statesOf(found)
		return err
	})
	return found, call
}

// readAtANode goes round the router, which would avoid the very nodes that are likeliest to be stale.
func (w *Workload) readAtANode(d dice, id string) {
	orderID, _, _ := strings.Cut(id, "-")
	node := slices.Sorted(maps.Keys(w.Nodes))[d.IntN(len(w.Nodes))]
	reader := app{Caller: w.Nodes[node].As(order.Support, w.Tag), w: w, actor: order.Actor{Role: order.Support, ID: w.Tag}}
	w.workers.Go(func() { reader.read(orderID, node) })
}

func statesOf(o api.Order) (states []string) {
	for _, child := range o.Children {
		states = append(states, child.State)
	}
	return states
}

// listen follows a stream from its first event until ctx ends, as an EventSource would.
func (a app) listen(ctx context.Context, path string, record *history.Stream, hear func(api.Event, *history.Heard)) {
	for last := uint64(0); ctx.Err() == nil; pause(ctx, retryPause) {
		stream, err := a.Stream(ctx, path+"?"+api.QueryLastEventID+"=0", last)
		if err != nil {
			continue
		}
		for event, err := stream.Next(); err == nil; event, err = stream.Next() {
			heard := history.Heard{Seq: event.Seq, Event: event.Event, OrderID: event.OrderID}
			if last = event.Seq; event.ChildID != nil {
				heard.ChildID = *event.ChildID
			}
			hear(event, &heard)
			a.w.History.With(func(*history.Log) { record.Events = append(record.Events, heard) })
		}
		if stream.Close(); ctx.Err() == nil {
			a.w.History.With(func(*history.Log) { record.Breaks++ })
		}
	}
}
