package replay

import (
	"fmt"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// courier is one shift and its app. A courier cannot be turned round on the way, and waits where the last move ended.
type courier struct {
	*mdrp.Courier
	id  string
	app *client.Caller

	move    mdrp.Move // the latest move
	arrives float64   // when that move ends
	freeAt  float64
	job     *job
}

// job is one or more accepted offers from one restaurant.
type job struct {
	meals      []*meal // in the sequence of the drop-offs
	assignedAt float64
	journey    *mdrp.Journey // once it has been collected
}

func newCouriers(day *mdrp.Day, tiffin *client.Client) []*courier {
	couriers := make([]*courier, len(day.Couriers))
	for i, shift := range day.Couriers {
		id := partyID("courier", i)
		couriers[i] = &courier{
			Courier: shift,
			id:      id,
			app:     tiffin.As(order.Courier, id),
			move:    mdrp.Move{From: &shift.Place, To: &shift.Place},
			arrives: shift.OnAt,
			freeAt:  shift.OnAt,
		}
	}
	return couriers
}

func (s *simulation) enrol(c *courier) error {
	err := s.operator.PutCourier(c.id, c.id)
	if err == nil {
		err = s.declareShift(c)
	}
	if err != nil {
		return fmt.Errorf("enrol courier %s: %w", c.Name, err)
	}
	return nil
}

func (s *simulation) declareShift(c *courier) error {
	from := locate(s.day, c.move.To)
	return c.app.DeclareShift(c.id, api.Shift{
		StartsAt: instant(c.arrives),
		EndsAt:   instant(c.OffAt),
		From:     new(api.At(from.Lat, from.Lng)),
	})
}

// canTakeOffer tells whether a courier could take an offer: they are free, or have yet to collect.
func (c *courier) canTakeOffer(now float64) bool {
	if c.job != nil {
		return c.job.journey == nil
	}
	return c.freeAt <= now && now <= c.OffAt
}

// place is where a courier is, between the ends of a move if it is not over.
func (c *courier) place(now float64) *mdrp.Place {
	from, to := c.move.From, c.move.To
	if now >= c.arrives {
		return to
	}
	done := (now - c.move.At) / (c.arrives - c.move.At)
	return &mdrp.Place{X: from.X + done*(to.X-from.X), Y: from.Y + done*(to.Y-from.Y)}
}

// arrivalAt is when a courier who is standing still, or is on the way there, would be at a restaurant.
func (s *simulation) arrivalAt(c *courier, restaurant *mdrp.Place) float64 {
	if c.move.To == restaurant {
		return c.arrives
	}
	return s.now + s.day.TravelMinutes(c.move.To, restaurant)
}

func (s *simulation) goTo(c *courier, restaurant *mdrp.Place) {
	if c.move.To != restaurant {
		c.arrives = s.arrivalAt(c, restaurant)
		c.move = mdrp.Move{Courier: c.Courier, At: s.now, From: c.move.To, To: restaurant}
		c.freeAt = c.arrives
		s.solution.Moves = append(s.solution.Moves, c.move)
	}
}

// pickupOf is when a courier would collect a job. With Known it waits for the true ready times, and otherwise it
// uses only what the courier can know.
func (s *simulation) pickupOf(c *courier, j *job, readyTimes ReadyTimes) float64 {
	pickup := max(j.assignedAt, s.arrivalAt(c, j.meals[0].Restaurant)+s.day.PickupMinutes/2)
	for _, m := range j.meals {
		if readyTimes == Known {
			pickup = max(pickup, m.ReadyAt)
		}
	}
	return pickup
}

// collect takes a job's food if that is due. If the shift runs out first, it gives the job back.
func (s *simulation) collect(c *courier) error {
	j := c.job
	if j == nil || j.journey != nil {
		return nil
	}
	switch pickup := s.pickupOf(c, j, Known); {
	case s.now < min(pickup, c.OffAt):
		return nil
	case pickup > c.OffAt:
		s.unserved += len(j.meals)
		s.released++
		c.job = nil
		c.freeAt = pickup
		return s.actOnJob(c, j, order.Release, api.ActionBody{Reason: "shift_ended"})
	default:
		bundle := make([]*mdrp.Order, len(j.meals))
		for i, m := range j.meals {
			bundle[i] = m.Order
			m.pickupAt = pickup
		}
		j.journey = new(s.day.Carry(c.Courier, j.assignedAt, pickup, bundle))
		return s.actOnJob(c, j, order.Collect, api.ActionBody{})
	}
}

// deliver hands over whatever is due.
func (s *simulation) deliver(c *courier) error {
	j := c.job
	if j == nil || j.journey == nil {
		return nil
	}
	for i, m := range j.meals {
		if j.journey.Dropoffs[i].At > s.now {
			return nil
		}
		if !m.delivered {
			if err := s.handOver(c, m); err != nil {
				return err
			}
			m.delivered = true
			m.deliveredAt = j.journey.Dropoffs[i].At
			s.delivered++
		}
	}
	s.solution.Trips = append(s.solution.Trips, j.journey.Trip)
	s.solution.Moves = append(s.solution.Moves, j.journey.Moves...)
	c.job = nil
	c.move = j.journey.Moves[len(j.meals)-1]
	c.arrives = s.now
	c.freeAt = j.journey.FreeAt
	return nil
}

// handOver reports from the door first, or the delivery would be flagged.
func (s *simulation) handOver(c *courier, m *meal) error {
	if err := s.catchUp(); err != nil {
		return err
	}
	door := locate(s.day, &m.Place)
	if err := c.app.ReportPosition(c.id, api.Position{Point: api.At(door.Lat, door.Lng)}); err != nil {
		return fmt.Errorf("courier %s: report from a door: %w", c.Name, err)
	}
	return s.act(c.app, m, order.Deliver, api.ActionBody{})
}

func (s *simulation) actOnJob(c *courier, j *job, action order.Action, body api.ActionBody) error {
	for _, m := range j.meals {
		if err := s.act(c.app, m, action, body); err != nil {
			return err
		}
	}
	return nil
}
