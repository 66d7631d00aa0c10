// Package view shows the state in the API's terms, and decides what each role sees of it.
package view

import (
	"cmp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// Viewer shows a city's state to one actor at one instant. Its results stay valid after the state's lock is released.
type Viewer struct {
	State *state.View
	Actor order.Actor
	Now   logtime.Time
	// Money is needed only for notifications.
	Money configs.MoneyStyle
}

// SavedRestaurant is the reply to a write to a restaurant.
func SavedRestaurant(restaurant *catalog.Restaurant) api.SavedRestaurant {
	profile := &restaurant.Profile
	return api.SavedRestaurant{
		ID:          restaurant.ID,
		Name:        profile.Name,
		Kind:        profile.Kind,
		ImageURL:    profile.ImageURL,
		MenuVersion: restaurant.MenuVersion,
		Premises:    Premises(profile),
	}
}

// Premises shows a restaurant's location, delivery area, hours and capacity.
func Premises(profile *catalog.Profile) api.Premises {
	shown := api.Premises{
		Location:        profile.Location,
		Zone:            profile.Zone,
		Hours:           cmp.Or(profile.Hours, "24/7"),
		PrepSeconds:     profile.PrepSeconds,
		MaxActiveOrders: profile.MaxActiveOrders,
		Thresholds:      profile.Thresholds,
	}
	if len(profile.Zone) == 0 {
		shown.RadiusMeters = profile.RadiusMeters
	}
	return shown
}

// Menu shows one version of a menu, or returns nil if there is no such version.
func (v Viewer) Menu(restaurantID string, version int) *api.Menu {
	menu := v.State.Menu(restaurantID, version)
	if menu == nil {
		return nil
	}
	return &api.Menu{RestaurantID: restaurantID, MenuVersion: menu.Version, Currency: v.State.City().Currency, Items: menu.Items}
}
