package importer

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"tiffin/httpd/api"
)

// placesIn writes each row as "id name lat lng", or as why it is bad.
func placesIn(t *testing.T, file string) []string {
	t.Helper()
	places, err := readTable([]byte(file), restaurantSchema(), Layout{}, readPlaces)
	must(t, err)
	var lines []string
	for _, r := range places.rows {
		lines = append(lines, cmp.Or(r.cause, oneLine(fmt.Sprintln(r.text("id"), r.text("name"), r.text("lat"), r.text("lng")))))
	}
	return lines
}

func TestAnyGeometryThatMeansOnePlace(t *testing.T) {
	const building = `[[[10.249,50.499],[10.251,50.499],[10.251,50.501],[10.249,50.499]]]`
	const point = `{"type":"Point","coordinates":[10.25,50.5]}`
	for geometry, want := range map[string]string{
		point: "Deli 50.5 10.25",
		`{"type":"MultiPoint","coordinates":[[10.25,50.5]]}`:                         "Deli 50.5 10.25",
		`{"type":"Polygon","coordinates":` + building + `}`:                          "Deli 50.5 10.25",
		`{"type":"MultiPolygon","coordinates":[` + building + `]}`:                   "Deli 50.5 10.25",
		`{"type":"LineString","coordinates":[[10.2499,50.5],[10.2501,50.5]]}`:        "Deli 50.5 10.25",
		`{"type":"GeometryCollection","geometries":[` + point + `]}`:                 "Deli 50.5 10.25",
		`{"type":"MultiPoint","coordinates":[[10.25,50.5],[10.25,50.51]]}`:           "geometry: is 1112 m across, so it is not one place",
		`{"type":"Polygon","coordinates":[[[10,50],[10.1,50],[10.1,50.1],[10,50]]]}`: "geometry: is 13",
		`{"type":"Point","coordinates":[10.25,null]}`:                                "geometry: the coordinates must be",
		`{"type":"MultiPolygon","coordinates":[]}`:                                   "geometry: is empty",
		`null`: "geometry: is required",
	} {
		got := placesIn(t, `{"type":"Feature","properties":{"name":"Deli"},"geometry":`+geometry+`}`)
		if !strings.HasPrefix(got[0], want) {
			t.Errorf("%s: got %q, want %q", geometry, got[0], want)
		}
	}
}

func TestAPlainList(t *testing.T) {
	wantPrinted(t, placesIn(t, `[
		{"name":"A","lat":1.5,"lon":"2.5"},
		{"name":"B","location":{"latitude":3,"longitude":4}},
		{"type":"Feature","properties":{"name":"C"},"geometry":{"type":"Point","coordinates":[6,5]}},
		7]`), "[A 1.5 2.5 B 3 4 C 5 6 must be an object, not 7]")
}

func TestOverpass(t *testing.T) {
	got := placesIn(t, `{"elements":[
		{"type":"node","id":1,"lat":50.1,"lon":10.1,"tags":{"name":"Node"}},
		{"type":"way","id":1,"center":{"lat":50.2,"lon":10.2},"nodes":[90],"tags":{"name":"Centre"}},
		{"type":"way","id":2,"geometry":[{"lat":50.3,"lon":10.3},{"lat":50.3002,"lon":10.3002}],"tags":{"name":"Outline"}},
		{"type":"relation","id":3,"members":[{"type":"way","ref":4}],"tags":{"name":"Parts"}},
		{"type":"way","id":4,"nodes":[5,6]},
		{"type":"node","id":5,"lat":50.4,"lon":10.4,"tags":{"entrance":"yes"}},
		{"type":"node","id":6,"lat":50.4002,"lon":10.4002},
		{"type":"way","id":7,"bounds":{"minlat":50.5,"minlon":10.5,"maxlat":50.5002,"maxlon":10.5002},"tags":{"name":"Box"}},
		{"type":"way","id":8,"nodes":[91],"tags":{"name":"Nowhere"}}]}`)
	wantPrinted(t, strings.Join(got, "\n"), `node/1 Node 50.1 10.1
way/1 Centre 50.2 10.2
way/2 Outline 50.3001 10.3001
relation/3 Parts 50.4001 10.4001
way/7 Box 50.5001 10.5001
it has no position; end the query with "out center"`)

	_, err := readPlaces([]byte(`{"elements":[],"remark":"runtime error: Query timed out"}`), restaurantSchema())
	refused(t, err, "not complete: runtime error")
}

func TestAZoneLoadsFromKMLAndMustNotCrossItself(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "EUR", 10))
	loaded := loadText(t, operator, "name,lat,lng,photo\nDeli,50.5,10.5,https://example.com/d.jpg\nBar,50.6,10.6,b.jpg\n", RestaurantOptions{})
	wantNotes(t, loaded.Notices, "line 3: its picture is left out")
	load := func(coordinates string) (*ZoneReport, error) {
		kml := "<kml><Polygon><outerBoundaryIs><LinearRing><coordinates>" + coordinates +
			"</coordinates></LinearRing></outerBoundaryIs></Polygon></kml>"
		return Zone(operator, ZoneOptions{Path: saved(t, kml), Restaurant: "west.deli"})
	}
	for _, changed := range []bool{true, false} {
		report, err := load("10.4,50.4 10.6,50.4 10.5,50.6")
		must(t, err)
		wantPrinted(t, *report, fmt.Sprintf("{false west.deli %v 50.4 10.4 50.6 10.6 true}", changed))
	}
	card, err := fetchRestaurant(operator, "west.deli")
	must(t, err)
	wantPrinted(t, string(card.Zone), `{"coordinates":[[[[10.4,50.4],[10.6,50.4],[10.5,50.6],[10.4,50.4]]]],"type":"MultiPolygon"}`)

	const crossing = "the polygon crosses itself at latitude 50.5, longitude 10.5"
	const bowTie = `{"type":"Polygon","coordinates":[[[10,50],[11,51],[11,50],[10,51],[10,50]]]}`
	_, err = load("10,50 11,51 11,50 10,51")
	refused(t, err, crossing)
	loaded = loadText(t, operator, `[{"name":"Deli","lat":50.5,"lng":10.5,"zone":`+bowTie+`}]`, RestaurantOptions{})
	wantNotes(t, loaded.Bad, "item 1: zone: "+crossing)
	refused(t, operator.PutRestaurant("west.deli", api.RestaurantBody{Name: "Deli", Point: card.Point, Zone: []byte(bowTie)}), crossing)
}
