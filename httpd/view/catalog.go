// Package view shows the state in the API's terms, and decides what each role sees of it.
package view

import (
	"cmp"

	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// Viewer is somebody looking at a city at one instant. What it returns outlives the state's lock.
type Viewer struct {
	State *raftfsm.State
	Actor order.Actor
	Now   logtime.Time
}

// SavedRestaurant is a restaurant as a write left it.
func SavedRestaurant(restaurant *catalog.Restaurant) api.SavedRestaurant {
	profile := &restaurant.Profile
	return api.SavedRestaurant{ID: restaurant.ID, Name: profile.Name, Kind: profile.Kind, MenuVersion: restaurant.MenuVersion, Premises: Premises(profile)}
}

// Premises is a profile as a card shows it.
func Premises(profile *catalog.Profile) api.Premises {
	shown := api.Premises{
		Location:        profile.Location,
		Zone:            profile.Zone,
		Hours:           cmp.Or(profile.Hours, "24/7"),
		PrepSeconds:     profile.PrepSeconds,
		MaxActiveOrders: profile.MaxActiveOrders, Thresholds: profile.Thresholds,
	}
	if len(profile.Zone) == 0 {
		shown.RadiusMeters = profile.RadiusMeters
	}
	return shown
}

// Menu is one version of a menu, or nil.
func (v Viewer) Menu(restaurantID string, version int) *api.Menu {
	menu := v.State.Menu(restaurantID, version)
	if menu == nil {
		return nil
	}
	return &api.Menu{RestaurantID: restaurantID, MenuVersion: menu.Version, Currency: v.State.City().Currency, Items: menu.Items}
}
