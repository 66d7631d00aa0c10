package api

import (
	"time"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// The operations with which anyone can find a restaurant.
var (
	Browse = declare(Operation[None, Listings]{
		Route: Route{
			Name:   "browse",
			Method: get,
			Path:   "/restaurants",
			City:   CityAtQueryPoint,
			Cache:  CacheBriefly,
			Parameters: []Parameter{
				query("lat", Latitude, "The latitude of the delivery address.").required(exampleDoor.Lat),
				query("lng", Longitude, "The longitude of the delivery address.").required(exampleDoor.Lng),
				atTime,
				query("orderable", Boolean, "Leaves out the restaurants that would refuse an order."),
				cursor,
				limit(UsualListings, MostListings),
			},
			Section: catalogueSection,
			Summary: "List the restaurants that deliver to a point",
			Description: "Open restaurants come first, and among them the quickest. For a point outside every city the list is " +
				"empty. A change to a restaurant shows within 10 seconds.",
		},
		ExampleReply: Listings{Restaurants: []Listing{exampleListing}},
	})

	GetRestaurant = declare(Operation[None, Restaurant]{
		Route: Route{
			Name:       "getRestaurant",
			Method:     get,
			Path:       "/restaurants/{id}",
			City:       CityInPartyID,
			Parameters: []Parameter{atTime},
			Section:    catalogueSection,
			Summary:    "Read a restaurant",
			Description: "To show the menu, fetch the version that `menuVersion` names, and mark the `unavailableItems` on it " +
				"as sold out.",
		},
		ExampleReply: Restaurant{
			Listing:          exampleListing,
			Premises:         examplePremises,
			UnavailableItems: []string{"rava"},
			ClosesAt:         minute(570),
		},
	})

	ListSlots = declare(Operation[None, Slots]{
		Route: Route{
			Name:   "listSlots",
			Method: get,
			Path:   "/restaurants/{id}/slots",
			City:   CityInPartyID,
			Parameters: []Parameter{
				query("lat", Latitude, "The latitude of the delivery address.").required(exampleDoor.Lat),
				query("lng", Longitude, "The longitude of the delivery address.").required(exampleDoor.Lng),
				query("from", DateTime, "The earliest time to list. The default is now."),
				limit(48, 1000),
			},
			Section:     catalogueSection,
			Summary:     "List the times for which an order can be scheduled",
			Description: "To schedule an order, use a slot's `startsAt` as the cart's `deliverAt`.",
		},
		ExampleReply: Slots{
			Slots: []Slot{
				{StartsAt: minute(60), EndsAt: minute(90), Free: 12},
				{StartsAt: minute(90), EndsAt: minute(120), Free: 40},
			},
		},
	})
)

// BrowseLife is how long a router, and then an app, may keep a list of restaurants.
const BrowseLife = 2 * time.Second

// Listing is a restaurant as it appears in a list.
type Listing struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Kind string `json:"kind" enum:"RestaurantKind"`
	// The address of the restaurant's picture, if it has one.
	ImageURL string `json:"imageUrl,omitempty"`
	// The estimated time to deliver to the point in the request or, without a point, to the restaurant's own door.
	ETAMinutes int `json:"etaMinutes"`
	// True if the restaurant is within its opening hours and is not paused.
	Open   bool `json:"open"`
	Busy   bool `json:"busy"`
	Paused bool `json:"paused"`
	// True if the restaurant is open, has a menu, and is not full.
	Orderable bool `json:"orderable"`
	// The version of the current menu, or 0 if none has been published.
	MenuVersion int `json:"menuVersion"`
}

// Listings is a page of the restaurants that deliver to a point.
type Listings struct {
	Restaurants []Listing `json:"restaurants"`
	NextCursor  *string   `json:"nextCursor"`
}

// Restaurant is a restaurant's profile, and its state at a given time.
type Restaurant struct {
	Listing
	Premises
	// The ids of the items that are sold out.
	UnavailableItems []string `json:"unavailableItems"`
	// True if an operator has retired the restaurant, which is then in no list.
	Retired bool `json:"retired,omitzero"`
	// When the restaurant next opens, if it is closed.
	OpensAt logtime.Time `json:"opensAt,omitzero"`
	// When the restaurant next closes, if it is open.
	ClosesAt logtime.Time `json:"closesAt,omitzero"`
	// The restaurant's own pause, while one is in force.
	Pause *catalog.Pause `json:"pause,omitempty"`
}

// Slots is a list of delivery slots, earliest first.
type Slots struct {
	Slots []Slot `json:"slots"`
}

// Slot is a period for which an order can be scheduled.
type Slot struct {
	StartsAt logtime.Time `json:"startsAt"`
	EndsAt   logtime.Time `json:"endsAt"`
	// How many more orders the slot can take. It is absent if there is no limit.
	Free int64 `json:"free,omitzero"`
}

var atTime = query("at", DateTime, "The time to ask about, in the past or the future. The default is now.")
