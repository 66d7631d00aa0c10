package geoindex

import (
	"math"
	"strings"
	"testing"

	"github.com/uber/h3-go/v4"
	"pgregory.net/rapid"
)

var anyPoint = rapid.Custom(func(t *rapid.T) Point {
	return Point{rapid.Float64Range(-90, 90).Draw(t, "lat"), rapid.Float64Range(-180, 180).Draw(t, "lng")}
})

func TestCheck(t *testing.T) {
	for _, p := range []Point{{0, 0}, {90, 180}, {-90, -180}} {
		if err := p.Check(); err != nil {
			t.Errorf("%v: %v", p, err)
		}
	}
	for coordinate, points := range map[string][]Point{
		"lat": {{90.001, 0}, {-91, 0}, {math.NaN(), 0}, {math.Inf(1), 0}},
		"lng": {{0, 180.001}, {0, -181}, {0, math.NaN()}, {0, math.Inf(-1)}},
	} {
		for _, p := range points {
			if err := p.Check(); err == nil || !strings.HasPrefix(err.Error(), coordinate) {
				t.Errorf("%v: got %v, want an error about %s", p, err, coordinate)
			}
		}
	}
}

func TestMetersAgreesWithH3(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyPoint.Draw(t, "a"), anyPoint.Draw(t, "b")
		want := h3.GreatCircleDistanceM(h3.LatLng(a), h3.LatLng(b)) // on a sphere 1.6 m smaller
		if got := Meters(a, b); math.IsNaN(got) || math.Abs(got-want) > want*1e-6+1e-6 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestMetersBetweenOppositePoints(t *testing.T) {
	for lat := 0.0; lat <= 90; lat += 0.1 {
		got := Meters(Point{lat, 10}, Point{-lat, -170})
		if math.IsNaN(got) || math.Abs(got-math.Pi*earthRadiusMeters) > 1 {
			t.Fatalf("at latitude %v: got %v", lat, got)
		}
	}
}

func TestBlockIsTheCentreOfASmallerCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyPoint.Draw(t, "p")
		if block := Block(p); Meters(p, block) > 250 || Block(block) != block {
			t.Fatalf("the block %v is %v m away", block, Meters(p, block))
		}
	})
	centre := Block(bengaluru)
	if got := Block(offset(centre, 90, 90)); got != centre {
		t.Errorf("130 m from the centre %v, the block is %v", centre, got)
	}
}

func TestAreaIsTheCentreOfANearbyCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyPoint.Draw(t, "p")
		area := Area(p)
		if area.Check() != nil || Meters(p, area) > 650 || Area(area) != area {
			t.Fatalf("the area %v is %v m away", area, Meters(p, area))
		}
	})
	centre := Area(bengaluru)
	if got := Area(offset(centre, 250, 250)); got != centre {
		t.Errorf("350 m from the centre %v, the area is %v", centre, got)
	}
	if got := Area(Point{200, 0}); got != (Point{}) {
		t.Errorf("an invalid point has the area %v", got)
	}
}
