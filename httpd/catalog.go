package httpd

import (
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.PutRestaurant, putRestaurant)
	handle(api.PutHours, putHours)
	handle(api.PutMenu, putMenu)
	handle(api.PutAvailability, putAvailability)
	handle(api.PauseRestaurant, pauseRestaurant)
}

func putRestaurant(c *call, body api.RestaurantBody) (api.SavedRestaurant, error) {
	profile, err := body.Profile()
	if err != nil {
		return api.SavedRestaurant{}, err
	}
	outcome, err := c.submit(&command.PutRestaurant{ID: c.param("id"), Profile: profile})
	if err != nil {
		return api.SavedRestaurant{}, err
	}
	return view.SavedRestaurant(outcome.Restaurant), nil
}

func putHours(c *call, body api.HoursBody) (api.HoursBody, error) {
	body.Hours = strings.TrimSpace(body.Hours)
	if body.Hours == "" {
		return body, refusal.New(refusal.InvalidRequest, "hours: is required; for always open, give 24/7")
	}
	_, err := c.submit(&command.SetHours{RestaurantID: c.param("id"), Hours: body.Hours})
	return body, err
}

func putMenu(c *call, body api.MenuBody) (api.Published, error) {
	items, err := body.Priced()
	if err != nil {
		return api.Published{}, err
	}
	outcome, err := c.submit(&command.PutMenu{RestaurantID: c.param("id"), Items: items})
	return api.Published{MenuVersion: outcome.MenuVersion}, err
}

func putAvailability(c *call, body api.Availability) (api.Availability, error) {
	if body.Available == nil {
		return body, refusal.New(refusal.InvalidRequest, "available: is required")
	}
	_, err := c.submit(&command.SetAvailability{
		RestaurantID: c.param("id"),
		ItemID:       c.param("itemId"),
		Available:    *body.Available,
		Until:        body.Until,
	})
	return body, err
}

func pauseRestaurant(c *call, body api.PauseBody) (api.PauseBody, error) {
	return body, c.setPause(c.param("id"), body)
}

// setPause pauses or resumes a restaurant or, if restaurantID is empty, the whole city.
func (c *call) setPause(restaurantID string, body api.PauseBody) error {
	if body.Paused == nil {
		return refusal.New(refusal.InvalidRequest, "paused: is required")
	}
	pause := catalog.Pause{Paused: *body.Paused, Until: body.Until}
	_, err := c.submit(&command.SetPause{RestaurantID: restaurantID, Pause: pause})
	return err
}
