package mdrp

import (
	"os"
	"path/filepath"
	"testing"
)

func TestABundleIsTimedWrittenAndMeasured(t *testing.T) {
	day := plainDay()
	day.PickupMinutes = 3
	courier, near, far := day.Couriers[0], day.Orders[1], day.Orders[0]
	journey := day.Carry(courier, 744, 750, []*Order{near, far})
	if journey.FreeAt != 759.5 {
		t.Errorf("free at %v, want 759.5", journey.FreeAt)
	}
	toRestaurant := Move{Courier: courier, At: 744, From: &courier.Place, To: near.Restaurant}
	solution := &Solution{Trips: []Trip{journey.Trip}, Moves: append([]Move{toRestaurant}, journey.Moves...)}
	dir := filepath.Join(t.TempDir(), "new", "out")
	if err := PrepareDir(dir); err != nil {
		t.Fatal(err)
	}
	if err := solution.Write(dir); err != nil {
		t.Fatal(err)
	}
	// The first 50 m take exactly a minute, and the next 144 m three.
	files := map[string]string{
		assignmentsFile: "assignment_time pickup_time courier orders\n744 750 c1 o10 o2\n",
		ordersFile: "order placement_time ready_time pickup_time dropoff_time courier\n" +
			"o2 743 743 750 758.5 c1\no10 743 750 750 753.5 c1\n",
		couriersFile: "courier departure_time origin destination\nc1 744 0 r1\nc1 751.5 r1 o10\nc1 754.5 o10 o2\n",
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(files) {
		t.Errorf("the directory holds %v", entries)
	}
	want := Figures{Orders: 2, Delivered: 2, ClickToDoorMinutes: 13, ReadyToPickupMinutes: 3.5, MetersPerOrder: 100.983}
	if got := day.Measure(solution); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNoDeliveriesHaveNoMean(t *testing.T) {
	if got, want := plainDay().Measure(&Solution{}), (Figures{Orders: 2, UndeliveredPercent: 100}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestADirectoryThatCannotTakeTheFilesIsRefused(t *testing.T) {
	dir := dayWith(t, "orders.txt", plainOrders)
	if err := os.Mkdir(filepath.Join(dir, ordersFile), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, filepath.Join(dir, "orders.txt"), filepath.Join(dir, "orders.txt", "out")} {
		if PrepareDir(path) == nil {
			t.Errorf("%s was accepted", path)
		}
	}
}
