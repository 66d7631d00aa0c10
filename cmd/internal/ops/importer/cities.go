package importer

import (
	"fmt"
	"net/http"
	"net/url"

	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
)

// cityAreas lists a router's cities with their boundaries, by rising number.
type cityAreas []cityArea

type cityArea struct {
	id       string
	boundary *geoindex.Zone
}

func fetchCityAreas(router *client.Caller) (cityAreas, error) {
	var list api.Cities
	if err := router.Do(http.MethodGet, "/cities", "", nil, &list); err != nil {
		return nil, fmt.Errorf("ask the router for its cities: %w", err)
	}
	var cities cityAreas
	for _, listed := range list.Cities {
		city, err := fetchCity(router, listed.ID)
		if err != nil {
			return nil, err
		}
		boundary, err := geoindex.ParseZone(city.Boundary)
		if err != nil {
			return nil, fmt.Errorf("the boundary of %s: %w", city.ID, err)
		}
		cities = append(cities, cityArea{id: city.ID, boundary: boundary})
	}
	return cities, nil
}

func fetchCity(router *client.Caller, id string) (api.City, error) {
	var city api.City
	if err := router.Do(http.MethodGet, "/cities/"+url.PathEscape(id), "", nil, &city); err != nil {
		return city, fmt.Errorf("ask the router for the city %q: %w", id, err)
	}
	return city, nil
}

// around returns the id of the city that contains a point, or "". As in the router, a point on a shared
// border belongs to the city with the lowest number.
func (a cityAreas) around(point geoindex.Point) string {
	for _, city := range a {
		if city.boundary.Contains(point) {
			return city.id
		}
	}
	return ""
}

func (a cityAreas) whyOutside(point geoindex.Point) string {
	cause := fmt.Sprintf("latitude %v, longitude %v lies in no city", point.Lat, point.Lng)
	if city := a.around(geoindex.Point{Lat: point.Lng, Lng: point.Lat}); city != "" {
		cause += "; swapped, it would lie in " + city
	}
	return cause
}

func (a cityAreas) ids() []string {
	ids := make([]string, len(a))
	for i, city := range a {
		ids[i] = city.id
	}
	return ids
}
