package marketplace

import (
	"testing"

	"tiffin/cell/internal/citytest"
)

func TestARestaurantIsListedWithSlotsOnlyWhereItDelivers(t *testing.T) {
	city := citytest.New(t)
	market := New(city.Replica, city.Map(), city.Now)
	now := market.MomentOf(citytest.Noon)

	matches := market.Browse(citytest.NearBy, now)
	if len(matches) != 1 || !matches[0].Orderable() {
		t.Fatalf("near by, the matches are %+v", matches)
	}
	kitchen := matches[0].Restaurant
	slots := market.Slots(kitchen, citytest.NearBy, now.At, 2)
	if len(slots) != 2 || slots[0].Start <= now.At || slots[0].End != slots[1].Start {
		t.Errorf("near by, the slots are %+v", slots)
	}

	matches = market.Browse(citytest.AcrossTown, now)
	slots = market.Slots(kitchen, citytest.AcrossTown, now.At, 2)
	if len(matches) > 0 || len(slots) > 0 {
		t.Errorf("across town, the matches are %+v and the slots %+v", matches, slots)
	}
}
