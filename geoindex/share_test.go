package geoindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestAnImportedIndexFindsTheSameCouriers(t *testing.T) {
	leader, positions := populated(30_000, cityWidthMeters)
	follower, random := NewIndex(ttl), rand.New(rand.NewPCG(7, 7))
	for _, since := range []time.Time{{}, noon.Add(time.Second)} {
		for _, batch := range leader.Export(since) {
			if err := follower.Import(batch); err != nil {
				t.Fatal(err)
			}
		}
		for _, p := range moves(positions)[:300] {
			got := follower.Nearest(p.Point, 5, 5000, noon, nil)
			want := leader.Nearest(p.Point, 5, 5000, noon, nil)
			if len(got) != 5 || !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		for _, p := range positions[:10_000] {
			leader.Report(Position{ID: p.ID, Point: scatter(random, p.Point, 400), At: noon.Add(time.Second)})
		}
	}
	if batch := leader.Export(noon)[0]; follower.Import(batch[:len(batch)-1]) == nil {
		t.Error("a batch that was cut short was taken")
	}
}

func TestWholeMetersAreMetersRoundedUp(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 200_000 {
		from := Point{Lat: random.Float64()*160 - 80, Lng: random.Float64()*340 - 170}
		to := scatter(random, from, math.Pow(10, 5.3*random.Float64()))
		a, b, want := PlaceOf(from), PlaceOf(to), int64(math.Ceil(Meters(from, to)))
		if got := a.WholeMetersTo(&b); got != want || !a.MayBeWithin(&b, want) {
			t.Fatalf("from %v to %v is %d m, not %d", from, to, want, got)
		}
	}
}
