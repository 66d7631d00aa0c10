package importer

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// samePlaceMeters is how far a row without an id may move its restaurant.
const samePlaceMeters = 250

// proposeID sets the entry's id from the row's id or, if it has none, from its name.
func (e *entry) proposeID(cities []string) {
	// OpenStreetMap's ids look like node/42.
	given := strings.ReplaceAll(e.text("id"), "/", "-")
	switch city := catalog.CityOf(given); {
	case given == "":
		e.id = e.city + "." + slugOf(e.label("name"))
	case city == e.city:
		e.id = given
	case slices.Contains(cities, city):
		e.fail("id: %.100q is of the city %s, but the point lies in %s", given, city, e.city)
	default:
		e.id = e.city + "." + given
	}
	var c refusal.Checker
	catalog.CheckID(&c, "id", e.id)
	if c.Err() != nil {
		e.fail("%s", causeOf(c.Err()))
	}
}

// pointDigest is a short digest of a point, to about a metre. It tells apart places with the same name.
func pointDigest(p geoindex.Point) string { return digest(fmt.Sprintf("%.5f %.5f", p.Lat, p.Lng)) }

// contestedIDs returns the ids that were proposed for more than one place.
func contestedIDs(entries []*entry) map[string]bool {
	first, contested := map[string]string{}, map[string]bool{}
	for _, e := range entries {
		if at, seen := first[e.id]; !seen {
			first[e.id] = pointDigest(e.point)
		} else if at != pointDigest(e.point) {
			contested[e.id] = true
		}
	}
	return contested
}

// identify decides the entry's final id, and fetches the restaurant that has that id. A place keeps the id
// that it was first loaded under, even if others with its name have since joined or left the file.
func (e *entry) identify(router *client.Caller, contested bool) (err error) {
	e.existing, err = fetchRestaurant(router, e.id)
	if err != nil || e.has("id") {
		return err
	}
	if e.existing != nil && pointDigest(pointOf(e.existing)) == pointDigest(e.point) {
		return nil
	}
	spotID := e.id + "-" + pointDigest(e.point)
	atSpot, err := fetchRestaurant(router, spotID)
	if contested || atSpot != nil {
		e.id = spotID
		e.existing = atSpot
	} else if e.existing != nil {
		if meters := geoindex.Meters(pointOf(e.existing), e.point); meters > samePlaceMeters {
			e.fail("id: %s already stands %.0f m away; give the row that id to move it, or another to add a place", e.id, meters)
		}
	}
	return err
}

func failRepeats(entries []*entry) {
	owners := map[string]*entry{}
	for _, e := range entries {
		if owner, taken := owners[e.id]; taken {
			e.fail("id: %q is also that of %s", e.id, owner.place)
		} else if e.cause == "" {
			owners[e.id] = e
		}
	}
}

// storedRestaurant has a restaurant's public details as the body of a write, so that an update keeps every
// field that the two have in common.
type storedRestaurant struct {
	api.RestaurantBody
	Retired bool `json:"retired"`
}

// fetchRestaurant returns nil if there is no such restaurant.
func fetchRestaurant(router *client.Caller, id string) (*storedRestaurant, error) {
	var card *storedRestaurant
	err := router.Do(http.MethodGet, cardPath(id), "", nil, &card)
	if client.CodeOf(err) == refusal.NotFound {
		return nil, nil
	}
	return card, err
}

func cardPath(id string) string { return "/restaurants/" + url.PathEscape(id) }

func pointOf(card *storedRestaurant) geoindex.Point {
	return geoindex.Point{Lat: *card.Lat, Lng: *card.Lng}
}
