package api

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const (
	defaultRadiusMeters = 5000
	defaultPrepSeconds  = 900
)

// BrowseLife is how long a router, and then an app, may keep a list of restaurants.
const BrowseLife = 2 * time.Second

// RestaurantBody is the body of PUT /restaurants/{id}.
type RestaurantBody struct {
	Name string `json:"name"`
	Point
	Kind            string         `json:"kind,omitempty"`
	RadiusMeters    *int64         `json:"radiusMeters,omitempty"`
	Zone            jsontext.Value `json:"zone,omitempty"`
	Hours           string         `json:"hours,omitempty"`
	PrepSeconds     *int64         `json:"prepSeconds,omitempty"`
	MaxActiveOrders int64          `json:"maxActiveOrders,omitzero"`
	catalog.Thresholds
}

// Profile fills in the defaults.
func (b *RestaurantBody) Profile() (catalog.Profile, error) {
	location, err := b.Location("")
	if err != nil {
		return catalog.Profile{}, err
	}
	profile := catalog.Profile{
		Name:            b.Name,
		Kind:            cmp.Or(b.Kind, catalog.KindRestaurant),
		Location:        location,
		RadiusMeters:    *cmp.Or(b.RadiusMeters, new(int64(defaultRadiusMeters))),
		Hours:           strings.TrimSpace(b.Hours),
		PrepSeconds:     *cmp.Or(b.PrepSeconds, new(int64(defaultPrepSeconds))),
		MaxActiveOrders: b.MaxActiveOrders,
		Thresholds:      b.Thresholds,
	}
	if len(b.Zone) > 0 && b.Zone.Kind() != 'n' {
		zone := jsontext.Value(bytes.Clone(b.Zone))
		if err := zone.Format(jsontext.ReorderRawObjects(true)); err != nil {
			return profile, refusal.OfJSON(err)
		}
		profile.Zone = zone
	}
	return profile, nil
}

// Listing is a restaurant in a list of those that deliver to a point.
type Listing struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	ETAMinutes  int    `json:"etaMinutes"`
	Open        bool   `json:"open"`
	Busy        bool   `json:"busy"`
	Paused      bool   `json:"paused"`
	Orderable   bool   `json:"orderable"` // open, with a menu, and not full
	MenuVersion int    `json:"menuVersion"`
}

// Listings is the reply of GET /restaurants.
type Listings struct {
	Restaurants []Listing `json:"restaurants"`
	NextCursor  *string   `json:"nextCursor"`
}

// Restaurant is the reply of GET /restaurants/{id}. Its ETA is to its own door.
type Restaurant struct {
	Listing
	Premises
	UnavailableItems []string       `json:"unavailableItems"`
	OpensAt          logtime.Time   `json:"opensAt,omitzero"`
	ClosesAt         logtime.Time   `json:"closesAt,omitzero"`
	Pause            *catalog.Pause `json:"pause,omitempty"` // its own, while that holds
}

// SavedRestaurant is the reply of PUT /restaurants/{id}. It has nothing that changes by
// itself, so that a repeat under the same key gets the same reply.
type SavedRestaurant struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	MenuVersion int    `json:"menuVersion"`
	Premises
}

// Premises is where a restaurant is, how far it delivers and how it works.
type Premises struct {
	catalog.Location
	RadiusMeters    int64          `json:"radiusMeters,omitzero"`
	Zone            jsontext.Value `json:"zone,omitempty"`
	Hours           string         `json:"hours"`
	PrepSeconds     int64          `json:"prepSeconds"`
	MaxActiveOrders int64          `json:"maxActiveOrders,omitzero"`
	catalog.Thresholds
}

// MenuBody is the body of PUT /restaurants/{id}/menu.
type MenuBody struct {
	Items []ItemBody `json:"items"`
}

// ItemBody is an item whose price cannot be left out by mistake, and so sold for nothing.
type ItemBody struct {
	catalog.Item
	Price *int64 `json:"price"`
}

// NewMenuBody lists items for publishing.
func NewMenuBody(items []catalog.Item) MenuBody {
	body := MenuBody{Items: make([]ItemBody, len(items))}
	for i, item := range items {
		body.Items[i] = ItemBody{Item: item, Price: &item.Price}
	}
	return body
}

// Priced returns the items, once each has a price.
func (b *MenuBody) Priced() ([]catalog.Item, error) {
	items := make([]catalog.Item, len(b.Items))
	for i, item := range b.Items {
		if item.Price == nil {
			return nil, missing(fmt.Sprintf("items[%d].price", i))
		}
		items[i] = item.Item
		items[i].Price = *item.Price
	}
	return items, nil
}

// Published is the reply of PUT /restaurants/{id}/menu.
type Published struct {
	MenuVersion int `json:"menuVersion"`
}

// Menu is one version of a menu.
type Menu struct {
	RestaurantID string         `json:"restaurantId"`
	MenuVersion  int            `json:"menuVersion"`
	Currency     string         `json:"currency"`
	Items        []catalog.Item `json:"items,omitempty"`
}

// Availability is the body and the reply of PUT /restaurants/{id}/items/{itemId}/availability.
type Availability struct {
	Available *bool        `json:"available"`
	Until     logtime.Time `json:"until,omitzero"`
}

// PauseBody is the body and the reply of PUT /restaurants/{id}/pause and /cities/{id}/pause.
type PauseBody struct {
	Paused *bool        `json:"paused"`
	Until  logtime.Time `json:"until,omitzero"`
}

// Slots is the reply of GET /restaurants/{id}/slots.
type Slots struct {
	Slots []Slot `json:"slots"`
}

// Slot is a time for which an order can be scheduled.
type Slot struct {
	StartsAt logtime.Time `json:"startsAt"`
	EndsAt   logtime.Time `json:"endsAt"`
	Free     int64        `json:"free,omitzero"` // absent where there is no limit
}
