package geoindex

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/uber/h3-go/v4"
)

// bruteForce is the index's specification.
type bruteForce map[string]Position

func (b bruteForce) report(p Position) {
	if held, known := b[p.ID]; !known || !p.At.Before(held.At) {
		b[p.ID] = p
	}
}

func isLive(p Position, now time.Time) bool { return now.Before(p.At.Add(ttl)) }

func byDistance(a, b Neighbour) int {
	return cmp.Or(cmp.Compare(a.Meters, b.Meters), cmp.Compare(a.ID, b.ID))
}

func (b bruteForce) nearest(origin Point, n int, withinMeters float64, now time.Time, wanted func(Position) bool) []Neighbour {
	var all []Neighbour
	for _, p := range b {
		if meters := Meters(origin, p.Point); meters <= withinMeters && isLive(p, now) && (wanted == nil || wanted(p)) {
			all = append(all, Neighbour{p, meters})
		}
	}
	slices.SortFunc(all, byDistance)
	return all[:min(n, len(all))]
}

type town struct {
	centre      Point
	widthMeters float64
	couriers    int
	stands      int // if set, everyone is at one of this many points, so distances tie
}

func TestIndexAgreesWithBruteForce(t *testing.T) {
	pentagon := Point(h3.Pentagons(leafResolution)[3].LatLng())
	for name, place := range map[string]town{
		"dense":            {centre: bengaluru, widthMeters: 2000, couriers: 1500},
		"sparse":           {centre: bengaluru, widthMeters: 40_000, couriers: 30},
		"one street":       {centre: bengaluru, widthMeters: 5, couriers: 100},
		"ties":             {centre: bengaluru, widthMeters: 2000, couriers: 200, stands: 12},
		"on a pentagon":    {centre: pentagon, widthMeters: 1500, couriers: 200},
		"round a pentagon": {centre: pentagon, widthMeters: 50_000, couriers: 200},
		"antimeridian":     {centre: Point{-16.8, 180}, widthMeters: 3000, couriers: 200},
		"high latitude":    {centre: Point{78.2, 15.6}, widthMeters: 8000, couriers: 200},
		"pole":             {centre: Point{90, 0}, widthMeters: 3000, couriers: 200},
		"continents":       {centre: bengaluru, widthMeters: 30_000_000, couriers: 200},
	} {
		for seed := range uint64(3) {
			t.Run(name+"/seed "+strconv.FormatUint(seed, 10), func(t *testing.T) {
				s := simulation{town: place, t: t, random: rand.New(rand.NewPCG(seed, 0)), index: NewIndex(ttl), model: bruteForce{}, now: noon}
				s.run()
			})
		}
	}
}

// simulation gives an index and the brute force the same history.
type simulation struct {
	town
	t      *testing.T
	random *rand.Rand
	index  *Index
	model  bruteForce
	now    time.Time
	found  int
}

func (s *simulation) run() {
	for round := range 12 {
		s.now = s.now.Add(s.seconds(15))
		for range s.couriers / 2 {
			s.report()
		}
		if round%3 == 2 {
			s.expire()
		}
		for range 15 {
			s.compareNearest()
		}
		s.compareHeld()
	}
	if s.found == 0 {
		s.t.Error("no search found anyone, so nothing was compared")
	}
	s.index.Expire(s.now.Add(ttl))
	if tree := &s.index.tree; s.index.Len()+len(tree.nodes)+len(tree.root.children) != 0 {
		s.t.Errorf("%d couriers and %d cells outlived every position", s.index.Len(), len(tree.nodes))
	}
}

func (s *simulation) seconds(below int) time.Duration {
	return time.Duration(s.random.IntN(below)) * time.Second
}

func (s *simulation) somewhere() Point {
	if s.stands > 0 {
		return scatter(rand.New(rand.NewPCG(uint64(s.random.IntN(s.stands)), 0)), s.centre, s.widthMeters)
	}
	return scatter(s.random, s.centre, s.widthMeters)
}

// report moves a courier a few steps or across town, sometimes with a late report.
func (s *simulation) report() {
	p := Position{ID: strconv.Itoa(s.random.IntN(s.couriers)), Point: s.somewhere(), At: s.now.Add(-s.seconds(10))}
	if held, known := s.model[p.ID]; known && s.stands == 0 && s.random.IntN(2) == 0 {
		p.Point = scatter(s.random, held.Point, 100)
	}
	s.index.Report(p)
	s.model.report(p)
}

func (s *simulation) expire() {
	s.index.Expire(s.now)
	for id, p := range s.model {
		if !isLive(p, s.now) {
			delete(s.model, id)
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (s *simulation) compareNearest() {
	origin := pick(s.random, s.somewhere(), s.somewhere(), s.centre, scatter(s.random, s.centre, 5*s.widthMeters))
	n := pick(s.random, 1, 3, 10, 50, s.couriers)
	within := pick(s.random, 0, s.widthMeters/10, s.widthMeters/2, math.Inf(1), Meters(origin, s.model["0"].Point))
	wanted := pick(s.random, nil, nil,
		func(p Position) bool { return p.ID[len(p.ID)-1] == '7' },
		func(Position) bool { return false })

	got, want := s.index.Nearest(origin, n, within, s.now, wanted), s.model.nearest(origin, n, within, s.now, wanted)
	if !slices.Equal(got, want) {
		s.t.Fatalf("nearest %d within %v m of %v:\ngot  %v\nwant %v", n, within, origin, got, want)
	}
	s.found += len(got)
}

func (s *simulation) compareHeld() {
	since := s.now.Add(-s.seconds(40))
	var want []Position
	for id, p := range s.model {
		if got, found := s.index.Find(id, s.now); found != isLive(p, s.now) || (found && got != p) {
			s.t.Fatalf("at %v, Find gave %v, %v for %v", s.now, got, found, p)
		}
		if !p.At.Before(since) {
			want = append(want, p)
		}
	}
	got := s.index.since(since)
	byID := func(a, b Position) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(got, byID)
	slices.SortFunc(want, byID)
	if !slices.Equal(got, want) || s.index.Len() != len(s.model) {
		s.t.Fatalf("%d of %d positions since %v, want %d of %d", len(got), s.index.Len(), since, len(want), len(s.model))
	}
}
