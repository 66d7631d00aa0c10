package dispatch

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

func TestACourierWhoIsLateIsExpectedToBeAsLateAgain(t *testing.T) {
	const now, halfHandover = 10_000 * logtime.Second, 60
	riding := func(collectedAgo, rideSeconds int64) order.Child {
		return order.Child{
			State: order.Collected, CollectedAt: now.Plus(-collectedAgo),
			Ride: order.Ride{Seconds: rideSeconds}, Forecast: order.Forecast{Ride: order.Ride{Seconds: 600}},
		}
	}
	fetching := func(dueAgo int64, arrived bool) order.Child {
		due := now.Plus(-dueAgo)
		return order.Child{State: order.Ready, CourierID: "kiran", CourierDue: due, ReadyAt: due, CourierArrived: arrived}
	}
	for name, test := range map[string]struct {
		child  order.Child
		freeIn float64
	}{
		"on time for the door":             {riding(500, 600), 100 + halfHandover},
		"overdue at the door":              {riding(900, 600), 300 + halfHandover},
		"stopped, with the ride drawn out": {riding(1500, 1600), 1000 + halfHandover},
		"on time for the kitchen":          {fetching(-200, false), 200},
		"overdue at the kitchen":           {fetching(200, false), 200},
		"at the counter beside ready food": {fetching(200, true), 200 - halfHandover},
	} {
		snap := &snapshot{
			now: now, positions: map[string]geoindex.Point{"kiran": {}},
			trips: map[string][]liveChild{"kiran": {{seq: 1, Order: &order.Order{
				Quote: &order.Quote{Plan: order.Plan{Parts: make([]order.Part, 1)}}, Children: []order.Child{test.child},
			}}}},
		}
		snap.situation.Rules = new(rules.Default())
		if got := snap.courier(&state.Courier{ID: "kiran"}).FreeIn; got != test.freeIn {
			t.Errorf("%s: free in %v s, want %v", name, got, test.freeIn)
		}
	}
}

func TestALargeFleetServesAsManyAsASmallOne(t *testing.T) {
	const couriers = 300
	for name, test := range map[string]struct{ kitchens, offShift int }{
		"kitchens that stand together":        {kitchens: 150},
		"the nearest have ended their shifts": {kitchens: 1, offShift: 2 * nearestSeen},
	} {
		cell, index := newFrozenCell(t), geoindex.NewIndex(time.Minute)
		for i := range test.kitchens {
			cell.openKitchen(fmt.Sprint("c.k", i), catalog.Location{}, 600)
			cell.order(fmt.Sprint("c.k", i), catalog.Location{Lng: 0.02}, order.Accept, order.MarkReady)
		}
		for i := range couriers {
			id := fmt.Sprint("c.c", i)
			cell.apply(raftfsm.Request{Command: &command.PutCourier{ID: id, Name: "C"}})
			if i < test.offShift {
				cell.apply(raftfsm.Request{Command: &command.DeclareShift{CourierID: id, Shift: state.Shift{End: noon - 1}}})
			}
			index.Report(geoindex.Position{ID: id, Point: geoindex.Point{Lat: float64(i) / 1e5}, At: noon.Clock()})
		}
		for _, faraway := range []int{0, wholeFleet} {
			for i := range faraway {
				index.Report(geoindex.Position{ID: fmt.Sprint("c.far", i), Point: geoindex.Point{Lat: 1}, At: noon.Clock()})
			}
			cell.offers = 0
			offered, err := New(cell, index, nil, slog.Default()).Round(t.Context())
			if err != nil || len(offered) < test.kitchens || cell.offers != test.kitchens {
				t.Errorf("%s, with %d more far away: %d offers for %d orders, and %v", name, faraway, cell.offers, test.kitchens, err)
			}
		}
	}
}
