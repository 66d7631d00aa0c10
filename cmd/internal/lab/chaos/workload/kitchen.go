package workload

import (
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func (w *Workload) runKitchen(id string) {
	rng := w.random("kitchen", int64(slices.Index(w.kitchens, id)))
	tablet := w.as(order.Restaurant, id)
	stream := &history.Stream{Listener: id}
	w.History.With(func(log *history.Log) { log.KitchenStreams = append(log.KitchenStreams, stream) })
	tablet.listen(w.listening, "/restaurants/"+id+"/events", stream, func(event api.Event, received *history.StreamEvent) {
		if event.Event == order.EventPaid.String() && w.working.Err() == nil {
			// The provider is asked at once, since at the end of the run a late authorisation would look the same.
			if books, err := w.Books(event.OrderID); err == nil {
				isUnauthorised := func(p sandbox.Payment) bool { return p.Authorised == 0 }
				received.Holds = new(len(slices.DeleteFunc(books.Payments, isUnauthorised)))
			}
			own := rng.fork()
			w.workers.Go(func() { w.cook(own, tablet, event.Child) })
		}
	})
}

// cook takes one child through its kitchen, with pauses between the steps.
func (w *Workload) cook(rng random, tablet app, ticket *api.Child) {
	childID := ticket.ChildID
	think := func() bool { return pause(w.working, rng.upTo(200*time.Millisecond)) }
	if !think() || w.mayGiveUp && rng.chance(2) {
		return
	}
	// Two cooks tap at once, and do not always agree.
	other := rng.fork()
	if rng.chance(12) {
		w.workers.Go(func() {
			answers := []order.Action{order.Accept, order.Reject}
			tablet.act(other, childID, answers[other.IntN(2)])
		})
	}
	steps := []order.Action{order.Accept, order.Cook, order.MarkReady}
	switch {
	case rng.chance(4):
		steps = []order.Action{order.Reject}
	case rng.chance(8):
		// The restaurant backs out after accepting, before or after it has begun to cook.
		steps = append(steps[:1+rng.IntN(2)], order.Cancel)
	case rng.chance(40):
		steps = slices.Delete(steps, 1, 2)
	}
	for _, step := range steps {
		if step == order.Accept {
			tablet.accept(rng, ticket)
		} else {
			tablet.act(rng, childID, step)
		}
		if !think() {
			return
		}
	}
}

// accept sometimes leaves out a line that the kitchen does not have.
func (a app) accept(rng random, ticket *api.Child) {
	if len(ticket.Lines) > 1 && rng.chance(30) {
		missing := ticket.Lines[rng.IntN(len(ticket.Lines))].Line
		call := a.actWith(rng, ticket.ChildID, order.Accept, api.ActionBody{UnavailableLines: []int{missing}})
		// An all-or-nothing order refuses missing lines, so the kitchen then accepts it whole.
		if call.Code != refusal.WrongState {
			return
		}
	}
	a.act(rng, ticket.ChildID, order.Accept)
}
