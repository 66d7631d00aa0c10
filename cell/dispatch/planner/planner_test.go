package planner

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tiffin/geoindex"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

var (
	usual = new(rules.Default())
	mill  = Kitchen{ID: "mill", Point: north(0)}
)

// north is a little under some kilometres from the mill. By the default rules each takes
// 200 seconds, and reaching the counter 60 more.
func north(kilometres float64) geoindex.Point {
	perDegree := geoindex.Meters(geoindex.Point{}, geoindex.Point{Lat: 1})
	return geoindex.Point{Lat: 18.5 + kilometres*999.9/perDegree, Lng: 73.5}
}

func free(id string, kilometres float64, change ...func(*Courier)) Courier {
	c := Courier{ID: id, Point: north(kilometres), ShiftEnd: math.Inf(1), Capacity: 4, Online: true}
	for _, apply := range change {
		apply(&c)
	}
	return c
}

func leavingIn(seconds float64) func(*Courier) { return func(c *Courier) { c.ShiftEnd = seconds } }
func freeIn(seconds float64) func(*Courier) {
	return func(c *Courier) { c.FreeIn, c.Online = seconds, false }
}

// readyIn is a job for a door 3 km north of the mill.
func readyIn(seconds float64, id order.ID, change ...func(*Job)) Job {
	job := Job{
		ID: order.ChildID{Order: id, Seq: 1}, Kitchen: mill, Door: north(3), Ready: seconds, IsReady: seconds <= 0,
		Cargo: order.CargoOf(order.Load{Units: 1}, usual),
	}
	for _, apply := range change {
		apply(&job)
	}
	return job
}

func nearPassed(ago float64) func(*Job) {
	return func(j *Job) { j.Passes = append(j.Passes, Pass{"near", ago}) }
}
func carrying(load order.Load) func(*Job) {
	return func(j *Job) { j.Cargo = order.CargoOf(load, usual) }
}
func doorAt(kilometres float64) func(*Job) { return func(j *Job) { j.Door = north(kilometres) } }

func describeOffers(plan Plan) string {
	var offers []string
	for _, offer := range plan.Offers {
		words := []string{offer.CourierID + ":"}
		for _, drop := range offer.Drops {
			words = append(words, drop.ID.Order.String())
		}
		offers = append(offers, strings.Join(words, " "))
	}
	slices.Sort(offers)
	return strings.Join(offers, ", ")
}

