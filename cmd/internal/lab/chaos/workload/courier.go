package workload

import (
	"net/http"
	"slices"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	positionInterval = 5 * time.Second
	jobPollInterval  = time.Second // a courier reads their jobs this often, even if the stream is silent
)

type courier struct {
	app
	random     random
	ignored    map[string]bool // offers and jobs that are left to their deadline
	wrongCodes map[string]int  // how many they have sent, by child
}

func (w *Workload) runCourier(id string, rng random) {
	c := courier{w.as(order.Courier, id), rng, map[string]bool{}, map[string]int{}}
	stream := &history.Stream{Listener: id}
	offered := make(chan struct{}, 1)
	w.History.With(func(log *history.Log) { log.CourierStreams = append(log.CourierStreams, stream) })
	w.listeners.Go(func() {
		c.listen(w.listening, "/couriers/"+id+"/events", stream, func(event api.Event, _ *history.StreamEvent) {
			if event.Offer != nil && len(offered) == 0 {
				offered <- struct{}{}
			}
		})
	})
	var reportedAt time.Time
	for w.working.Err() == nil {
		if time.Since(reportedAt) > positionInterval && c.report() {
			reportedAt = time.Now()
		}
		if c.work() {
			continue
		}
		select {
		case <-offered:
		case <-time.After(jobPollInterval):
		case <-w.working.Done():
		}
	}
}

func (c courier) report() bool { return c.reportFrom(false) }

// reportFrom reports the courier at the customers' door, which counts as every restaurant's too, or a kilometre from it.
func (c courier) reportFrom(afar bool) bool {
	at := c.w.Point
	if afar {
		at.Lat += 1000.0 / metersPerDegree
	}
	call := c.once(history.Call{Kind: history.Position, Afar: afar}, func(*history.Call, string) error {
		return c.ReportPosition(c.actor.ID, api.Position{Point: api.At(at.Lat, at.Lng)})
	})
	return call.Outcome == history.Done
}

// work answers the courier's offer or does their job, and tells whether that succeeded.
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

// ignores tells whether the courier leaves an offer or a job to its deadline. Once they do, they always do.
func (c courier) ignores(id string) bool {
	if c.w.mayGiveUp && c.random.chance(1) {
		c.ignored[id] = true
	}
	return c.ignored[id]
}

// answer accepts most offers. It declines a few at random, and all that are not for this run's restaurants.
func (c courier) answer(offer *api.Offer) bool {
	call := history.Call{Kind: history.AcceptOffer, Subject: offer.ChildIDs[0], Bundle: offer.ChildIDs}
	answer := "accept"
	if !slices.Contains(c.w.kitchens, offer.Stops[0].RestaurantID) || c.random.chance(5) {
		call.Kind = "declineOffer"
		answer = "decline"
	}
	call = c.retry(c.random, call, func(_ *history.Call, key string) error {
		return c.Do(http.MethodPost, "/couriers/"+c.actor.ID+"/offers/"+offer.OfferID+"/"+answer, key, nil, nil)
	})
	return call.Outcome == history.Done
}

func (c courier) carry(childID string) bool {
	// Only a courier who has reported from the restaurant is paid if it has no food.
	if c.random.chance(50) {
		c.report()
	}
	steps := []order.Action{order.Collect, order.Deliver}
	switch {
	case c.random.chance(3):
		steps = []order.Action{order.Release}
	case c.random.chance(5):
		steps[0] = order.Undeliverable
	case c.random.chance(10):
		c.take(childID, order.Collect)
		return c.giveUp(childID)
	}
	return c.take(childID, steps...)
}

// take takes some steps with pauses between them, and tells whether the last succeeded.
func (c courier) take(childID string, steps ...order.Action) (moved bool) {
	for _, step := range steps {
		if !pause(c.w.working, c.random.upTo(300*time.Millisecond)) {
			break
		}
		if step == order.Deliver {
			moved = c.deliver(childID)
		} else {
			moved = c.act(c.random, childID, step).Outcome == history.Done
		}
	}
	return moved
}

// giveUp reports a failed delivery: from the door or from afar, with or without a wait, and for any cause.
func (c courier) giveUp(childID string) bool {
	var body api.ActionBody
	if c.w.isAtVersion2() {
		body.Cause = []string{"", "", "", history.Refused, history.Accident}[c.random.IntN(5)]
	}
	c.report()
	if c.random.chance(60) {
		pause(c.w.working, doorWaitSeconds*time.Second+c.random.upTo(200*time.Millisecond))
	}
	if c.random.chance(25) {
		c.reportFrom(true)
		defer c.report()
	}
	return c.actWith(c.random, childID, order.Undeliverable, body).Outcome == history.Done
}
