package api

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations that set up a restaurant.
var (
	PutRestaurant = declare(Operation[RestaurantBody, SavedRestaurant]{
		Route: Route{
			Name:        "putRestaurant",
			Method:      put,
			Path:        "/restaurants/{id}",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			BodyLimit:   MaxLargeBodyBytes,
			Section:     catalogueSection,
			Summary:     "Add or replace a restaurant",
			Description: "Any field that is left out goes back to its default. The menu is not affected.",
			Errors:      []refusal.Code{refusal.OutOfZone},
		},
		ExampleRequest: RestaurantBody{
			Name:            exampleRestaurantName,
			Point:           At(exampleCounter.Lat, exampleCounter.Lng),
			Hours:           examplePremises.Hours,
			MaxActiveOrders: examplePremises.MaxActiveOrders,
		},
		ExampleReply: SavedRestaurant{
			ID:          exampleRestaurantID,
			Name:        exampleRestaurantName,
			Kind:        catalog.KindRestaurant,
			MenuVersion: exampleMenuVersion,
			Premises:    examplePremises,
		},
	})

	PutHours = declare(Operation[HoursBody, HoursBody]{
		Route: Route{
			Name:        "putHours",
			Method:      put,
			Path:        "/restaurants/{id}/hours",
			Roles:       restaurants,
			City:        CityInPartyID,
			Leader:      true,
			Section:     catalogueSection,
			Summary:     "Set a restaurant's opening hours",
			Description: "Orders that are already under way or scheduled are not affected.",
		},
		ExampleRequest: HoursBody{Hours: examplePremises.Hours},
		ExampleReply:   HoursBody{Hours: examplePremises.Hours},
	})

	PauseRestaurant = declare(Operation[PauseBody, PauseBody]{
		Route: Route{
			Name:        "pauseRestaurant",
			Method:      put,
			Path:        "/restaurants/{id}/pause",
			Roles:       restaurants,
			City:        CityInPartyID,
			Leader:      true,
			Section:     catalogueSection,
			Summary:     "Pause or resume a restaurant's new orders",
			Description: "Orders that are already under way or scheduled are not affected.",
		},
		ExampleRequest: examplePause,
		ExampleReply:   examplePause,
	})
)

const (
	defaultRadiusMeters = 5000
	defaultPrepSeconds  = 900
)

// RestaurantBody is the profile of a restaurant or warehouse, as an operator sets it.
type RestaurantBody struct {
	Name string `json:"name" jsonschema:"maxLength=200"`
	Point
	// The default is `restaurant`.
	Kind string `json:"kind,omitempty" enum:"RestaurantKind"`
	// The `https` address of a picture of the restaurant.
	ImageURL string `json:"imageUrl,omitempty" jsonschema:"maxLength=2000"`
	// How far the restaurant delivers. The default is 5,000.
	RadiusMeters *int64 `json:"radiusMeters,omitempty" jsonschema:"minimum=1,maximum=1000000"`
	// The area to which the restaurant delivers. It takes the place of the radius.
	Zone jsontext.Value `json:"zone,omitempty"`
	// Opening hours in OpenStreetMap's `opening_hours` syntax, in the city's time zone. The default is `24/7`.
	Hours string `json:"hours,omitempty"`
	// The restaurant's usual cooking time. The default is 900.
	PrepSeconds *int64 `json:"prepSeconds,omitempty" jsonschema:"minimum=0,maximum=86400"`
	// The number of live children at which the restaurant is full. By default there is no limit.
	MaxActiveOrders int64 `json:"maxActiveOrders,omitzero"`
	catalog.Thresholds
}

// Profile returns the body in the state machine's terms, with the defaults filled in.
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
		ImageURL:        b.ImageURL,
	}
	hasZone := len(b.Zone) > 0 && b.Zone.Kind() != 'n'
	if hasZone {
		// The zone is stored in one canonical spelling, so that a repeat under the same key is the same request.
		zone := jsontext.Value(bytes.Clone(b.Zone))
		if err := zone.Format(jsontext.ReorderRawObjects(true)); err != nil {
			return profile, refusal.OfJSON(err)
		}
		profile.Zone = zone
	}
	return profile, nil
}

// SavedRestaurant is a restaurant as it was stored, with the defaults filled in.
//
// It has nothing that changes by itself, so that a repeat under the same key gets the same reply.
type SavedRestaurant struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Kind        string `json:"kind" enum:"RestaurantKind"`
	ImageURL    string `json:"imageUrl,omitempty"`
	MenuVersion int    `json:"menuVersion"`
	Premises
}

// Premises is where a restaurant is, how far it delivers and how it works.
type Premises struct {
	catalog.Location
	RadiusMeters int64 `json:"radiusMeters,omitzero"`
	// The area to which the restaurant delivers. It takes the place of the radius.
	Zone jsontext.Value `json:"zone,omitempty"`
	// Opening hours in OpenStreetMap's `opening_hours` syntax, in the city's time zone.
	Hours       string `json:"hours"`
	PrepSeconds int64  `json:"prepSeconds"`
	// The number of live children at which the restaurant is full. It is absent if there is no limit.
	MaxActiveOrders int64 `json:"maxActiveOrders,omitzero"`
	catalog.Thresholds
}

// HoursBody is a restaurant's opening hours.
type HoursBody struct {
	// The hours in OpenStreetMap's `opening_hours` syntax, in the city's time zone. `24/7` is always open.
	Hours string `json:"hours" jsonschema:"required,minLength=1"`
}

// PauseBody says whether new orders are stopped.
type PauseBody struct {
	Paused *bool `json:"paused" jsonschema:"required"`
	// When the pause ends by itself. Without this, it lasts until it is lifted.
	Until logtime.Time `json:"until,omitzero"`
}

var examplePremises = Premises{
	Location:        exampleCounter,
	RadiusMeters:    5000,
	Hours:           "Mo-Su 07:00-22:30",
	PrepSeconds:     900,
	MaxActiveOrders: 40,
}
