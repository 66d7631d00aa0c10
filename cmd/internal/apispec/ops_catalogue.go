package main

import (
	"net/http"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

var (
	premises    = api.Premises{Location: counter, RadiusMeters: 5000, Hours: "Mo-Su 07:00-22:30", PrepSeconds: 900, MaxActiveOrders: 40}
	soldOut     = api.Availability{Available: new(false), Until: minute(240)}
	pause       = api.PauseBody{Paused: new(true), Until: minute(30)}
	atOtherTime = query("at", aTime, "The time to ask about, past or future. By default it is now.")

	tagged      = map[string]header{"ETag": {Description: "For `If-None-Match`.", Required: true, Schema: aString}}
	notModified = response{Description: "The caller's copy is current.", Headers: tagged}
)

var catalogue = section{tag{"Catalogue", "Restaurants, warehouses and their menus."}, map[string]operation{
	"browse": {
		summary: "List the restaurants that deliver to a point",
		about:   "Open ones come first, and then the quickest. Outside every city the list is empty. A change shows within 10 seconds.",
		parameters: append(point("the door"),
			atOtherTime, query("orderable", aBoolean, "Leaves out those that would refuse a cart."), cursor, limit(api.UsualListings, api.MostListings)),
		reply: api.Listings{Restaurants: []api.Listing{listing}},
	},
	"getRestaurant": {
		summary:    "Read a restaurant",
		about:      "Fetch its menu by the `menuVersion`, and mark the `unavailableItems` on it.",
		parameters: with(atOtherTime),
		reply:      api.Restaurant{Listing: listing, Premises: premises, UnavailableItems: []string{"rava"}, ClosesAt: minute(570)},
	},
	"getMenu": {
		summary:    "Read one version of a menu",
		about:      "A version never changes, so it may be cached for a year.",
		parameters: with(ifNoneMatch),
		reply:      menu, headers: tagged,
		others: map[int]response{http.StatusNotModified: notModified},
	},
	"listSlots": {
		summary:    "List the times for which an order can be scheduled",
		about:      "A slot's `startsAt` can be a cart's `deliverAt`.",
		parameters: append(point("the door"), query("from", aTime, "The earliest time. By default it is now."), limit(48, 1000)),
		reply:      api.Slots{Slots: []api.Slot{{StartsAt: minute(60), EndsAt: minute(90), Free: 12}, {StartsAt: minute(90), EndsAt: minute(120), Free: 40}}},
	},
	"putRestaurant": {
		summary:  "Add or replace a restaurant",
		about:    "Whatever is left out goes back to its default. The menu stays.",
		body:     api.RestaurantBody{Name: restaurantName, Point: api.At(counter.Lat, counter.Lng), Hours: premises.Hours, MaxActiveOrders: premises.MaxActiveOrders},
		reply:    api.SavedRestaurant{ID: restaurantID, Name: restaurantName, Kind: catalog.KindRestaurant, MenuVersion: menuVersion, Premises: premises},
		refusals: codes(refusal.OutOfZone),
	},
	"putMenu": {
		summary:  "Publish a menu",
		about:    "Carts and quotes of the version before become stale. The same menu again makes no new version.",
		body:     api.NewMenuBody(menu.Items),
		reply:    api.Published{MenuVersion: menuVersion},
		refusals: codes(refusal.InvalidMenu),
	},
	"putAvailability": {
		summary: "Mark an item as sold out, or as available",
		about:   "It makes no new version of the menu.",
		body:    soldOut, reply: soldOut,
	},
	"pauseRestaurant": {
		summary: "Pause or resume a restaurant's new orders",
		about:   "Orders that are under way or scheduled go on.",
		body:    pause, reply: pause,
	},
}}
