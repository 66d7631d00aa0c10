package geoindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/paulmach/orb"
)

// The shapes of these tests are in metres, at a latitude where a degree east is half a degree north.
var testPlane = planeAround(orb.Point{10.7, 60})

func zoneOf(shape ...orb.Polygon) *Zone {
	var polygons []polygon
	for _, outlineAndHoles := range shape {
		var rings []ring
		for _, meters := range outlineAndHoles {
			var vertices orb.Ring
			for _, vertex := range meters {
				vertices = append(vertices, testPlane.toDegrees(vertex))
			}
			rings = append(rings, newRing(append(vertices, vertices[0])))
		}
		polygons = append(polygons, polygon{outline: rings[0], holes: rings[1:]})
	}
	return newZone(polygons)
}

func rectangle(west, south, east, north float64) orb.Ring {
	return orb.Ring{{west, south}, {east, south}, {east, north}, {west, north}}
}

func plainZone(outline orb.Ring) *Zone { return zoneOf(orb.Polygon{outline}) }

func wantOverlap(t *testing.T, a, b *Zone, want bool) {
	t.Helper()
	for _, pair := range [][2]*Zone{{a, b}, {b, a}} {
		if at, got := pair[0].Overlaps(pair[1]); got != want {
			t.Fatalf("got %v at %v", got, at)
		} else if got && (!a.Contains(at) || !b.Contains(at)) {
			t.Fatalf("%v is not in both", at)
		}
	}
}

func TestOverlaps(t *testing.T) {
	town := plainZone(rectangle(0, 0, 1000, 1000))
	wedge := plainZone(orb.Ring{{0, 0}, {900, 0}, {0, 900}})
	ringed := zoneOf(orb.Polygon{rectangle(0, 0, 1000, 1000), rectangle(200, 200, 800, 800)})
	islands := zoneOf(orb.Polygon{rectangle(-900, 0, -100, 1000)}, orb.Polygon{rectangle(1100, 0, 1900, 1000)})
	aroundCorner := func(by float64) *Zone {
		return plainZone(orb.Ring{{1000 - by, 0}, {2000, 0}, {2000, 2000}, {0, 2000}, {0, 1000 - by}, {1000 - by, 1000 - by}})
	}
	for name, c := range map[string]struct {
		a, b *Zone
		want bool
	}{
		"far apart":                   {town, plainZone(rectangle(5000, 0, 6000, 1000)), false},
		"a shared side":               {town, plainZone(rectangle(1000, 0, 2000, 1000)), false},
		"part of a side":              {town, plainZone(rectangle(300, 1000, 2000, 2000)), false},
		"a shared corner":             {town, plainZone(rectangle(1000, 1000, 2000, 2000)), false},
		"a slant with other vertices": {wedge, plainZone(orb.Ring{{900, 0}, {900, 900}, {0, 900}, {300, 600}, {700, 200}}), false},
		"a rounded slant":             {wedge, plainZone(orb.Ring{{900, 0}, {900, 900}, {0, 900}, {299.5, 599.5}, {700.5, 200.5}}), false},
		"a sliver around a corner":    {town, aroundCorner(0.8), false},
		"a strip around a corner":     {town, aroundCorner(1.3), true},
		"a sliver to the east":        {town, plainZone(rectangle(999.1, 0, 2000, 1000)), false},
		"a strip to the east":         {town, plainZone(rectangle(998.7, 0, 2000, 1000)), true},
		"a sliver to the north":       {town, plainZone(rectangle(0, 999.1, 1000, 2000)), false},
		"a strip to the north":        {town, plainZone(rectangle(0, 998.7, 1000, 2000)), true},
		"two metres of a corner":      {town, plainZone(rectangle(998, 998, 2000, 2000)), true},
		"the tip of a spike":          {town, plainZone(orb.Ring{{990, 500}, {2000, 100}, {2000, 900}}), true},
		"identical":                   {town, town, true},
		"identical, with holes":       {ringed, ringed, true},
		"one inside the other":        {town, plainZone(rectangle(400, 400, 410, 410)), true},
		"inside, sharing two sides":   {town, wedge, true},
		"a cross":                     {town, plainZone(rectangle(-5000, 100, 9000, 103)), true},
		"a slanted cross":             {wedge, plainZone(orb.Ring{{-500, -400}, {5000, 5100}, {5000, 5105}, {-500, -395}}), true},
		"in a hole":                   {ringed, plainZone(rectangle(300, 300, 700, 700)), false},
		"filling a hole":              {ringed, plainZone(rectangle(200, 200, 800, 800)), false},
		"spilling from a hole":        {ringed, plainZone(rectangle(200, 200, 805, 800)), true},
		"between islands":             {islands, town, false},
		"on the second island":        {islands, plainZone(rectangle(0, 0, 1200, 10)), true},
		"with no area":                {town, plainZone(orb.Ring{{1, 1}, {500, 500}, {900, 900}}), false},
		"the whole world":             {town, mustParse(t, polygonOf(`[[-180,-90],[180,-90],[180,90],[-180,90],[-180,-90]]`)), true},
	} {
		t.Run(name, func(t *testing.T) { wantOverlap(t, c.a, c.b, c.want) })
	}
}

