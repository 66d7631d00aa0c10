package geoindex

import (
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	cityCouriers    = 200_000
	cityWidthMeters = 30_000
)

// moves returns each courier's next report, some seconds' ride on, in random order.
func moves(positions []Position) []Position {
	random := rand.New(rand.NewPCG(2, 2))
	moved := make([]Position, len(positions))
	for i, from := range random.Perm(len(positions)) {
		moved[i] = positions[from]
		moved[i].Point = scatter(random, moved[i].Point, 100)
	}
	return moved
}

func BenchmarkReport(b *testing.B) {
	x, positions := populated(cityCouriers, cityWidthMeters)
	reports := append(moves(positions), moves(moves(positions))...)
	for i := 0; b.Loop(); i++ {
		x.Report(reports[i%len(reports)])
	}
}

func searchFrom(b *testing.B, x *Index, origins []Position, wanted func(Position) bool) {
	b.Helper()
	for i := 0; b.Loop(); i++ {
		x.Nearest(origins[i%len(origins)].Point, 10, 30_000, noon, wanted)
	}
}

func BenchmarkNearest(b *testing.B) {
	city, inCity := populated(cityCouriers, cityWidthMeters)
	town, inTown := populated(30, cityWidthMeters)
	inCity = moves(inCity)
	oneInTen := func(p Position) bool { return p.ID[len(p.ID)-1] == '0' }
	b.Run("city", func(b *testing.B) { searchFrom(b, city, inCity, nil) })
	b.Run("city, a tenth wanted", func(b *testing.B) { searchFrom(b, city, inCity, oneInTen) })
	b.Run("town", func(b *testing.B) { searchFrom(b, town, inTown, nil) })
	b.Run("town, none wanted", func(b *testing.B) { searchFrom(b, town, inTown, func(Position) bool { return false }) })
}

func BenchmarkNearestDuringReports(b *testing.B) {
	x, positions := populated(cityCouriers, cityWidthMeters)
	reports := append(moves(positions), moves(moves(positions))...)
	// Every courier reporting every four seconds, and then one writer flat out.
	for _, pace := range []struct {
		name      string
		perSecond float64
	}{{"paced", cityCouriers / 4}, {"flat out", math.Inf(1)}} {
		b.Run(pace.name, func(b *testing.B) {
			var (
				writer  sync.WaitGroup
				stop    atomic.Bool
				written int
			)
			writer.Go(func() {
				for start := time.Now(); !stop.Load(); {
					if float64(written) <= time.Since(start).Seconds()*pace.perSecond {
						x.Report(reports[written%len(reports)])
						written++
					}
				}
			})
			searchFrom(b, x, positions, nil)
			stop.Store(true)
			writer.Wait()
			b.ReportMetric(float64(written)/b.Elapsed().Seconds(), "reports/s")
		})
	}
}

func BenchmarkSince(b *testing.B) {
	x, positions := populated(cityCouriers, cityWidthMeters)
	for _, p := range moves(positions)[:cityCouriers/10] {
		p.At = noon.Add(time.Second)
		x.Report(p)
	}
	for b.Loop() {
		x.since(noon.Add(time.Second))
	}
}

func BenchmarkContains(b *testing.B) {
	zone := mustParse(b, sharedData(b, "boundaries/los-angeles"))
	for b.Loop() {
		zone.Contains(Point{34.0537, -118.2427})
	}
}
