package survey

import (
	"cmp"

	"tiffin/cell/browse"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// kitchens is what a survey needs from the state: the rules, and those of a cart's restaurants that exist.
type kitchens struct {
	rules       *rules.Rules
	restaurants []*catalog.Restaurant
	prepSeconds []int64 // for each restaurant
}

func kitchensOf(s *state.View, cart *order.Cart) kitchens {
	found := kitchens{rules: s.Rules()}
	for _, id := range cart.RestaurantIDs() {
		if restaurant := s.Restaurant(id); restaurant != nil {
			found.restaurants = append(found.restaurants, restaurant)
			found.prepSeconds = append(found.prepSeconds, s.Pace(restaurant).Seconds)
		}
	}
	return found
}

// surveyAndPrice reads the state once, so that the survey and the price are of the same
// cart and restaurants. It does the work afterwards, when it holds up no apply.
func (v *Surveyor) surveyAndPrice(request *raftfsm.Request) error {
	if err := command.Check(request.Command); err != nil {
		return err
	}
	var inputs *pricing.Inputs
	var found kitchens
	now := v.Now()
	v.Replica.View(func(s *state.View) {
		inputs = pricing.Read(s, request.Command, now)
		found = kitchensOf(s, inputs.Cart)
	})
	request.Survey = v.surveyCart(inputs.Cart, found, 0, now)
	request.Survey.Pricing = inputs.Price(&request.Survey)
	return nil
}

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
	var found kitchens
	v.Replica.View(func(s *state.View) { found = kitchensOf(s, cart) })
	return v.surveyCart(cart, found, quote.StartAt, v.Now())
}

// surveyCart measures each restaurant of a cart. For a scheduled order it also works out
// when cooking starts, unless a quote has fixed that as quotedStart.
func (v *Surveyor) surveyCart(cart *order.Cart, found kitchens, quotedStart, now logtime.Time) command.Survey {
	restaurants, cityRules := found.restaurants, found.rules
	to := cart.Address.Location
	survey := command.Survey{InCity: v.Browse.InCity(to)}
	earliestStart := cart.DeliverAt
	for i, restaurant := range restaurants {
		meters, delivers := v.Browse.Reach(restaurant, to)
		survey.Reaches = append(survey.Reaches, command.Reach{RestaurantID: restaurant.ID, Delivers: delivers, Meters: meters})
		earliestStart = min(earliestStart, browse.StartFor(cart.DeliverAt, found.prepSeconds[i], meters, cityRules))
	}
	isScheduled := cart.DeliverAt != 0
	if isScheduled {
		survey.StartAt = max(cmp.Or(quotedStart, earliestStart), now)
		survey.Slot, survey.SlotEnd = v.Browse.SlotOf(cart.DeliverAt, cityRules)
	}

	for i, restaurant := range restaurants {
		reach := &survey.Reaches[i]
		if isScheduled {
			reach.Closed = !v.Browse.Serves(restaurant, survey.StartAt, found.prepSeconds[i], cityRules)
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
