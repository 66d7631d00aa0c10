package geoindex

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
)

const (
	square        = `[[0,0],[10,0],[10,10],[0,10],[0,0]]`
	squarePolygon = `{"type":"Polygon","coordinates":[` + square + `]}`
)

func polygonOf(rings string) string { return `{"type":"Polygon","coordinates":[` + rings + `]}` }

func mustParse(t testing.TB, geoJSON string) *Zone {
	t.Helper()
	zone, err := ParseZone([]byte(geoJSON))
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestContains(t *testing.T) {
	zone := mustParse(t, `{"type":"MultiPolygon","coordinates":[
		[`+square+`, [[2,2],[2,8],[8,8],[8,2],[2,2]]],
		[[[4,4],[6,4],[5,6],[4,4]]],
		[[[20,-5],[30,-5],[30,5],[20,-5]]]]}`)
	for name, c := range map[string]struct {
		point Point
		want  bool
	}{
		"inside":                  {Point{1, 1}, true},
		"in line with a vertex":   {Point{1, 2}, true},
		"on a corner":             {Point{10, 10}, true},
		"on the north side":       {Point{10, 5}, true},
		"on the east side":        {Point{5, 10}, true},
		"a millimetre outside":    {Point{5, 10 + 1e-8}, false},
		"in the hole":             {Point{3, 3}, false},
		"a millimetre in it":      {Point{5, 2 + 1e-8}, false},
		"on the hole's side":      {Point{5, 2}, true},
		"on the hole's corner":    {Point{8, 8}, true},
		"on an island in it":      {Point{4.5, 5}, true},
		"between the polygons":    {Point{0, 15}, false},
		"in the far polygon":      {Point{-4, 29}, true},
		"in that polygon's box":   {Point{4, 21}, false},
		"latitude for longitude":  {Point{29, -4}, false},
		"with a NaN for latitude": {Point{math.NaN(), 1}, false},
	} {
		if got := zone.Contains(c.point); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if southWest, northEast := zone.Bounds(); southWest != (Point{-5, 0}) || northEast != (Point{10, 30}) {
		t.Errorf("the bounds are %v to %v", southWest, northEast)
	}
}

func TestSlantedBordersAreInside(t *testing.T) {
	zone := mustParse(t, polygonOf(`[[77.1,12.1],[77.9,12.3],[77.4,13.7],[77.1,12.1]], [[77.4,12.5],[77.5,12.9],[77.6,12.6],[77.4,12.5]]`))
	for _, edge := range [][2]Point{{{12.1, 77.1}, {12.3, 77.9}}, {{12.5, 77.4}, {12.9, 77.5}}} {
		from, to := edge[0], edge[1]
		for share := 0.01; share < 1; share += 0.01 {
			if p := (Point{from.Lat + share*(to.Lat-from.Lat), from.Lng + share*(to.Lng-from.Lng)}); !zone.Contains(p) {
				t.Errorf("%v is on a border, but outside", p)
			}
		}
	}
}

// The rings are long enough for several stretches, and cross themselves. Their
// vertices are on whole degrees, so points are often level with one or on an edge.
func TestContainsAgreesWithOrb(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		vertices := orb.Ring{{0, 0}}
		for range 3 + random.IntN(4*edgesPerStretch) {
			last := vertices[len(vertices)-1]
			vertices = append(vertices, orb.Point{last.Lon() + float64(random.IntN(3)-1), last.Lat() + float64(random.IntN(3)-1)})
		}
		vertices = append(vertices, vertices[0])
		zone := newZone([]polygon{{outline: newRing(vertices)}})
		for range 500 {
			p := Point{float64(random.IntN(80)-40) / 4, float64(random.IntN(80)-40) / 4}
			point := orb.Point{p.Lng, p.Lat}
			want := planar.RingContains(vertices, point) || planar.DistanceFrom(vertices, point) <= borderDegrees
			if got := zone.Contains(p); got != want {
				t.Fatalf("seed %d: got %v for %v", seed, got, p)
			}
		}
	}
}

var acceptedZones = map[string]string{
	"polygon":         squarePolygon,
	"clockwise":       polygonOf(`[[0,0],[0,10],[10,10],[10,0],[0,0]]`),
	"altitudes":       polygonOf(`[[0,0,-999],[10,0,null],[10,10,1,2],[0,10],[0,0,5]]`),
	"repeated vertex": polygonOf(`[[0,0],[10,0],[10,0],[10,10],[0,10],[0,0]]`),
	"byte order mark": "\ufeff" + squarePolygon + "\r\n",
	"multipolygon":    `{"type":"MultiPolygon","coordinates":[[],[` + square + `]]}`,
	"feature":         `{"type":"Feature","properties":{"type":7},"geometry":` + squarePolygon + `}`,
	"geometries":      `{"type":"GeometryCollection","geometries":[null,` + squarePolygon + `]}`,
	"map export": `{"type":"FeatureCollection","features":[{"type":"Feature","geometry":null},
		{"type":"Feature","geometry":{"type":"Point","coordinates":[50,50]}},{"type":"Feature","geometry":` + squarePolygon + `}]}`,
}

func TestParseZoneAccepts(t *testing.T) {
	for name, geoJSON := range acceptedZones {
		t.Run(name, func(t *testing.T) {
			zone := mustParse(t, geoJSON)
			if _, northEast := zone.Bounds(); !zone.Contains(Point{5, 5}) || northEast != (Point{10, 10}) {
				t.Errorf("got a zone that reaches %v, want the square", northEast)
			}
		})
	}
}

func TestParseZoneRefuses(t *testing.T) {
	nested := func(levels int) string {
		return strings.Repeat(`{"type":"GeometryCollection","geometries":[`, levels) + squarePolygon + strings.Repeat(`]}`, levels)
	}
	half := `[` + strings.Repeat(`[1,1],`, maxVertices/2) + `[1,1]]`
	for _, c := range []struct{ geoJSON, cause string }{
		{``, "not JSON"},
		{`<?xml version="1.0"?><kml/>`, "no polygon"},
		{"{\n\"type\": \"Polygon\",\n}", "not JSON: line 3"},
		{`[` + square + `]`, "expected an object"},
		{`null`, "not GeoJSON"},
		{`{"type":"Topology"}`, `type is "Topology"`},
		{`{"type":"FeatureCollection","features":{}}`, `unexpected object in "features"`},
		{`{"type":"FeatureCollection","features":[]}`, "no polygon"},
		{`{"type":"LineString","coordinates":` + square + `}`, "has only LineString"},
		{`{"type":"Polygon"}`, "a Polygon needs numbers"},
		{`{"type":"Polygon","coordinates":` + square + `}`, "a Polygon needs numbers"},
		{`{"type":"MultiPolygon","coordinates":[` + square + `]}`, "a MultiPolygon needs numbers"},
		{polygonOf(``), "no polygon"},
		{polygonOf(`[]`), "at least 4 positions"},
		{polygonOf(square + `,[[1,1],[2,2],[1,1]]`), "coordinates[1]: a ring needs at least 4"},
		{polygonOf(`[[0,0],[1,0],[1,1],[0,1]]`), "not closed"},
		{polygonOf(`[[0,0],[1],[1,1],[0,0]]`), "coordinates[0][1]: a position needs two numbers"},
		{polygonOf(`[[0,0],[1,null],[1,1],[0,0]]`), "two numbers"},
		{polygonOf(`[[0,0],["1","0"],[1,1],[0,0]]`), "needs numbers"},
		{polygonOf(`[[0,0],[1e999,0],[1,1],[0,0]]`), "needs numbers"},
		{polygonOf(`[[34,-118],[35,-118],[35,-117],[34,-118]]`), "longitude comes first"},
		{polygonOf(`[[724000,6176000],[1,0],[1,1],[724000,6176000]]`), "projected metres"},
		{
			`{"type":"FeatureCollection","features":[null,{"type":"Feature","geometry":` + polygonOf(`[]`) + `}]}`,
			"features[1].geometry.coordinates[0]",
		},
		{polygonOf(half + `,` + half), "more than 200000 vertices"},
		{nested(maxNesting + 1), "nested too deeply"},
		{nested(20_000), "nested too deeply"},
	} {
		if _, err := ParseZone([]byte(c.geoJSON)); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.80s: got %v, want an error with %q", c.geoJSON, err, c.cause)
		}
	}
}

