package replay

import (
	"fmt"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/replay/mdrp"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// courier is one shift and its app. A free courier waits where the last move ended.
type courier struct {
	*mdrp.Courier
	id  string
	app *client.Caller

	at     *mdrp.Place
	freeAt float64
	offer  *api.Offer // as the app last showed it
	job    *job
}

// job is an accepted offer. Its times come from the true ready times, which the cell
// is never told ahead through a courier.
type job struct {
	mdrp.Journey
	meals     []*meal // in the sequence of the drop-offs
	collected bool
}

func newCouriers(day *mdrp.Day, tiffin *client.Client) []*courier {
	couriers := make([]*courier, len(day.Couriers))
	for i, shift := range day.Couriers {
		id := partyID("courier", i)
		couriers[i] = &courier{Courier: shift, id: id, app: tiffin.As(order.Courier, id), at: &shift.Place, freeAt: shift.OnAt}
	}
	return couriers
}

func (s *simulation) enrol(c *courier) error {
	if err := s.operator.PutCourier(c.id, c.id); err != nil {
		return fmt.Errorf("enrol courier %s: %w", c.Name, err)
	}
	return nil
}

func (c *courier) isFree(now float64) bool { return c.job == nil && c.freeAt <= now && now <= c.OffAt }

// work does whatever is due in a courier's job.
func (s *simulation) work(c *courier) error {
	switch j := c.job; {
	case j == nil || s.now < min(j.PickupAt, c.OffAt):
		return nil
	case j.PickupAt > c.OffAt:
		return s.giveBack(c)
	case !j.collected:
		if err := s.actOnJob(c, order.Collect, api.ActionBody{}); err != nil {
			return err
		}
		j.collected = true
	}
	return s.deliver(c)
}

// giveBack ends a shift that ran out while the courier waited for the food.
func (s *simulation) giveBack(c *courier) error {
	if err := s.actOnJob(c, order.Release, api.ActionBody{Reason: "shift_ended"}); err != nil {
		return err
	}
	s.solution.Moves = append(s.solution.Moves, c.job.Moves[0])
	s.unserved += len(c.job.meals)
	s.released++
	c.job, c.freeAt = nil, c.job.PickupAt // which is after the shift
	return nil
}

func (s *simulation) deliver(c *courier) error {
	j := c.job
	for i, m := range j.meals {
		if j.Dropoffs[i].At > s.now {
			return nil
		}
		if !m.delivered {
			if err := s.act(c.app, m, order.Deliver, api.ActionBody{}); err != nil {
				return err
			}
			m.delivered, c.at = true, &m.Place
			s.delivered++
		}
	}
	s.solution.Trips = append(s.solution.Trips, j.Trip)
	s.solution.Moves = append(s.solution.Moves, j.Moves...)
	c.job, c.freeAt = nil, j.FreeAt
	return nil
}

func (s *simulation) actOnJob(c *courier, action order.Action, body api.ActionBody) error {
	for _, m := range c.job.meals {
		if err := s.act(c.app, m, action, body); err != nil {
			return err
		}
	}
	return nil
}
