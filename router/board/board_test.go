package board

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/rules"
)

// The tests in cmd/internal/lab/apitest check that a board's pages equal a node's.

func TestZonesAreSentOnlyWhenTheyChange(t *testing.T) {
	square := func(west int) map[string][]byte {
		const polygon = `{"type":"Polygon","coordinates":[[[%[1]d,10],[%[2]d,10],[%[2]d,11],[%[1]d,11],[%[1]d,10]]]}`
		return map[string][]byte{"blr.a": fmt.Appendf(nil, polygon, west, west+1)}
	}
	latest := new(Board)
	for i, step := range []struct {
		digest string
		zones  map[string][]byte
		listed bool
	}{{"1", square(10), true}, {"1", nil, true}, {"2", square(20), false}} {
		var err error
		latest, err = New(&api.Board{
			Rules:       rules.Default(),
			ZonesDigest: step.digest,
			Zones:       step.zones,
			Restaurants: []api.BoardRestaurant{{Listing: api.Listing{ID: "blr.a"}}},
		}, latest)
		if err != nil {
			t.Fatal(err)
		}
		page := string(latest.AppendPage(nil, geoindex.Point{Lat: 10.5, Lng: 10.5}, 50, false))
		listed := page != `{"restaurants":[],"nextCursor":null}`
		if listed != step.listed {
			t.Errorf("step %d gave %s", i+1, page)
		}
	}
}

func BenchmarkPage(b *testing.B) {
	random, sent := rand.New(rand.NewPCG(1, 1)), &api.Board{Rules: rules.Default()}
	somewhere := func() geoindex.Point {
		return geoindex.Point{Lat: 12.85 + random.Float64()*0.27, Lng: 77.45 + random.Float64()*0.27}
	}
	for i := range 10_000 {
		sent.Restaurants = append(sent.Restaurants, api.BoardRestaurant{
			Listing:      api.Listing{ID: fmt.Sprintf("blr.r%05d", i), Open: true},
			Location:     catalog.Location(somewhere()),
			RadiusMeters: 5000,
			LeadSeconds:  600 + random.Int64N(900),
		})
	}
	city, err := New(sent, new(Board))
	if err != nil {
		b.Fatal(err)
	}
	var text []byte
	for b.Loop() {
		text = city.AppendPage(text[:0], somewhere(), api.UsualListings, false)
	}
}
