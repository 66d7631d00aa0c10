package cell

import (
	"cmp"
	"crypto/rand"

	"tiffin/cell/browse"
	"tiffin/cell/surge"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// measure does a request's geometry and local times, which an apply may not. For a cart it only
// gathers facts: the verdict is the apply's, so that a repeated request still gets its first answer.
func (r *reign) measure(request *raftfsm.Request) error {
	switch command := request.Command.(type) {
	case *raftfsm.MakeQuote:
		request.Survey = r.survey(&command.Cart, 0)
	case *raftfsm.Place:
		if command.Cart != nil {
			request.Survey = r.survey(command.Cart, 0)
		} else {
			request.Survey = r.surveyAgain(command.QuoteID)
		}
	case *raftfsm.Reassign:
		request.Survey.CourierSeconds = r.courierSeconds(command.CourierID, command.ID)
	case *raftfsm.SetAccess:
		request.Survey.WallClock = logtime.Of(r.WallClock())
	case *raftfsm.OpenGroup:
		request.Survey = raftfsm.Survey{InCity: r.browse.InCity(command.Address.Location), Invitation: rand.Text()}
	case *raftfsm.RemoveMember:
		request.Survey.Invitation = rand.Text()
	case *raftfsm.PutGroupItems:
		cart := r.groupCart(command.ID)
		cart.Lines = command.Lines
		request.Survey = r.survey(cart, 0)
	case *raftfsm.QuoteGroup:
		request.Survey = r.survey(r.groupCart(command.ID), 0)
	case *raftfsm.PutRestaurant:
		return r.checkPlace(&command.Profile)
	}
	return nil
}

// groupCart is empty if there is no such group.
func (r *reign) groupCart(id order.ID) *order.Cart {
	var group *raftfsm.Group
	r.View(func(s *raftfsm.State) { group = s.Group(id) })
	return cmp.Or(group, &raftfsm.Group{}).Cart()
}

// surveyAgain is for a restaurant that has closed since the quote.
func (r *reign) surveyAgain(quoteID order.ID) raftfsm.Survey {
	var quote *order.Quote
	if r.View(func(s *raftfsm.State) { quote = s.Quote(quoteID) }); quote == nil {
		return raftfsm.Survey{}
	}
	cart := &order.Cart{Address: quote.Address, DeliverAt: quote.DeliverAt}
	for i := range quote.Plan.Parts {
		cart.Lines = append(cart.Lines, order.CartLine{RestaurantID: quote.Plan.Parts[i].RestaurantID})
	}
	return r.survey(cart, quote.StartAt)
}

// survey works out when a scheduled order starts, unless a quote has fixed that.
func (r *reign) survey(cart *order.Cart, quotedStart logtime.Time) raftfsm.Survey {
	var restaurants []*catalog.Restaurant
	var prepSeconds []int64
	var cityRules *rules.Rules
	ids, now := cart.RestaurantIDs(), r.Now()
	r.View(func(s *raftfsm.State) {
		cityRules = s.Rules()
		for _, id := range ids {
			if restaurant := s.Restaurant(id); restaurant != nil {
				restaurants, prepSeconds = append(restaurants, restaurant), append(prepSeconds, s.Pace(restaurant).Seconds)
			}
		}
	})
	survey, start := raftfsm.Survey{InCity: r.browse.InCity(cart.Address.Location)}, cart.DeliverAt
	for i, restaurant := range restaurants {
		meters, delivers := r.browse.Reach(restaurant, cart.Address.Location)
		survey.Reaches = append(survey.Reaches, raftfsm.Reach{RestaurantID: restaurant.ID, Delivers: delivers, Meters: meters})
		start = min(start, browse.StartFor(cart.DeliverAt, prepSeconds[i], meters, cityRules))
	}
	if cart.DeliverAt != 0 {
		survey.StartAt, survey.Slot = max(cmp.Or(quotedStart, start), now), r.browse.SlotOf(cart.DeliverAt, cityRules)
	}
	for i, restaurant := range restaurants {
		reach := &survey.Reaches[i]
		if cart.DeliverAt != 0 {
			reach.Closed = !r.browse.Serves(restaurant, survey.StartAt, cart.DeliverAt, cityRules)
		} else {
			reach.Closed = !r.browse.TakesOrders(restaurant, now, cityRules)
		}
		kitchen := geoindex.Point(restaurant.Profile.Location)
		if reach.Delivers && survey.InCity {
			reach.RoadSeconds, _ = r.roads.FromKitchen(kitchen, geoindex.Point(cart.Address.Location))
		}
		if raftfsm.StartsSoon(survey.StartAt, now) {
			reach.SurgePercent, reach.Shortage = r.surge.Percent(kitchen, cityRules), r.dispatcher.Shortage(kitchen)
		}
	}
	return survey
}

// courierSeconds is how long a courier needs to reach a child's restaurant, or a guess for one who is offline.
func (r *reign) courierSeconds(courierID string, id order.ChildID) (seconds int64) {
	const guess = 600
	position, online := r.Position(courierID, r.Now())
	r.View(func(s *raftfsm.State) {
		o, seq := s.Order(id.Order), max(id.Seq, 1)
		if seconds = guess; online && o != nil && seq <= len(o.Children) {
			kitchen := geoindex.Point(s.Restaurant(o.Part(seq).RestaurantID).Profile.Location)
			seconds = s.Rules().TravelSeconds(int64(geoindex.Meters(position.Point, kitchen)))
		}
	})
	return seconds
}

// measureSurge counts only children whose food is nearly due, since the others are not waiting for a courier yet.
func (r *reign) measureSurge() {
	const dueWithinSeconds = 300
	demand := surge.Demand{Now: r.Now(), Positions: r.positions}
	r.View(func(s *raftfsm.State) {
		if demand.Rules = s.Rules(); demand.Rules.SurgeMaxPercent == 0 {
			return
		}
		demand.Busy = s.BusyCouriers()
		for o, seq := range s.Waiting {
			if o.Child(seq).ReadyAt <= demand.Now.Plus(dueWithinSeconds) {
				demand.Pickups = append(demand.Pickups, geoindex.Point(s.Restaurant(o.Part(seq).RestaurantID).Profile.Location))
			}
		}
	})
	r.surge.Update(demand)
}

func (n *Node) checkPlace(profile *catalog.Profile) error {
	if err := profile.Check(); err != nil {
		return err
	}
	if profile.Zone != nil {
		if _, err := geoindex.ParseZone(profile.Zone); err != nil {
			return refusal.New(refusal.InvalidRequest, "zone: %v", err)
		}
	}
	if !n.browse.InCity(profile.Location) {
		return refusal.New(refusal.OutOfZone, "lat, lng: %v, %v lies outside the city %s", profile.Location.Lat, profile.Location.Lng, n.config.City.ID)
	}
	return nil
}