func wanderingRing(random *rand.Rand, block, reach float64) orb.Ring {
	start := orb.Point{float64(random.IntN(7) - 3), float64(random.IntN(7) - 3)}
	at, vertices := start, orb.Ring{}
	for steps := 3 + random.IntN(40); steps > 0 || at != start; steps-- {
		vertices = append(vertices, orb.Point{at[0] * block, at[1] * block})
		for axis := range at {
			step := clamp(start[axis]-at[axis], -1, 1)
			if steps > 0 {
				step = float64(random.IntN(3) - 1)
			}
			at[axis] = clamp(at[axis]+step, -reach, reach)
		}
	}
	return vertices
}

// The borders wander over a grid of streets and its diagonals, which cut each block into
// four triangles. Each is wholly in a zone or out of it, so one point of each decides.
func TestOverlapsAgreesWithBruteForce(t *testing.T) {
	const block, reach = 20, 12
	overlaps := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		wander := func() orb.Ring { return wanderingRing(random, block, reach) }
		a, b := zoneOf(orb.Polygon{wander(), wander()}, orb.Polygon{wander()}), zoneOf(orb.Polygon{wander(), wander()})
		want := false
		for x := -reach; x < reach; x++ {
			for y := -reach; y < reach; y++ {
				for _, within := range []orb.Point{{0.5, 0.2}, {0.8, 0.5}, {0.5, 0.8}, {0.2, 0.5}} {
					p := testPlane.toDegrees(orb.Point{(float64(x) + within[0]) * block, (float64(y) + within[1]) * block})
					want = want || a.Contains(Point{p.Lat(), p.Lon()}) && b.Contains(Point{p.Lat(), p.Lon()})
				}
			}
		}
		if at, got := a.Overlaps(b); got != want || got && (!a.Contains(at) || !b.Contains(at)) {
			t.Fatalf("seed %d: got %v at %v, want %v", seed, got, at, want)
		} else if got {
			overlaps++
		}
	}
	if overlaps < 50 || overlaps > 250 {
		t.Errorf("%d pairs of 300 overlap, which tries one answer too seldom", overlaps)
	}
}

// riverBanks are two zones that each draw the river between them with their own rounding.
// Near its end, the south takes a bite of the north.
func riverBanks(vertices int, biteMeters float64) (south, north *Zone) {
	random := rand.New(rand.NewPCG(1, 0))
	bank := func(inland, bite float64) *Zone {
		var outline orb.Ring
		for i := range vertices - 3 {
			x := 2 * float64(i)
			outline = append(outline, orb.Point{x, 300*math.Sin(x/400) + 0.4*random.Float64()})
		}
		for i := range 5 {
			outline[len(outline)-20+i][1] += bite
		}
		return plainZone(slices.Concat(outline, orb.Ring{{outline[len(outline)-1].X(), inland}, {0, inland}}))
	}
	return bank(-9000, biteMeters), bank(9000, 0)
}

func TestOverlapsAlongALongBorder(t *testing.T) {
	for biteMeters, want := range map[float64]bool{0: false, 3: true} {
		south, north := riverBanks(5000, biteMeters)
		wantOverlap(t, south, north, want)
	}
}

func TestARealEnclaveDoesNotOverlapItsCity(t *testing.T) {
	copenhagen := mustParse(t, sharedData(t, "boundaries/copenhagen"))
	wantOverlap(t, copenhagen, mustParse(t, sharedData(t, "boundaries/frederiksberg")), false)
	wantOverlap(t, copenhagen, copenhagen, true)
}

func BenchmarkOverlapsOfTheLargestNeighbours(b *testing.B) {
	south, north := riverBanks(maxVertices, 0)
	for b.Loop() {
		if at, overlap := south.Overlaps(north); overlap {
			b.Fatal(at)
		}
	}
}
