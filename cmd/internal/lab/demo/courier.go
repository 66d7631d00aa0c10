package demo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	reportWhileBusy = time.Second
	reportWhileIdle = 4 * time.Second
	answerTime      = time.Second
)

// courier is a simulated courier, who keeps no plan of their own. An event only says that something has changed, and
// they then ask what there is to do, so no outage or restart leaves them confused.
type courier struct {
	*simulation
	id    string
	app   *client.Caller
	place geoindex.Point
	job   *job // nil while free
	stale bool // whether job may be out of date
}

// job is the next place to ride to, for one child.
type job struct {
	childID string
	target  geoindex.Point
	action  order.Action // what to do there; 0: wait for the food
	code    string       // the hand-over code, if one is needed
}

func (s *simulation) runCourier(ctx context.Context, id string) {
	c := &courier{
		simulation: s,
		id:         id,
		app:        s.router.As(order.Courier, id),
		place:      s.town.somewhere(),
	}
	changed := make(chan struct{}, 1)
	s.actors.Go(func() {
		s.keepListening(ctx, c.app, "/couriers/"+id+"/events", func(api.Event) { notify(changed) })
	})
	for {
		if s.visitors.has(id) {
			s.visitors.awaitLeaving(ctx, id)
			c.stale = true
		}
		if err := c.work(ctx); err != nil && ctx.Err() == nil {
			c.stale = true
			// A job that has been taken away is not found.
			if !isOvertaken(err) && client.CodeOf(err) != refusal.NotFound {
				s.logRefusal(ctx, id, err)
			}
		}
		wait := reportWhileIdle
		started := time.Now()
		if c.job != nil || c.stale {
			wait = reportWhileBusy
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			c.stale = true
		case <-time.After(wait):
		}
		if c.job != nil {
			meters := time.Since(started).Minutes() * float64(s.town.rules.CourierMetersPerMinute)
			c.place = towards(c.place, c.job.target, meters)
		}
	}
}

// work does what is due where the courier stands.
func (c *courier) work(ctx context.Context) error {
	if err := c.app.ReportPosition(c.id, api.Position{Point: api.At(c.place.Lat, c.place.Lng)}); err != nil {
		return err
	}
	if c.stale {
		if err := c.catchUp(ctx); err != nil {
			return err
		}
		c.stale = false
	}
	if c.job == nil || c.job.action == 0 || c.place != c.job.target {
		return nil
	}
	_, err := c.app.Act(c.job.childID, c.job.action, api.ActionBody{Code: c.job.code})
	c.stale = true
	return err
}

// catchUp reads the courier's jobs, and answers their offer if they have one.
func (c *courier) catchUp(ctx context.Context) error {
	me, err := c.app.Courier(c.id)
	if err != nil {
		return err
	}
	c.job, err = c.nextJob(me.ChildIDs)
	if err != nil {
		return err
	}
	if me.Offer == nil || !pause(ctx, jitter(answerTime)) || c.visitors.has(c.id) {
		return nil
	}
	accept := !c.declinedOffer.isDue() && !c.leavesToVisitor(me.Offer)
	if err := c.app.AnswerOffer(c.id, me.Offer.OfferID, accept); err != nil {
		return err
	}
	if !accept && c.hasOrigin(me.Offer.ChildIDs[0], simulatedShown) {
		// Offers are not part of an order's stream, so only the courier can log this.
		c.log.add(entry{
			city:    c.town.ID,
			subject: me.Offer.ChildIDs[0],
			tone:    quiet,
			what:    courierName(c.id) + " passes on the offer",
		})
	}
	return nil
}

// leavesToVisitor tells whether to decline an offer so that a person can deliver their own order. That is so if
// they are playing a courier who is online.
func (c *courier) leavesToVisitor(offer *api.Offer) bool {
	return c.hasOrigin(offer.ChildIDs[0], external) && slices.ContainsFunc(c.visitors.all(), func(id string) bool {
		visitor, err := c.router.As(order.Courier, id).Courier(id)
		return err == nil && catalog.CityOf(id) == c.town.ID && visitor.Status != "OFFLINE"
	})
}

// nextJob returns the courier's next stop. A courier collects all of a bundle before delivering any of it.
func (c *courier) nextJob(childIDs []string) (next *job, err error) {
	for _, id := range childIDs {
		one, err := c.jobFor(id)
		if err != nil || one != nil && one.action != order.Deliver {
			return one, err
		}
		next = cmp.Or(next, one)
	}
	return next, nil
}

// jobFor returns nil if the child has ended meanwhile.
func (c *courier) jobFor(childID string) (*job, error) {
	seen, err := c.app.Order(childID)
	if err != nil {
		return nil, err
	}
	child := childOf(&seen, childID)
	if child == nil || seen.Address == nil {
		return nil, nil
	}
	if child.State == order.Collected.String() {
		door, err := seen.Address.Location("address.")
		delivery := &job{childID: childID, target: geoindex.Point(door), action: order.Deliver}
		if err == nil && child.NeedsCode {
			delivery.code, err = c.askForCode(childID)
		}
		return delivery, err
	}
	card, err := restaurantCard(c.app, child.RestaurantID)
	if err != nil {
		return nil, err
	}
	pickup := &job{childID: childID, target: geoindex.Point(card.Location)}
	if child.State == order.Ready.String() {
		pickup.action = order.Collect
	}
	return pickup, nil
}

// askForCode reads a hand-over code as support does, since a simulated courier meets nobody who could show it.
func (c *courier) askForCode(childID string) (string, error) {
	seen, err := c.router.As(order.Support, "demo").Order(childID)
	if err != nil {
		return "", err
	}
	return childOf(&seen, childID).HandoverCode, nil
}

// towards moves in a straight line, and stops exactly at the target.
func towards(from, target geoindex.Point, meters float64) geoindex.Point {
	left := geoindex.Meters(from, target)
	if meters >= left {
		return target
	}
	share := meters / left
	return geoindex.Point{Lat: from.Lat + (target.Lat-from.Lat)*share, Lng: from.Lng + (target.Lng-from.Lng)*share}
}

// notify wakes whoever waits on a channel with room for one, and never blocks.
func notify(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
