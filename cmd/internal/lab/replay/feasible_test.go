package replay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/replay/mdrp"
)

// crowdedDay makes up a day on a coarse grid, so that couriers and orders often tie.
func crowdedDay(t *testing.T) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	point := func() string { return fmt.Sprintf("%d %d", 700*random.IntN(4), 700*random.IntN(4)) }
	files := map[string]string{
		"instance_parameters.txt": "meters_per_minute,pickup service minutes,dropoff service minutes\n300,3,4\n",
		"restaurants.txt":         "restaurant x y\nr0 0 0\nr1 700 700\nr2 2100 700\n",
		"orders.txt":              "order x y placement_time restaurant ready_time\n",
		"couriers.txt":            "courier x y on_time off_time\n",
	}
	for i := range 60 {
		placed := 3 * random.IntN(20)
		files["orders.txt"] += fmt.Sprintf("o%d %s %d r%d %d\n", i, point(), placed, random.IntN(3), placed+random.IntN(30))
	}
	for i := range 20 {
		on := 15 * random.IntN(4)
		files["couriers.txt"] += fmt.Sprintf("c%d %s %d %d\n", i, point(), on, on+40+random.IntN(40))
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// stay is a courier's time at one place.
type stay struct {
	place         *mdrp.Place
	arrive, leave float64
}

func rowsOf(file string) (rows [][]string) {
	for line := range strings.Lines(file) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// followCouriers works out from the written moves where each courier was, and when.
func followCouriers(t *testing.T, day *mdrp.Day, moves string) map[string][]stay {
	t.Helper()
	places := map[string]*mdrp.Place{}
	stays := map[string][]stay{}
	for _, o := range day.Orders {
		places[o.Name] = &o.Place
		places[o.Restaurant.Name] = o.Restaurant
	}
	for _, c := range day.Couriers {
		stays[c.Name] = []stay{{&c.Place, c.OnAt, math.Inf(1)}}
	}
	for _, move := range rowsOf(moves) {
		sofar := stays[move[0]]
		to := places[move[3]]
		here := &sofar[len(sofar)-1]
		here.leave = number(t, move[1])
		atOrigin := here.place.Name == move[2] || len(sofar) == 1 && move[2] == "0"
		if !atOrigin || here.leave < here.arrive {
			t.Errorf("the move %v starts where the courier is not", move)
		}
		stays[move[0]] = append(sofar, stay{to, here.leave + day.TravelMinutes(here.place, to), math.Inf(1)})
	}
	return stays
}

// checkFeasible tests the written files against the problem's rules.
func checkFeasible(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	day, err := mdrp.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	stays := followCouriers(t, day, files["couriers"])
	serves := func(name string, place *mdrp.Place, at, service float64) bool {
		return slices.ContainsFunc(stays[name], func(s stay) bool {
			return s.place == place && s.arrive+service/2 <= at && at <= s.leave-service/2
		})
	}
	tripOf := map[string][]string{}
	for _, trip := range rowsOf(files["assignments"]) {
		for _, name := range trip[3:] {
			if tripOf[name] != nil {
				t.Errorf("%s is assigned twice", name)
			}
			tripOf[name] = trip
		}
	}
	for _, row := range rowsOf(files["orders"]) {
		o := day.Orders[slices.IndexFunc(day.Orders, func(o *mdrp.Order) bool { return o.Name == row[0] })]
		c := day.Couriers[slices.IndexFunc(day.Couriers, func(c *mdrp.Courier) bool { return c.Name == row[5] })]
		trip := tripOf[o.Name]
		pickup := number(t, row[3])
		dropoff := number(t, row[4])
		delete(tripOf, o.Name)
		switch {
		case trip == nil || trip[1] != row[3] || trip[2] != c.Name:
			t.Errorf("%v disagrees with its trip %v", row, trip)
		case number(t, trip[0]) < o.PlacedAt || pickup < o.ReadyAt || pickup > c.OffAt || dropoff <= pickup:
			t.Errorf("%v, on the trip %v, is too early or after the shift", row, trip)
		case !serves(c.Name, o.Restaurant, pickup, day.PickupMinutes) ||
			!serves(c.Name, &o.Place, dropoff, day.DropoffMinutes):
			t.Errorf("%v happens where the courier is not", row)
		}
	}
	if len(tripOf) > 0 {
		t.Errorf("assigned and never delivered: %v", tripOf)
	}
}