func FuzzParseZone(f *testing.F) {
	for _, geoJSON := range acceptedZones {
		f.Add([]byte(geoJSON))
	}
	f.Fuzz(func(t *testing.T, geoJSON []byte) {
		if zone, err := ParseZone(geoJSON); err == nil {
			wantOutlinesInside(t, zone)
		}
	})
}

func wantOutlinesInside(t *testing.T, zone *Zone) {
	t.Helper()
	for _, p := range zone.polygons {
		for _, s := range p.outline.stretches {
			for _, vertex := range s.vertices {
				if !zone.Contains(Point{vertex.Lat(), vertex.Lon()}) {
					t.Fatalf("the vertex %v is outside its own zone", vertex)
				}
			}
		}
	}
}

func TestExampleBoundary(t *testing.T) {
	geoJSON, err := os.ReadFile("../configs/examples/blr.geojson")
	if err != nil {
		t.Fatal(err)
	}
	if zone := mustParse(t, string(geoJSON)); !zone.Contains(bengaluru) || zone.Contains(Point{12.95, 77.67}) {
		t.Error("the example should cover the centre of town and leave out the airfield")
	}
}

// sharedData reads real map data, which is kept outside the repository.
func sharedData(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../shared/data", name+".geojson"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("real map data is not beside the repository: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRealBoundaries(t *testing.T) {
	for city, c := range map[string]struct{ inside, outside Point }{
		"copenhagen":    {Point{55.6757, 12.5690}, Point{55.6785, 12.5330}},     // the town halls of it and Frederiksberg
		"frederiksberg": {Point{55.6785, 12.5330}, Point{55.6757, 12.5690}},     // the reverse
		"los-angeles":   {Point{34.0537, -118.2427}, Point{34.0736, -118.4004}}, // City Hall, Beverly Hills
		"new-york":      {Point{40.7580, -73.9855}, Point{40.7440, -74.0324}},   // Times Square, Hoboken
	} {
		t.Run(city, func(t *testing.T) {
			zone := mustParse(t, sharedData(t, "boundaries/"+city))
			if !zone.Contains(c.inside) || zone.Contains(c.outside) {
				t.Errorf("want %v inside and %v outside", c.inside, c.outside)
			}
			wantOutlinesInside(t, zone)
			if err := zone.CheckCrossings(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestRealRestaurantsFallInTheirMunicipality(t *testing.T) {
	var restaurants struct {
		Features []struct {
			Geometry struct{ Coordinates [2]float64 }
		}
	}
	if err := json.Unmarshal([]byte(sharedData(t, "restaurants/copenhagen")), &restaurants); err != nil {
		t.Fatal(err)
	}
	copenhagen := mustParse(t, sharedData(t, "boundaries/copenhagen"))
	frederiksberg := mustParse(t, sharedData(t, "boundaries/frederiksberg"))

	type where struct{ copenhagen, frederiksberg bool }
	got := map[where]int{}
	for _, restaurant := range restaurants.Features {
		p := Point{Lat: restaurant.Geometry.Coordinates[1], Lng: restaurant.Geometry.Coordinates[0]}
		got[where{copenhagen.Contains(p), frederiksberg.Contains(p)}]++
	}
	if want := (map[where]int{{copenhagen: true}: 660, {frederiksberg: true}: 73, {}: 45}); !maps.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
