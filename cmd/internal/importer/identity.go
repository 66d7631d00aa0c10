package importer

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tiffin/cmd/internal/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

// samePlaceMeters is how far a row without an id may move its restaurant.
const samePlaceMeters = 250

// proposeID gives the id that the row states, or else that of its name.
func (e *entry) proposeID(cities []string) {
	// OpenStreetMap's ids are such as node/42.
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
	if catalog.CheckID(&c, "id", e.id); c.Err() != nil {
		e.fail("%s", causeOf(c.Err()))
	}
}

// spot tells places with one name apart, to about a metre.
func spot(p geoindex.Point) string { return digest(fmt.Sprintf("%.5f %.5f", p.Lat, p.Lng)) }

// contestedIDs are those proposed for more than one place.
func contestedIDs(entries []*entry) map[string]bool {
	first, contested := map[string]string{}, map[string]bool{}
	for _, e := range entries {
		if at, seen := first[e.id]; !seen {
			first[e.id] = spot(e.point)
		} else if at != spot(e.point) {
			contested[e.id] = true
		}
	}
	return contested
}

// identify settles the id and fetches what stands under it. A place keeps the id that it
// was loaded under, whether its namesakes have since joined the file or left it.
func (e *entry) identify(router *client.Caller, contested bool) (err error) {
	if e.existing, err = fetchCard(router, e.id); err != nil || e.has("id") {
		return err
	}
	if e.existing != nil && spot(pointOf(e.existing)) == spot(e.point) {
		return nil
	}
	spotID := e.id + "-" + spot(e.point)
	atSpot, err := fetchCard(router, spotID)
	if contested || atSpot != nil {
		e.id, e.existing = spotID, atSpot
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

// fetchCard reads a card as the body that would restore it, so that an update keeps every
// field that the two share. It is nil if there is no such restaurant.
func fetchCard(router *client.Caller, id string) (*api.RestaurantBody, error) {
	var card *api.RestaurantBody
	err := router.Do(http.MethodGet, cardPath(id), "", nil, &card)
	if client.CodeOf(err) == refusal.NotFound {
		return nil, nil
	}
	return card, err
}

func cardPath(id string) string { return "/restaurants/" + url.PathEscape(id) }

func pointOf(card *api.RestaurantBody) geoindex.Point {
	return geoindex.Point{Lat: *card.Lat, Lng: *card.Lng}
}