func TestOffers(t *testing.T) {
	type jobs = []Job
	type couriers = []Courier
	near, far := free("near", -1), free("far", -2)
	hot := carrying(order.Load{Tags: []string{"hot"}})
	frozen := carrying(order.Load{Tags: []string{"frozen"}})
	heavy := carrying(order.Load{Grams: 8000})
	holding := func(job Job) Courier { return free("held", 0, func(c *Courier) { c.Held, c.FreeIn = jobs{job}, -60 }) }
	cookingFor := func(elapsed float64) func(*Job) { return func(j *Job) { j.Cooking = Cooking{elapsed, 1200, 120} } }
	for name, test := range map[string]struct {
		jobs     jobs
		couriers couriers
		want     string
	}{
		"the nearest courier":      {jobs{readyIn(0, 1)}, couriers{far, near}, "near: 1"},
		"nobody beyond the radius": {jobs{readyIn(0, 1)}, couriers{free("remote", 16)}, ""},
		"just in time":             {jobs{readyIn(290, 1)}, couriers{near}, "near: 1"},
		"not a second sooner":      {jobs{readyIn(291, 1)}, couriers{near}, ""},
		"by the kitchen's pace":    {jobs{readyIn(1, 1, cookingFor(900))}, couriers{near}, "near: 1"},
		"and not far ahead of it":  {jobs{readyIn(1, 1, cookingFor(400))}, couriers{near}, ""},

		"one who will soon be free is waited for":  {jobs{readyIn(600, 1)}, couriers{free("far", -3), free("soon", 0, freeIn(300))}, ""},
		"but not by ready food, with another near": {jobs{readyIn(0, 1)}, couriers{free("near", -0.8), free("soon", 0, freeIn(30))}, "near: 1"},
		"the nearest is left for one who needs them": {
			jobs{readyIn(0, 1), readyIn(0, 2, func(j *Job) { j.Kitchen = Kitchen{"inn", north(3)} })},
			couriers{free("middle", 1), far},
			"far: 1, middle: 2",
		},

		"a bundle, nearest door first": {jobs{readyIn(0, 1), readyIn(0, 2, doorAt(2))}, couriers{near}, "near: 2 1"},
		"none that sends food backwards": {
			jobs{readyIn(0, 1), readyIn(280, 2, doorAt(-3))}, couriers{near, free("late", -1.1)}, "late: 2, near: 1",
		},
		"none of hot with frozen": {jobs{readyIn(-9, 1, hot), readyIn(0, 2, frozen, doorAt(4))}, couriers{near}, "near: 1"},
		"none that is too heavy":  {jobs{readyIn(-9, 1, heavy), readyIn(0, 2, heavy, doorAt(4))}, couriers{near}, "near: 1"},
		"none beyond a capacity": {
			jobs{readyIn(-9, 1), readyIn(0, 2, doorAt(4))},
			couriers{free("near", -1, func(c *Courier) { c.Capacity = 1 })},
			"near: 1",
		},
		"a trip grows until its pickup":      {jobs{readyIn(0, 2, doorAt(4))}, couriers{holding(readyIn(0, 1)), far}, "held: 1 2"},
		"but not by food that may take long": {jobs{readyIn(1, 2, doorAt(4), cookingFor(1190))}, couriers{holding(readyIn(0, 1))}, ""},

		"anyone before a courier who passed": {jobs{readyIn(0, 1, nearPassed(600))}, couriers{near, far}, "far: 1"},
		"no second chance too soon":          {jobs{readyIn(0, 1, nearPassed(600), nearPassed(59))}, couriers{near}, ""},
		"one if there is nobody else":        {jobs{readyIn(0, 1, nearPassed(60))}, couriers{near}, "near: 1"},
		"however often they have passed": {
			jobs{readyIn(0, 1, slices.Repeat([]func(*Job){nearPassed(60)}, 16)...)}, couriers{near}, "near: 1",
		},
		"a pass is for one job": {jobs{readyIn(0, 1, nearPassed(1)), readyIn(0, 2)}, couriers{near}, "near: 2"},

		"a shift that lasts until the pickup": {jobs{readyIn(0, 1)}, couriers{free("near", -1, leavingIn(260)), far}, "near: 1"},
		"a shift that ends on the way":        {jobs{readyIn(0, 1)}, couriers{free("near", -1, leavingIn(259)), far}, "far: 1"},

		"a short ride goes before a long one": {
			jobs{readyIn(-60, 1, doorAt(9), hot), readyIn(0, 2, doorAt(-1), frozen)}, couriers{near}, "near: 2",
		},
		"but not for ever": {
			jobs{readyIn(-14400, 1, doorAt(9), hot), readyIn(0, 2, doorAt(-1), frozen)}, couriers{near}, "near: 1",
		},
	} {
		got := describeOffers(Make(&Situation{Rules: usual, Jobs: test.jobs, Couriers: test.couriers, Pressure: 1}))
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAChoiceNamesTheRunnerUp(t *testing.T) {
	couriers := []Courier{free("far", 2), free("near", 1), free("further", 3)}
	plan := Make(&Situation{Rules: usual, Jobs: []Job{readyIn(0, 1)}, Couriers: couriers})
	got := plan.Offers[0].Choice
	if got.Reason != order.LeastCost || got.TravelSeconds != 200 || got.Compared != 3 ||
		got.RunnerUp != "far" || got.Margin < 200 || got.Margin > 400 {
		t.Errorf("got %+v", got)
	}
}

// river takes 20 minutes to cross, and runs just south of the mill.
type river struct{}

func (river) FromKitchen(_, _ geoindex.Point) (int64, bool)  { return 700, true }
func (river) ToKitchen(from, _ geoindex.Point) (int64, bool) { return 1200, from.Lat < mill.Point.Lat }

func TestRoadsCountWhereTheyAreKnown(t *testing.T) {
	couriers := []Courier{free("across", -1), free("far", 2)}
	plan := Make(&Situation{Rules: usual, Roads: river{}, Jobs: []Job{readyIn(0, 1)}, Couriers: couriers})
	if got := describeOffers(plan); got != "far: 1" || plan.Offers[0].Drops[0].Ride != (order.Ride{Seconds: 820, ByRoad: true}) {
		t.Errorf("got %+v", plan.Offers)
	}
}

func TestIdleCouriersAreSpreadOverDemand(t *testing.T) {
	restless := func(c *Courier) { c.ReadyForSuggestion = true }
	s := &Situation{
		Rules: usual, Hotspots: []Hotspot{{mill, 10}, {Kitchen{"inn", north(4)}, 10}},
		Couriers: []Courier{free("there", 0, restless), free("between", 1.5, restless), free("leaving", 6, restless, leavingIn(300))},
	}
	if got := fmt.Sprint(Make(s).Suggestions); got != "[{between inn 500}]" {
		t.Errorf("got %s", got)
	}
	s.Rules = new(*usual)
	s.Rules.SuggestWaiting = false
	if len(Make(s).Suggestions) > 0 {
		t.Error("the rule does not turn suggestions off")
	}
}
