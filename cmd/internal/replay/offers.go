package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tiffin/cmd/internal/replay/mdrp"
	"tiffin/httpd/api"
)

// maxRoundsPerMinute bounds how often a declined order is passed on within one minute.
const maxRoundsPerMinute = 8

// dispatch brings the free couriers online, and has them answer what the cell offers.
func (s *simulation) dispatch(ctx context.Context) error {
	free := s.freeCouriers()
	if s.unserved == 0 || len(free) == 0 {
		return nil
	}
	if err := s.catchUp(); err != nil {
		return err
	}
	if err := concurrently(ctx, free, s.reportPosition); err != nil {
		return err
	}
	for range maxRoundsPerMinute {
		declinedBefore := s.declined
		if err := s.playRound(ctx); err != nil || s.declined == declinedBefore {
			return err
		}
	}
	return nil
}

func (s *simulation) freeCouriers() []*courier {
	return slices.DeleteFunc(slices.Clone(s.couriers), func(c *courier) bool { return !c.isFree(s.now) })
}

func (s *simulation) reportPosition(c *courier) error {
	at := locate(s.day, c.at)
	if err := c.app.ReportPosition(c.id, api.Position{Point: api.At(at.Lat, at.Lng), ShiftEndsAt: instant(c.OffAt)}); err != nil {
		return fmt.Errorf("courier %s: report a position: %w", c.Name, err)
	}
	return nil
}

func (s *simulation) playRound(ctx context.Context) error {
	if err := s.step(); err != nil {
		return err
	}
	free := s.freeCouriers()
	if err := concurrently(ctx, free, (*courier).lookForOffer); err != nil {
		return err
	}
	for _, c := range free {
		if c.offer != nil {
			if err := s.answer(c); err != nil {
				return fmt.Errorf("courier %s: offer %s: %w", c.Name, c.offer.OfferID, err)
			}
		}
	}
	return nil
}

func (c *courier) lookForOffer() error {
	shown, err := c.app.Courier(c.id)
	switch {
	case err != nil:
		return fmt.Errorf("courier %s: look for an offer: %w", c.Name, err)
	case shown.Status == "OFFLINE":
		// Playing on would give another solution than the day's own.
		return fmt.Errorf("courier %s is offline just after reporting a position; the cell may have changed leader", c.Name)
	}
	c.offer = shown.Offer
	return nil
}

func (s *simulation) answer(c *courier) error {
	j, err := s.jobOffered(c)
	if err != nil {
		return err
	}
	accept := s.expectedPickup(c, j) <= c.OffAt
	if err := c.app.AnswerOffer(c.id, c.offer.OfferID, accept); err != nil {
		return err
	}
	if accept {
		c.job = j
		s.unserved -= len(j.meals)
	} else {
		s.declined++
	}
	return nil
}

// jobOffered works out the job that a courier would have by accepting their offer now.
func (s *simulation) jobOffered(c *courier) (*job, error) {
	var meals []*meal
	var bundle []*mdrp.Order
	for _, stop := range c.offer.Stops {
		if stop.Kind != api.StopDropoff {
			continue
		}
		switch m := s.byChild[stop.ChildID]; {
		case m == nil || m.delivered:
			return nil, fmt.Errorf("child %q is not waiting for a courier", stop.ChildID)
		case len(meals) > 0 && m.kitchen != meals[0].kitchen:
			return nil, errors.New("it bundles the orders of several restaurants, which the problem forbids")
		default:
			meals, bundle = append(meals, m), append(bundle, m.Order)
		}
	}
	if len(meals) == 0 || len(meals) != len(c.offer.ChildIDs) {
		return nil, fmt.Errorf("it has %d drop-offs for %d children", len(meals), len(c.offer.ChildIDs))
	}
	return &job{Journey: s.day.Travel(c.Courier, c.at, s.now, bundle), meals: meals}, nil
}

// expectedPickup uses only what the courier can know: a ready time that no kitchen has
// stated is no reason to decline.
func (s *simulation) expectedPickup(c *courier, j *job) float64 {
	if s.readyTimes == Known {
		return j.PickupAt
	}
	return s.day.EarliestPickup(c.at, j.meals[0].Restaurant, s.now)
}
