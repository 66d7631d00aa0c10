package workload

import (
	"net/http"
	"slices"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	positionInterval = 5 * time.Second
	glanceInterval   = time.Second // at their jobs, even if the stream says nothing
)

type courier struct {
	app
	dice    dice
	ignored map[string]bool // offers and jobs that are left to their deadline
}

func (w *Workload) runCourier(id string, d dice) {
	c, stream, news := courier{w.as(order.Courier, id), d, map[string]bool{}}, &history.Stream{Listener: id}, make(chan struct{}, 1)
	w.History.With(func(log *history.Log) { log.CourierStreams = append(log.CourierStreams, stream) })
	w.ears.Go(func() {
		c.listen(w.listening, "/couriers/"+id+"/events", stream, func(event api.Event, _ *history.Heard) {
			if event.Offer != nil && len(news) == 0 {
				news <- struct{}{}
			}
		})
	})
	for reportedAt := (time.Time{}); w.working.Err() == nil; {
		if time.Since(reportedAt) > positionInterval && c.report() {
			reportedAt = time.Now()
		}
		if c.work() {
			continue
		}
		select {
		case <-news:
		case <-time.After(glanceInterval):
		case <-w.working.Done():
		}
	}
}

func (c courier) report() bool {
	return c.once(history.Call{Kind: history.Other}, func(*history.Call, string) error {
		return c.ReportPosition(c.actor.ID, api.Position{Point: api.At(c.w.Point.Lat, c.w.Point.Lng)})
	}).Outcome == history.Done
}

// work answers the courier's offer or does their job, and tells whether it got anywhere.
func (c courier) work() bool {
	var me api.Courier
	c.once(history.Call{Kind: history.Other}, func(*history.Call, string) (err error) {
		me, err = c.Courier(c.actor.ID)
		return err
	})
	switch {
	case me.Offer != nil && !c.ignores(me.Offer.OfferID):
		return c.answer(me.Offer)
	case len(me.ChildIDs) > 0 && !c.ignores(me.ChildIDs[0]):
		return c.carry(me.ChildIDs[0])
	}
	return false
}

func (c courier) ignores(id string) bool {
	if c.w.mayWalkAway && c.dice.chance(1) {
		c.ignored[id] = true
	}
	return c.ignored[id]
}

// answer declines whatever is not this run's own.
func (c courier) answer(offer *api.Offer) bool {
	call, answer := history.Call{Kind: history.AcceptOffer, Subject: offer.ChildIDs[0], Bundle: offer.ChildIDs}, "accept"
	if !slices.Contains(c.w.kitchens, offer.Stops[0].RestaurantID) || c.dice.chance(5) {
		call.Kind, answer = "declineOffer", "decline"
	}
	return c.insist(c.dice, call, func(_ *history.Call, key string) error {
		return c.Do(http.MethodPost, "/couriers/"+c.actor.ID+"/offers/"+offer.OfferID+"/"+answer, key, nil, nil)
	}).Outcome == history.Done
}

func (c courier) carry(childID string) bool {
	steps := []order.Action{order.Collect, order.Deliver}
	switch {
	case c.dice.chance(3):
		steps = []order.Action{order.Release}
	case c.dice.chance(4):
		steps[c.dice.IntN(2)] = order.Undeliverable
	}
	moved := false
	for _, step := range steps {
		if pause(c.w.working, c.dice.upTo(300*time.Millisecond)) {
			moved = c.act(c.dice, childID, step).Outcome == history.Done
		}
	}
	return moved
}
