package importer

import (
	"cmp"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

const closedHours = "off"

func restaurantSchema() *schema {
	return &schema{required: []string{"name", "lat", "lng"}, titles: map[string][]string{
		"id":              {"restaurantid", "slug"},
		"name":            {"restaurant", "restaurantname"},
		"lat":             {"latitude", "y"},
		"lng":             {"lon", "long", "longitude", "x"},
		"hours":           {"openinghours", "openingtimes"},
		"kind":            nil,
		"radiusMeters":    {"radiusmetres"},
		"prepSeconds":     nil,
		"maxActiveOrders": nil,
		"imageUrl":        pictureTitles,
		"zone":            {"deliveryzone"},
	}}
}

// entry is a row that lies in a city, with what has been worked out for loading it there.
type entry struct {
	*row
	city      string
	point     geoindex.Point
	hours     string
	whyClosed string

	id       string
	existing *storedRestaurant // nil if the city has no such restaurant
	outcome  outcome
}

type outcome int

const (
	notLoaded outcome = iota
	created
	updated
	unchanged
)

// readHours reads the opening hours. If they are not understood it fails the row or, with orClose, closes the restaurant.
func (e *entry) readHours(orClose bool) {
	e.hours = e.label("hours")
	_, err := profileOf(api.RestaurantBody{Name: "any", Point: api.At(0, 0), Hours: e.hours})
	switch {
	case err == nil:
	case orClose:
		e.hours = closedHours
		e.whyClosed = causeOf(err)
	default:
		e.fail("%s (--close-unknown-hours loads such rows closed)", causeOf(err))
	}
}

// applyTo returns a restaurant with the row's values. It keeps whatever the row does not give.
func (e *entry) applyTo(body api.RestaurantBody) api.RestaurantBody {
	body.Name = e.label("name")
	body.Point = api.At(e.point.Lat, e.point.Lng)
	body.Kind = cmp.Or(strings.ToLower(e.text("kind")), body.Kind)
	body.Hours = cmp.Or(e.hours, body.Hours)
	body.ImageURL = cmp.Or(pictureOf(e.row), body.ImageURL)
	if zone := zoneOf(e.row); zone != nil {
		body.Zone = zone
	}
	// A zone replaces the radius, so a radius beside one would never be read back.
	if e.has("radiusMeters") && len(body.Zone) == 0 {
		body.RadiusMeters = new(e.whole("radiusMeters", "metres", "meters", "m"))
	}
	if e.has("prepSeconds") {
		body.PrepSeconds = new(e.whole("prepSeconds", "seconds", "s"))
	}
	if e.has("maxActiveOrders") {
		body.MaxActiveOrders = e.whole("maxActiveOrders")
	}
	return body
}

// save creates or updates the restaurant. A fault in the row is recorded in the row, and only other
// failures are returned.
func (e *entry) save(router *client.Caller, dryRun bool) error {
	body := e.applyTo(cmp.Or(e.existing, &storedRestaurant{}).RestaurantBody)
	wanted, err := profileOf(body)
	if err != nil {
		e.fail("%s", causeOf(err))
	}
	if e.cause != "" {
		return nil
	}
	result := created
	if e.existing != nil {
		result = updated
		// A write would bring a retired restaurant back, only because an old file still lists it.
		if current, _ := e.existing.Profile(); e.existing.Retired || reflect.DeepEqual(current, wanted) {
			result = unchanged
		}
	}
	if !dryRun && result != unchanged {
		err = router.PutRestaurant(e.id, body)
	}
	problem, refused := errors.AsType[*api.Problem](err)
	if refused && (problem.Status == http.StatusBadRequest || problem.Status == http.StatusUnprocessableEntity) {
		e.fail("%s", problem.Detail)
		return nil
	}
	if err == nil {
		e.outcome = result
	}
	return err
}

func profileOf(body api.RestaurantBody) (catalog.Profile, error) {
	profile, err := body.Profile()
	if err != nil {
		return profile, err
	}
	return profile, profile.Check()
}
