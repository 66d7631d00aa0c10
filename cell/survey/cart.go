package survey

import (
	"cmp"

	"tiffin/cell/browse"
	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// surveyQuote measures a quote's cart again, since a restaurant may have closed since the quote was made.
func (v *Surveyor) surveyQuote(quoteID order.ID) command.Survey {
	var quote *order.Quote
	v.Replica.View(func(s *state.View) { quote = s.Quote(quoteID) })
	if quote == nil {
		return command.Survey{}
	}
	cart := &order.Cart{Address: quote.Address, DeliverAt: quote.DeliverAt}
	for i := range quote.Plan.Parts {
		cart.Lines = append(cart.Lines, order.CartLine{RestaurantID: quote.Plan.Parts[i].RestaurantID})
	}
	return v.surveyCart(cart, quote.StartAt)
}

// surveyCart measures each restaurant of a cart. For a scheduled order it also works out
// when cooking starts, unless a quote has fixed that as quotedStart.
func (v *Surveyor) surveyCart(cart *order.Cart, quotedStart logtime.Time) command.Survey {
	var restaurants []*catalog.Restaurant
	var prepSeconds []int64
	var cityRules *rules.Rules
	ids := cart.RestaurantIDs()
	now := v.Now()
	v.Replica.View(func(s *state.View) {
		cityRules = s.Rules()
		for _, id := range ids {
			if restaurant := s.Restaurant(id); restaurant != nil {
				restaurants = append(restaurants, restaurant)
				prepSeconds = append(prepSeconds, s.Pace(restaurant).Seconds)
			}
		}
	})

	to := cart.Address.Location
	survey := command.Survey{InCity: v.Browse.InCity(to)}
	earliestStart := cart.DeliverAt
	for i, restaurant := range restaurants {
		meters, delivers := v.Browse.Reach(restaurant, to)
		survey.Reaches = append(survey.Reaches, command.Reach{RestaurantID: restaurant.ID, Delivers: delivers, Meters: meters})
		earliestStart = min(earliestStart, browse.StartFor(cart.DeliverAt, prepSeconds[i], meters, cityRules))
	}
	isScheduled := cart.DeliverAt != 0
	if isScheduled {
		survey.StartAt = max(cmp.Or(quotedStart, earliestStart), now)
		survey.Slot = v.Browse.SlotOf(cart.DeliverAt, cityRules)
	}

	for i, restaurant := range restaurants {
		reach := &survey.Reaches[i]
		if isScheduled {
			reach.Closed = !v.Browse.Serves(restaurant, survey.StartAt, cart.DeliverAt, cityRules)
		} else {
			reach.Closed = !v.Browse.TakesOrders(restaurant, now, cityRules)
		}
		kitchen := geoindex.Point(restaurant.Profile.Location)
		if reach.Delivers && survey.InCity {
			reach.RoadSeconds, _ = v.Roads.FromKitchen(kitchen, geoindex.Point(to))
		}
		if state.StartsSoon(survey.StartAt, now) {
			reach.SurgePercent = v.surge.Percent(kitchen, cityRules)
			reach.Shortage = v.Shortage(kitchen)
		}
	}
	return survey
}
