package browse

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
)

// home is 1,112 metres north of centre.
var centre, home = catalog.Location{Lat: 18.5, Lng: 73.5}, catalog.Location{Lat: 18.51, Lng: 73.5}

func band(south, north float64) []byte {
	return fmt.Appendf(nil, `{"type":"Polygon","coordinates":[[[73,%[1]v],[74,%[1]v],[74,%[2]v],[73,%[2]v],[73,%[1]v]]]}`, south, north)
}

func newModel(t *testing.T) *Model {
	t.Helper()
	boundary, err := geoindex.ParseZone(band(18, 19))
	if err != nil {
		t.Fatal(err)
	}
	return New(boundary, time.UTC)
}

func restaurant(id string, profile catalog.Profile) *catalog.Restaurant {
	profile.Location = centre
	return &catalog.Restaurant{ID: id, Profile: profile}
}

func ranks(m *Model, to catalog.Location, restaurants ...*catalog.Restaurant) (listed []Rank) {
	for _, match := range m.Matches(restaurants, to) {
		listed = append(listed, match.Rank)
	}
	return listed
}

func TestReach(t *testing.T) {
	// One model and one id, so each zone must replace the one that was cached.
	m := newModel(t)
	for _, test := range []struct {
		name    string
		profile catalog.Profile
		want    bool
	}{
		{"on the radius", catalog.Profile{RadiusMeters: 1112}, true},
		{"beyond the radius", catalog.Profile{RadiusMeters: 1111}, false},
		{"in the zone, beyond the radius", catalog.Profile{RadiusMeters: 1, Zone: band(18.4, 18.6)}, true},
		{"within the radius, outside the zone", catalog.Profile{RadiusMeters: 5000, Zone: band(18.4, 18.505)}, false},
		{"a zone that does not parse", catalog.Profile{RadiusMeters: 5000, Zone: []byte("{")}, false},
	} {
		if meters, delivers := m.Reach(restaurant("a", test.profile), home); meters != 1112 || delivers != test.want {
			t.Errorf("%s: Reach = %d, %t, want 1112, %t", test.name, meters, delivers, test.want)
		}
	}
}

func TestEveryZoneEndsAtTheBoundary(t *testing.T) {
	m := newModel(t)
	wide := restaurant("wide", catalog.Profile{RadiusMeters: 500_000})
	zoned := restaurant("zoned", catalog.Profile{Zone: band(17, 20)})
	if inside := ranks(m, catalog.Location{Lat: 18.99, Lng: 73.5}, wide, zoned); len(inside) != 2 {
		t.Errorf("just inside the city: %v", inside)
	}
	if outside := ranks(m, catalog.Location{Lat: 19.01, Lng: 73.5}, wide, zoned); len(outside) != 0 {
		t.Errorf("just outside the city: %v", outside)
	}
}

func TestRanksAreOpenFirstThenQuickest(t *testing.T) {
	want := []Rank{{false, 17, "b"}, {false, 17, "c"}, {false, 37, "a"}, {true, 5, "a"}}
	got := []Rank{want[3], want[2], want[1], want[0]}
	slices.SortFunc(got, Rank.Compare)
	if !slices.Equal(got, want) {
		t.Errorf("ranks = %v, want %v", got, want)
	}
}
