package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tiffin/httpd/api"
)

// maxRoundsPerMinute bounds how often a declined order is passed on within one minute.
const maxRoundsPerMinute = 8

// dispatch reports the positions of the couriers who could take an offer, and has them answer the cell's offers and
// suggestions.
func (s *simulation) dispatch(ctx context.Context) error {
	available := slices.DeleteFunc(slices.Clone(s.couriers), func(c *courier) bool { return !c.canTakeOffer(s.now) })
	if len(available) == 0 {
		return nil
	}
	if err := s.catchUp(); err != nil {
		return err
	}
	if err := concurrently(ctx, s.concurrency, available, s.reportPosition); err != nil {
		return err
	}
	for range maxRoundsPerMinute {
		declinedBefore := s.declined
		if err := s.playRound(); err != nil || s.declined == declinedBefore {
			return err
		}
	}
	return nil
}

func (s *simulation) reportPosition(c *courier) error {
	at := locate(s.day, c.place(s.now))
	if err := c.app.ReportPosition(c.id, api.Position{Point: api.At(at.Lat, at.Lng)}); err != nil {
		return fmt.Errorf("courier %s: report a position: %w", c.Name, err)
	}
	return nil
}

func (s *simulation) playRound() error {
	stepped, err := s.operator.StepClock(cityID, api.Clock{})
	if err != nil {
		return fmt.Errorf("run a round of dispatch: %w", err)
	}
	for _, id := range stepped.Couriers {
		if err := s.respond(s.byCourierID[id]); err != nil {
			return fmt.Errorf("courier %s: %w", s.byCourierID[id].Name, err)
		}
	}
	return nil
}

func (s *simulation) respond(c *courier) error {
	switch shown, err := c.app.Courier(c.id); {
	case err != nil:
		return fmt.Errorf("look for an offer: %w", err)
	case shown.Offer != nil:
		return s.answer(c, shown.Offer)
	case shown.Suggestion != nil && !s.IgnoreSuggestions && c.canTakeOffer(s.now):
		// They cannot be turned round, so they say when and where they will be free again.
		s.goTo(c, s.byKitchenID[shown.Suggestion.RestaurantID])
		if c.arrives <= c.OffAt {
			return s.declareShift(c)
		}
	}
	return nil
}

func (s *simulation) answer(c *courier, offer *api.Offer) error {
	j, err := s.jobOffered(c, offer)
	if err != nil {
		return fmt.Errorf("offer %s: %w", offer.OfferID, err)
	}
	// A courier who set off for a suggested place in this very minute still looks available to the cell.
	canCollect := c.canTakeOffer(s.now) && s.pickupOf(c, j, s.ReadyTimes) <= c.OffAt
	accept := canCollect && s.declineRandom.IntN(100) >= s.DeclinePercent
	if err := c.app.AnswerOffer(c.id, offer.OfferID, accept); err != nil {
		return fmt.Errorf("offer %s: %w", offer.OfferID, err)
	}
	if accept {
		c.job = j
		s.goTo(c, j.meals[0].Restaurant)
		s.unserved -= len(offer.ChildIDs)
	} else {
		s.declined++
	}
	return nil
}

// jobOffered is the job that a courier would have by accepting an offer now.
func (s *simulation) jobOffered(c *courier, offer *api.Offer) (*job, error) {
	j := &job{assignedAt: s.now}
	children := len(offer.ChildIDs)
	for _, stop := range offer.Stops {
		if stop.Kind != api.StopDropoff {
			continue
		}
		switch m := s.byChild[stop.ChildID]; {
		case m == nil || m.delivered:
			return nil, fmt.Errorf("child %q is not waiting for a courier", stop.ChildID)
		case len(j.meals) > 0 && m.kitchen != j.meals[0].kitchen:
			return nil, errors.New("it bundles the orders of several restaurants, which the problem forbids")
		default:
			j.meals = append(j.meals, m)
		}
	}
	if c.job != nil {
		children += len(c.job.meals)
	}
	if len(j.meals) == 0 || len(j.meals) != children {
		return nil, fmt.Errorf("it has %d drop-offs for %d children", len(j.meals), children)
	}
	return j, nil
}
