package cell

import (
	"tiffin/cell/browse"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// measure does a request's geometry, which an apply may not. For a cart it only gathers
// facts: the verdict is the apply's, so that a repeated request still gets its first answer.
func (n *Node) measure(request *raftfsm.Request) error {
	switch command := request.Command.(type) {
	case *raftfsm.MakeQuote:
		request.Survey = n.survey(&command.Cart)
	case *raftfsm.Place:
		if command.Cart != nil {
			request.Survey = n.survey(command.Cart)
		}
	case *raftfsm.PutRestaurant:
		return n.checkPlace(&command.Profile)
	}
	return nil
}

func (n *Node) survey(cart *order.Cart) raftfsm.Survey {
	var restaurants []*catalog.Restaurant
	ids := cart.RestaurantIDs()
	n.View(func(s *raftfsm.State) {
		for _, id := range ids {
			if restaurant := s.Restaurant(id); restaurant != nil {
				restaurants = append(restaurants, restaurant)
			}
		}
	})
	survey := raftfsm.Survey{InCity: n.browse.InCity(cart.Address.Location)}
	for _, restaurant := range restaurants {
		meters, delivers := n.browse.Reach(restaurant, cart.Address.Location)
		survey.Reaches = append(survey.Reaches, raftfsm.Reach{RestaurantID: restaurant.ID, Delivers: delivers, Meters: meters})
	}
	return survey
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

// Browse lists the restaurants that deliver to a point, quickest first. It measures as
// checkout does, so it promises no delivery that checkout would refuse.
func (n *Node) Browse(at catalog.Location) []browse.Match {
	var restaurants []*catalog.Restaurant
	var cityRules *rules.Rules
	n.View(func(s *raftfsm.State) {
		for restaurant := range s.Restaurants() {
			restaurants = append(restaurants, restaurant)
		}
		// A city that is yet to be founded has neither restaurants nor rules.
		if len(restaurants) > 0 {
			cityRules = s.Rules()
		}
	})
	return n.browse.Matches(restaurants, at, cityRules)
}
