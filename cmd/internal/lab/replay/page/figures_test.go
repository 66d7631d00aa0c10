package page

import (
	"slices"
	"testing"
)

// took is an order that was promised in 30 minutes, give or take 10.
func took(placedAt, minutes float64) Order {
	at := placedAt + minutes
	return Order{PlacedAt: placedAt, ReadyAt: at - 8, PickupAt: at - 5, DeliveredAt: at, Delivered: true,
		Estimate: 30, Earliest: 20, Latest: 40}
}

func twoDays() []Day {
	return []Day{
		{Name: "busy", Orders: []Order{took(0, 10), took(0, 20), took(15, 30), {PlacedAt: 20}},
			Shifts: []Shift{{0, 60}, {22.5, 45}}, Meters: 6000},
		{Name: "quiet", Orders: []Order{took(0, 60)}, Shifts: []Shift{{0, 30}}, Meters: 4000},
	}
}

func TestFigures(t *testing.T) {
	// A day with nothing delivered has no mean to add.
	f := measure(append(twoDays(), Day{}))
	for _, c := range []struct {
		name string
		got  mean
		want float64
	}{
		{"mean of the days' means", f.ClickToDoor, 40},
		{"undelivered", f.Undelivered, 20},
		{"km per delivered order", f.Km, 2.5},
		{"ready to pickup", f.ReadyToPickup, 3},
		{"inside", f.Inside, 50},
		{"early", f.Early, 25},
		{"late", f.Late, 25},
		{"range width", f.RangeWidth, 20},
	} {
		if c.got.value() != c.want {
			t.Errorf("%s is %v, want %v", c.name, c.got.value(), c.want)
		}
	}
	for percent, want := range map[int]string{50: "20.0 min", 51: "30.0 min", 99: "60.0 min"} {
		if got := f.Percentile(percent); got != want {
			t.Errorf("percentile %d is %s, want %s", percent, got, want)
		}
	}
}

func TestTheRangeIncludesBothEnds(t *testing.T) {
	for placedAt := 0.0; placedAt < 100; placedAt += 0.1 {
		for minutes, want := range map[float64]bool{19.99: false, 20: true, 40: true, 40.01: false} {
			if got := took(placedAt, minutes).inside(); got != want {
				t.Fatalf("placed at %v and took %v: inside is %v", placedAt, minutes, got)
			}
		}
	}
}

func TestAStrayOrderGoesInTheLastBar(t *testing.T) {
	waits := append(slices.Repeat([]float64{4}, 99), 900)
	counts, width := countWaits(waits)
	if want := []int{0, 0, 0, 0, 99, 0, 1}; width != 1 || !slices.Equal(counts, want) {
		t.Errorf("got %v in steps of %v, want %v in steps of 1", counts, width, want)
	}
	got := drawHistogram(figures{Delivered: len(waits), waits: waits}).Keys[0].Text
	if got != "steps of 1 min; the last runs to 900" {
		t.Errorf("the key says %q", got)
	}
}

func TestLoadIsTheMeanOverTheDays(t *testing.T) {
	days := twoDays()
	l := measureLoad(clockOf(days), days)
	var waits []float64
	for _, wait := range l.waits {
		waits = append(waits, wait.value())
	}
	for name, c := range map[string]struct{ got, want []float64 }{
		"placed":    {l.placed, []float64{1.5, 1, 0, 0}},
		"under way": {l.underWay, []float64{40.0 / 30, 35.0 / 30, 1, 0.5}},
		"couriers":  {l.couriers, []float64{1, 1.25, 1, 0.5}},
		"waits":     {waits, []float64{37.5, 30, 0, 0}},
	} {
		if !slices.EqualFunc(c.got, c.want, func(a, b float64) bool { return max(a-b, b-a) < 1e-9 }) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestCalibrationGoesByEstimate(t *testing.T) {
	long := took(0, 50)
	long.Estimate, long.Latest = 47, 55
	bands := sortByEstimate(append(twoDays(), Day{Orders: []Order{long}}))
	var got []string
	for _, d := range slices.Concat(drawEstimates(bands).Dots, drawCoverage(bands).Dots) {
		got = append(got, d.Tip)
	}
	want := []string{
		"Promised 30 to 35 min (orders: 4): median 20.0 min, most from 10.0 to 60.0",
		"Promised 45 to 50 min (orders: 1): median 50.0 min, most from 50.0 to 50.0",
		"Promised 30 to 35 min (orders: 4): 50.0% inside",
		"Promised 45 to 50 min (orders: 1): 100.0% inside",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
