package workload

import (
	"slices"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/sandbox"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

func (w *Workload) runKitchen(id string) {
	d, tablet, stream := w.dice("kitchen", int64(slices.Index(w.kitchens, id))), w.as(order.Restaurant, id), &history.Stream{Listener: id}
	w.History.With(func(log *history.Log) { log.KitchenStreams = append(log.KitchenStreams, stream) })
	tablet.listen(w.listening, "/restaurants/"+id+"/events", stream, func(event api.Event, heard *history.Heard) {
		if event.Event == order.EventPaid.String() && w.working.Err() == nil {
			// Asked now, since an authorisation that came later would pass at the end.
			if books, err := w.Books(event.OrderID); err == nil {
				heard.Holds = new(len(slices.DeleteFunc(books.Payments, func(p sandbox.Payment) bool { return p.Authorised == 0 })))
			}
			own, childID := d.fork(), heard.ChildID
			w.workers.Go(func() { w.cook(own, tablet, childID) })
		}
	})
}

func (w *Workload) cook(d dice, tablet app, childID string) {
	think := func() bool { return pause(w.working, d.upTo(200*time.Millisecond)) }
	if !think() || w.mayWalkAway && d.chance(2) {
		return
	}
	// Two cooks tap at once, and do not always agree.
	if other := d.fork(); d.chance(12) {
		w.workers.Go(func() { tablet.act(other, childID, []order.Action{order.Accept, order.Reject}[other.IntN(2)]) })
	}
	steps := []order.Action{order.Accept, order.Cook, order.MarkReady}
	switch {
	case d.chance(4):
		steps = []order.Action{order.Reject}
	case d.chance(3):
		steps[2] = order.Cancel
	case d.chance(40):
		steps = slices.Delete(steps, 1, 2)
	}
	for _, step := range steps {
		if tablet.act(d, childID, step); !think() {
			return
		}
	}
}
