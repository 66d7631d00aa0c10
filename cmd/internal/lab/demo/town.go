package demo

import (
	"embed"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/rules"
)

// Each built-in city has a city file, a boundary, and a JSON file with its population.
//
//go:embed cities
var builtIn embed.FS

var builtInIDs = []string{"blr", "lis"}

// People live this close to the centre, so that rides are short and every shop reaches them.
const neighbourhoodMeters = 2000

// town is a built-in city with all who work in it.
type town struct {
	configs.City
	population
	rules    rules.Rules
	boundary *geoindex.Zone
}

type population struct {
	Centre   catalog.Location `json:"centre"`
	Couriers int              `json:"couriers"`
	Shops    []shop           `json:"shops"`
}

// shop is a restaurant or a warehouse.
type shop struct {
	ID string `json:"id"`
	api.RestaurantBody
	Items []catalog.Item `json:"items"`
}

// unpackTowns writes the built-in cities to a folder, where the nodes can read them.
func unpackTowns(folder string) ([]*town, error) {
	towns := make([]*town, len(builtInIDs))
	for i, id := range builtInIDs {
		var err error
		towns[i], err = unpackTown(folder, id)
		if err != nil {
			return nil, fmt.Errorf("unpack the built-in city %s: %w", id, err)
		}
	}
	return towns, nil
}

func unpackTown(folder, id string) (t *town, err error) {
	for _, name := range []string{id + ".toml", id + ".geojson"} {
		text, err := builtIn.ReadFile("cities/" + name)
		if err != nil {
			return nil, err
		}
		if err := writeFile(filepath.Join(folder, name), text); err != nil {
			return nil, err
		}
	}
	t = &town{}
	t.City, err = configs.LoadCity(filepath.Join(folder, id+".toml"))
	if err != nil {
		return nil, err
	}
	t.boundary, err = geoindex.ParseZone(t.BoundaryGeoJSON)
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(t.Rules)
	if err != nil {
		return nil, err
	}
	t.rules, err = rules.Default().Patched(patch)
	if err != nil {
		return nil, err
	}
	text, err := builtIn.ReadFile("cities/" + id + ".json")
	if err != nil {
		return nil, err
	}
	return t, json.Unmarshal(text, &t.population, json.RejectUnknownMembers(true))
}

func (t *town) courierID(number int) string { return fmt.Sprintf("%s.courier-%d", t.ID, number) }

// shop returns nil for one that is not built in.
func (t *town) shop(id string) *shop {
	if i := slices.IndexFunc(t.Shops, func(s shop) bool { return s.ID == id }); i >= 0 {
		return &t.Shops[i]
	}
	return nil
}

// somewhere is a random place in the neighbourhood, inside the boundary.
func (t *town) somewhere() geoindex.Point {
	const metersPerDegree = 111_195
	for {
		degrees := neighbourhoodMeters * math.Sqrt(rand.Float64()) / metersPerDegree
		north, east := math.Sincos(2 * math.Pi * rand.Float64())
		place := geoindex.Point{
			Lat: t.Centre.Lat + degrees*north,
			Lng: t.Centre.Lng + degrees*east/math.Cos(t.Centre.Lat*math.Pi/180),
		}
		if t.boundary.Contains(place) {
			return place
		}
	}
}
