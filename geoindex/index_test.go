package geoindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

const ttl = 30 * time.Second

var (
	noon      = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	bengaluru = Point{12.97, 77.59}
)

// offset returns the point so many metres north and east of p. It works in
// three dimensions, so that it can cross a pole or the antimeridian.
func offset(p Point, north, east float64) Point {
	sinLat, cosLat := math.Sincos(p.Lat * radiansPerDegree)
	sinLng, cosLng := math.Sincos(p.Lng * radiansPerDegree)
	north, east = north/earthRadiusMeters, east/earthRadiusMeters
	outward := cosLat - north*sinLat
	x, y, z := outward*cosLng-east*sinLng, outward*sinLng+east*cosLng, sinLat+north*cosLat
	return Point{math.Atan2(z, math.Hypot(x, y)) / radiansPerDegree, math.Atan2(y, x) / radiansPerDegree}
}

// scatter returns a point in the square of the given width around centre.
func scatter(random *rand.Rand, centre Point, widthMeters float64) Point {
	return offset(centre, (random.Float64()-0.5)*widthMeters, (random.Float64()-0.5)*widthMeters)
}

func TestReportKeepsTheLatest(t *testing.T) {
	x := NewIndex(ttl)
	first := Position{ID: "c", Point: bengaluru, At: noon}
	replacement := Position{ID: "c", Point: Point{13, 77}, At: noon}
	for _, step := range []struct {
		name         string
		report, want Position
	}{
		{"first", first, first},
		{"older", Position{ID: "c", Point: Point{13, 77}, At: noon.Add(-1)}, first},
		{"invalid", Position{ID: "c", Point: Point{200, 77}, At: noon.Add(1)}, first},
		{"equally old", replacement, replacement},
	} {
		x.Report(step.report)
		if got, _ := x.Find("c", noon); got != step.want || x.Len() != 1 {
			t.Errorf("%s report: got %v among %d, want %v alone", step.name, got, x.Len(), step.want)
		}
	}
}

func TestPositionEndsExactlyAtItsTTL(t *testing.T) {
	x := NewIndex(ttl)
	x.Report(Position{ID: "c", Point: bengaluru, At: noon})
	for _, step := range []struct {
		age  time.Duration
		live int
	}{{ttl - 1, 1}, {ttl, 0}} {
		now := noon.Add(step.age)
		_, found := x.Find("c", now)
		near := x.Nearest(bengaluru, 1, 0, now, nil)
		x.Expire(now)
		if found != (step.live == 1) || len(near) != step.live || x.Len() != step.live {
			t.Errorf("after %v: found %v, %d near, %d held; want %d", step.age, found, len(near), x.Len(), step.live)
		}
	}
}

func TestNearestWithUnusualArguments(t *testing.T) {
	x := NewIndex(ttl)
	if got := x.Nearest(bengaluru, 1, 1000, noon, nil); got != nil {
		t.Errorf("an empty index gave %v", got)
	}
	far := Point{-bengaluru.Lat, bengaluru.Lng - 180}
	x.Report(Position{ID: "here", Point: bengaluru, At: noon})
	x.Report(Position{ID: "far", Point: far, At: noon})
	for _, c := range []struct {
		origin  Point
		n, want int
		within  float64
	}{
		{origin: bengaluru, n: math.MaxInt, within: math.Inf(1), want: 2},
		{origin: bengaluru, n: 2, within: Meters(bengaluru, far), want: 2},
		{origin: bengaluru, n: 2, within: math.Nextafter(Meters(bengaluru, far), 0), want: 1},
		{origin: bengaluru, n: 0, within: 1000},
		{origin: bengaluru, n: -1, within: 1000},
		{origin: bengaluru, n: 2, within: -1},
		{origin: bengaluru, n: 2, within: math.NaN()},
		{origin: Point{91, 0}, n: 2, within: math.Inf(1)},
	} {
		if got := x.Nearest(c.origin, c.n, c.within, noon, nil); len(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestNearestLooksAtFewOfACrowd(t *testing.T) {
	x, _ := populated(20_000, 10_000)
	asked := 0
	got := x.Nearest(bengaluru, 10, 30_000, noon, func(Position) bool { asked++; return true })
	if len(got) != 10 || asked > 100 {
		t.Errorf("found %d by asking about %d couriers, want 10 from at most 100", len(got), asked)
	}
}

// populated returns an index of couriers spread evenly around Bengaluru.
func populated(couriers int, widthMeters float64) (*Index, []Position) {
	random := rand.New(rand.NewPCG(1, 1))
	x, positions := NewIndex(ttl), make([]Position, couriers)
	for i := range positions {
		positions[i] = Position{ID: "courier-" + strconv.Itoa(i), Point: scatter(random, bengaluru, widthMeters), At: noon}
		x.Report(positions[i])
	}
	return x, positions
}

func TestReportDuringASearchIsSeenAfterIt(t *testing.T) {
	here := Position{ID: "here", Point: bengaluru, At: noon}
	late := Position{ID: "late", Point: offset(bengaluru, 100, 0), At: noon}
	for name, sees := range map[string]func(*Index) bool{
		"Find":    func(x *Index) bool { p, _ := x.Find(late.ID, noon); return p == late },
		"Nearest": func(x *Index) bool { return len(x.Nearest(late.Point, 1, 0, noon, nil)) == 1 },
		"Since":   func(x *Index) bool { return slices.Contains(x.since(noon), late) },
		"Len":     func(x *Index) bool { return x.Len() == 2 },
	} {
		x := NewIndex(ttl)
		x.Report(here)
		x.Nearest(bengaluru, 1, 0, noon, func(Position) bool {
			// Both must return while the search holds the lock, and keep their order.
			x.Report(Position{ID: late.ID, Point: bengaluru, At: noon})
			x.Report(late)
			return true
		})
		if !sees(x) {
			t.Errorf("%s missed the report", name)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	const couriers, moving = 4 * couriersPerLock, 2 * couriersPerLock
	x, positions := populated(couriers, 5000)
	for _, p := range positions[moving:] {
		p.At = noon.Add(time.Second)
		x.Report(p)
	}
	var group sync.WaitGroup
	for seed := range uint64(2) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 2))
			for i := range 5000 {
				x.Report(Position{ID: positions[i%moving].ID, Point: scatter(random, bengaluru, 5000), At: noon})
				x.Report(Position{ID: "stale-" + strconv.Itoa(i), Point: scatter(random, bengaluru, 5000), At: noon.Add(-ttl)})
			}
		})
		group.Go(func() {
			for i := range 1000 {
				if got := x.Nearest(positions[i].Point, 10, 10_000, noon, nil); len(got) != 10 || !slices.IsSortedFunc(got, byDistance) {
					t.Errorf("got %v, want ten in order", got)
				}
				if _, found := x.Find(positions[i].ID, noon); !found {
					t.Errorf("%s was lost while moving", positions[i].ID)
				}
			}
		})
		group.Go(func() {
			for range 50 {
				x.Expire(noon)
				if got := len(x.since(noon.Add(time.Second))); got != couriers-moving {
					t.Errorf("Since gave %d of the %d couriers who stood still", got, couriers-moving)
				}
			}
		})
	}
	group.Wait()
	x.Expire(noon)
	if x.Len() != couriers {
		t.Errorf("%d positions are left, want %d", x.Len(), couriers)
	}
}
