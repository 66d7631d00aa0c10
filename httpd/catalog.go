package httpd

import (
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func putRestaurant(c *call) (any, error) {
	var body api.RestaurantBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	profile, err := body.Profile()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.PutRestaurant{ID: c.param("id"), Profile: profile})
	if err != nil {
		return nil, err
	}
	return view.SavedRestaurant(outcome.Restaurant), nil
}

func putMenu(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	var body api.MenuBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	items, err := body.Priced()
	if err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.PutMenu{RestaurantID: restaurant.ID, Items: items})
	return api.Published{MenuVersion: outcome.MenuVersion}, err
}

func putAvailability(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	var body api.Availability
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Available == nil {
		return nil, refusal.New(refusal.InvalidRequest, "available: is required")
	}
	_, err = c.submit(&raftfsm.SetAvailability{RestaurantID: restaurant.ID, ItemID: c.param("itemId"), Available: *body.Available, Until: body.Until})
	return body, err
}

func pauseRestaurant(c *call) (any, error) {
	restaurant, err := c.party(order.Restaurant)
	if err != nil {
		return nil, err
	}
	return c.pause(restaurant.ID)
}

func pauseCity(c *call) (any, error) { return c.pause("") }

func (c *call) pause(restaurantID string) (any, error) {
	var body api.PauseBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Paused == nil {
		return nil, refusal.New(refusal.InvalidRequest, "paused: is required")
	}
	_, err := c.submit(&raftfsm.SetPause{RestaurantID: restaurantID, Pause: catalog.Pause{Paused: *body.Paused, Until: body.Until}})
	return body, err
}

func getCityPause(c *call) (any, error) {
	return c.readLatest(func(v view.Viewer) (any, error) {
		if pause := v.State.CityPause(); pause.HoldsAt(v.Now) {
			return pause, nil
		}
		return catalog.Pause{}, nil
	})
}
