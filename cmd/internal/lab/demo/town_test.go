package demo

import (
	"slices"
	"testing"

	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

func unpacked(t *testing.T) []*town {
	t.Helper()
	towns, err := unpackTowns(t.TempDir()) // which checks the city files, boundaries and rules
	if err != nil {
		t.Fatal(err)
	}
	return towns
}

func TestEveryShopCanServeTheNeighbourhood(t *testing.T) {
	for _, town := range unpacked(t) {
		for _, shop := range town.Shops {
			var id refusal.Checker
			catalog.CheckID(&id, "id", shop.ID)
			if id.Err() != nil || catalog.CityOf(shop.ID) != town.ID {
				t.Errorf("%s is no id in %s", shop.ID, town.ID)
			}
			profile, err := shop.Profile()
			if err != nil || profile.Check() != nil || shop.PrepSeconds == nil {
				t.Fatalf("%s has a bad profile: %+v (%v)", shop.ID, profile, err)
			}
			if err := catalog.CheckItems(shop.Items); err != nil {
				t.Errorf("%s: %v", shop.ID, err)
			}
			place := geoindex.Point(profile.Location)
			if !town.boundary.Contains(place) {
				t.Errorf("%s is outside the boundary", shop.ID)
			}
			furthest := int64(geoindex.Meters(place, geoindex.Point(town.Centre))) + neighbourhoodMeters
			if furthest > profile.RadiusMeters {
				t.Errorf("%s does not reach a home %d m away", shop.ID, furthest)
			}
			if seconds := profile.PrepSeconds + town.rules.TravelSeconds(furthest); seconds > 20 {
				t.Errorf("%s may take %d s to cook and deliver", shop.ID, seconds)
			}
		}
	}
}

func TestEachTownHasAWarehouseWhoseCartsSplit(t *testing.T) {
	for _, town := range unpacked(t) {
		var tags []string
		var grams int64
		for _, shop := range town.Shops {
			for _, item := range shop.Items {
				if shop.Kind == catalog.KindWarehouse {
					tags = append(tags, item.Tags...)
					grams = max(grams, item.Grams)
				}
			}
		}
		if !slices.Contains(tags, "hot") || !slices.Contains(tags, "frozen") {
			t.Errorf("%s: the warehouse has only the tags %q", town.ID, tags)
		}
		if limit := town.rules.MaxGramsPerChild; grams > limit || 2*grams <= limit {
			t.Errorf("%s: one of the heaviest item (%d g) should fit in a child, and two should not", town.ID, grams)
		}
	}
}

func TestCustomersChooseWhatMenusAllow(t *testing.T) {
	for _, town := range unpacked(t) {
		for range 100 {
			if home := town.somewhere(); geoindex.Meters(home, geoindex.Point(town.Centre)) > neighbourhoodMeters+1 {
				t.Fatalf("%s: %v is outside the neighbourhood", town.ID, home)
			}
			for _, shop := range town.Shops {
				checkOptions(t, shop.Items)
			}
		}
	}
}

func checkOptions(t *testing.T, items []catalog.Item) {
	t.Helper()
	for _, item := range items {
		options := chooseOptions(item)
		for _, group := range item.Options {
			if count := int64(len(options[group.ID])); count < group.Min || count > group.Max {
				t.Fatalf("%s: %d choices of %s", item.ID, count, group.ID)
			}
		}
	}
}
