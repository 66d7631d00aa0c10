package dispatch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

var (
	now     = logtime.Of(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC))
	kitchen = geoindex.Point{Lat: 18.5, Lng: 73.5}
)

// courier stands a little under some kilometres from the kitchen. By the default rules
// each takes 200 seconds, and reaching the counter 60 more.
func courier(id string, kilometres float64) geoindex.Position {
	metersPerDegree := geoindex.Meters(kitchen, geoindex.Point{Lat: kitchen.Lat + 1, Lng: kitchen.Lng})
	return geoindex.Position{ID: id, At: now.Clock(), Point: geoindex.Point{Lat: kitchen.Lat + (kilometres*1000-2)/metersPerDegree, Lng: kitchen.Lng}}
}

func leavingIn(seconds int64, p geoindex.Position) geoindex.Position {
	p.ShiftEnd = now.Plus(seconds).Clock()
	return p
}

func readyIn(seconds int64, id order.ID, passes ...order.Pass) job {
	return job{id: order.ChildID{Order: id, Seq: 1}, pickup: kitchen, readyAt: now.Plus(seconds), passes: passes}
}

func nearPassed(secondsAgo int64) order.Pass {
	return order.Pass{CourierID: "near", At: now.Plus(-secondsAgo)}
}

func TestPlan(t *testing.T) {
	type couriers = []geoindex.Position
	near, far, silent := courier("near", 1), courier("far", 2), courier("silent", 1)
	silent.At = now.Plus(-60).Clock()
	for _, test := range []struct {
		name     string
		jobs     []job
		couriers couriers
		busy     string
		want     []string // order, courier and seconds of travel
	}{
		{name: "the nearest courier", jobs: []job{readyIn(0, 1)}, couriers: couriers{far, near}, want: []string{"1 near 200"}},
		{name: "not one who is busy", jobs: []job{readyIn(0, 1)}, couriers: couriers{far, near}, busy: "near", want: []string{"1 far 400"}},
		{name: "not one who fell silent", jobs: []job{readyIn(0, 1)}, couriers: couriers{far, silent}, want: []string{"1 far 400"}},
		{name: "nobody beyond the radius", jobs: []job{readyIn(0, 1)}, couriers: couriers{courier("remote", 16)}},

		{name: "just in time", jobs: []job{readyIn(320, 1)}, couriers: couriers{near}, want: []string{"1 near 200"}},
		{name: "not a second sooner", jobs: []job{readyIn(321, 1)}, couriers: couriers{near}},
		{name: "a courier is kept for food that is not ready", jobs: []job{readyIn(400, 1), readyIn(500, 2)}, couriers: couriers{near, far}, want: []string{"2 far 400"}},

		{name: "one offer for each courier", jobs: []job{readyIn(0, 1), readyIn(0, 2), readyIn(0, 3)}, couriers: couriers{near, far}, want: []string{"1 near 200", "2 far 400"}},
		{name: "the food that is ready first", jobs: []job{readyIn(60, 1), readyIn(0, 2)}, couriers: couriers{near}, want: []string{"2 near 200"}},

		{name: "anyone before a courier who passed", jobs: []job{readyIn(0, 1, nearPassed(600))}, couriers: couriers{near, far}, want: []string{"1 far 400"}},
		{name: "no second chance too soon", jobs: []job{readyIn(0, 1, nearPassed(59))}, couriers: couriers{near}},
		{name: "a second chance if there is nobody else", jobs: []job{readyIn(0, 1, nearPassed(60))}, couriers: couriers{near}, want: []string{"1 near 200"}},
		{name: "the latest pass counts", jobs: []job{readyIn(0, 1, nearPassed(600), nearPassed(1))}, couriers: couriers{near}},
		{name: "a pass is for one job", jobs: []job{readyIn(0, 1, nearPassed(1)), readyIn(0, 2)}, couriers: couriers{near}, want: []string{"2 near 200"}},

		{name: "a shift that lasts until the pickup", jobs: []job{readyIn(0, 1)}, couriers: couriers{leavingIn(260, near), far}, want: []string{"1 near 200"}},
		{name: "a shift that ends on the way", jobs: []job{readyIn(0, 1)}, couriers: couriers{leavingIn(259, near), far}, want: []string{"1 far 400"}},
		{name: "a shift that ends before the food is ready", jobs: []job{readyIn(300, 1)}, couriers: couriers{leavingIn(299, near), far}, want: []string{"1 far 400"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &situation{now: now, rules: new(rules.Default()), jobs: test.jobs, positions: geoindex.NewIndex(30 * time.Second), taken: map[string]bool{test.busy: true}}
			for _, position := range test.couriers {
				s.positions.Report(position)
			}
			var got []string
			for _, proposal := range plan(s) {
				got = append(got, fmt.Sprint(proposal.Children[0].Order, " ", proposal.CourierID, " ", proposal.TravelSeconds))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("offers = %q, want %q", got, test.want)
			}
		})
	}
}
