package importer

import (
	"cmp"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"tiffin/cmd/internal/client"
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
	}}
}

// entry is a row that lies in a city, on its way there.
type entry struct {
	*row
	city      string
	point     geoindex.Point
	hours     string
	whyClosed string

	id       string
	existing *api.RestaurantBody // nil if the city has no such restaurant
	outcome  outcome
}

type outcome int

const (
	notLoaded outcome = iota
	created
	updated
	unchanged
)

// readHours fails the row if they are not understood, or with orClose closes the restaurant.
func (e *entry) readHours(orClose bool) {
	e.hours = e.label("hours")
	_, err := profileOf(api.RestaurantBody{Name: "any", Point: api.At(0, 0), Hours: e.hours})
	switch {
	case err == nil:
	case orClose:
		e.hours, e.whyClosed = closedHours, causeOf(err)
	default:
		e.fail("%s (--close-unknown-hours loads such rows closed)", causeOf(err))
	}
}

// over lays the row over a restaurant, which keeps whatever the row does not give.
func (e *entry) over(body api.RestaurantBody) api.RestaurantBody {
	body.Name, body.Point = e.label("name"), api.At(e.point.Lat, e.point.Lng)
	body.Kind = cmp.Or(strings.ToLower(e.text("kind")), body.Kind)
	body.Hours = cmp.Or(e.hours, body.Hours)
	// A zone replaces the radius, so the card would never show this one.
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

// save returns an error only for trouble that is not the row's own.
func (e *entry) save(router *client.Caller, dryRun bool) error {
	body := e.over(*cmp.Or(e.existing, &api.RestaurantBody{}))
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
		if current, _ := e.existing.Profile(); reflect.DeepEqual(current, wanted) {
			result = unchanged
		}
	}
	if !dryRun && result != unchanged {
		err = router.PutRestaurant(e.id, body)
	}
	if problem, ok := errors.AsType[*api.Problem](err); ok && (problem.Status == http.StatusBadRequest || problem.Status == http.StatusUnprocessableEntity) {
		e.fail("%s", problem.Detail)
		return nil
	} else if err == nil {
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
