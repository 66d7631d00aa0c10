package roads

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"tiffin/cell/roads/osrmtest"
	"tiffin/configs"
	"tiffin/geoindex"
)

const speed = 5 // metres a second

var kitchen = geoindex.Point{Lat: 12.9716, Lng: 77.5946}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// home returns points north of the kitchen, each in a cell of its own.
func home(i int) geoindex.Point {
	return geoindex.Point{Lat: 12.99 + 0.005*float64(i/150), Lng: 77.6 + 0.005*float64(i%150)}
}

func newTimes(url string) *Times {
	return New(configs.Maps{OSRMURL: url, Timeout: configs.Duration(time.Minute)}, slog.New(slog.DiscardHandler))
}

func start(t testing.TB) (*Times, *osrmtest.Server) {
	server := osrmtest.New(t, speed)
	return newTimes(server.URL), server
}

// drain does Run's work in the foreground. An open connection would stop synctest's clock.
func (t *Times) drain(ctx context.Context) {
	for more := true; more; {
		more = t.fetchNext(ctx)
	}
	t.server.client.CloseIdleConnections()
}

// fetchHomes misses the first count homes, and fetches them.
func (t *Times) fetchHomes(ctx context.Context, count int) {
	for i := range count {
		t.FromKitchen(kitchen, home(i))
	}
	t.drain(ctx)
}

func got(seconds int64, known bool) answer { return answer{seconds, known} }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantRide(t *testing.T, a answer, p geoindex.Point, metersPerSecond float64) {
	t.Helper()
	want := geoindex.Meters(kitchen, geoindex.Block(p)) / metersPerSecond
	if !a.known || math.Abs(float64(a.seconds)-want) > 0.7 {
		t.Errorf("%v: got %+v, want %.1f s", p, a, want)
	}
}

func TestWithoutAServerNothingIsKnown(t *testing.T) {
	times := newTimes("")
	equal(t, "times", times, nil)
	times.Run(t.Context())
	equal(t, "from", got(times.FromKitchen(kitchen, home(0))), answer{})
	equal(t, "to", got(times.ToKitchen(home(0), kitchen)), answer{})
	equal(t, "stats", times.Stats(), Stats{})
}

func TestEachDirectionHasItsOwnTime(t *testing.T) {
	times, server := start(t)
	server.SetNorthbound(2)
	for i := range 3 {
		equal(t, "to", got(times.ToKitchen(home(i), kitchen)), answer{})
		equal(t, "from", got(times.FromKitchen(kitchen, home(i))), answer{})
	}
	times.drain(t.Context())
	for i := range 3 {
		wantRide(t, got(times.ToKitchen(home(i), kitchen)), home(i), speed)
		wantRide(t, got(times.FromKitchen(kitchen, home(i))), home(i), speed/2.0)
	}
	equal(t, "another kitchen", got(times.FromKitchen(home(9), home(0))), answer{})
	equal(t, "stats", times.Stats(), Stats{Hits: 6, Misses: 7})
	equal(t, "requests", len(server.Requests()), 2)
}

func TestNeighboursShareTheCentreOfTheirCell(t *testing.T) {
	times, server := start(t)
	centre := geoindex.Block(home(0))
	for _, north := range []float64{0.0005, -0.0005} {
		times.FromKitchen(kitchen, geoindex.Point{Lat: centre.Lat + north, Lng: centre.Lng})
	}
	times.drain(t.Context())
	if sent := server.Requests()[0].Destinations; len(sent) != 1 || geoindex.Meters(sent[0], centre) > 1 {
		t.Errorf("sent %v, want only %v", sent, centre)
	}
	wantRide(t, got(times.FromKitchen(kitchen, home(0))), home(0), speed)
}

func TestInvalidPointsAreNeverSent(t *testing.T) {
	times, server := start(t)
	for _, bad := range []geoindex.Point{{Lat: math.NaN()}, {Lat: 200}, {Lng: math.Inf(1)}} {
		equal(t, "bad home", got(times.FromKitchen(kitchen, bad)), answer{})
		equal(t, "bad kitchen", got(times.ToKitchen(home(0), bad)), answer{})
	}
	times.drain(t.Context())
	equal(t, "requests", len(server.Requests()), 0)
	equal(t, "stats", times.Stats(), Stats{})
}

func TestKitchensTakeTurnsAndDeliveriesGoFirst(t *testing.T) {
	times, server := start(t)
	times.ToKitchen(home(0), kitchen)
	for i := range maxBatch + 2 {
		times.FromKitchen(kitchen, home(i))
	}
	times.FromKitchen(home(9), home(0))
	times.drain(t.Context())
	requests := server.Requests()
	equal(t, "requests", len(requests), 4)
	equal(t, "first batch", len(requests[0].Destinations), maxBatch)
	equal(t, "second batch", len(requests[1].Destinations), 1)
	equal(t, "third batch", len(requests[2].Destinations), 2)
	equal(t, "last destination", requests[3].Destinations[0], kitchen)
	for i := range maxBatch + 2 {
		wantRide(t, got(times.FromKitchen(kitchen, home(i))), home(i), speed)
	}
}

func TestTheQueueIsBoundedAndHasNoDuplicates(t *testing.T) {
	q := newQueue()
	for i := range maxQueued + 10 {
		q.add(trip{row{kitchen, toKitchen}, home(i)})
	}
	delivery := trip{row{kitchen, fromKitchen}, home(0)}
	q.add(delivery)
	q.add(delivery)
	var taken [directions]int
	for {
		r, blocks := q.take()
		if len(blocks) == 0 {
			break
		}
		taken[r.direction] += len(blocks)
		q.add(delivery) // still being fetched
	}
	equal(t, "taken", taken, [directions]int{fromKitchen: 1, toKitchen: maxQueued})
}

func TestOldTimesAreServedUntilRefreshedOrForgotten(t *testing.T) {
	server := osrmtest.New(t, speed)
	synctest.Test(t, func(t *testing.T) {
		times := newTimes(server.URL)
		ride := func() answer {
			defer times.drain(t.Context())
			return got(times.FromKitchen(kitchen, home(0)))
		}
		ride()
		server.SetSpeed(2 * speed)
		time.Sleep(refreshAfter - time.Second)
		wantRide(t, ride(), home(0), speed)
		equal(t, "requests while fresh", len(server.Requests()), 1)

		time.Sleep(time.Second)
		wantRide(t, ride(), home(0), speed)
		wantRide(t, ride(), home(0), 2*speed)

		server.SetDown(true)
		time.Sleep(forgetAfter - time.Second)
		wantRide(t, ride(), home(0), 2*speed)
		wantRide(t, ride(), home(0), 2*speed)
		time.Sleep(time.Second)
		equal(t, "at last", ride(), answer{})
	})
}

func TestNullsAreKeptAsUnknown(t *testing.T) {
	times, server := start(t)
	server.SetNulls(true)
	times.fetchHomes(t.Context(), 1)
	equal(t, "answer", got(times.FromKitchen(kitchen, home(0))), answer{})
	times.drain(t.Context())
	equal(t, "requests", len(server.Requests()), 1)
}

func TestAPointOffTheRoadsSpoilsOnlyItself(t *testing.T) {
	times, server := start(t)
	server.SetOffRoad(geoindex.Block(home(0)))
	times.fetchHomes(t.Context(), 64)
	equal(t, "off the roads", got(times.FromKitchen(kitchen, home(0))), answer{})
	for i := 1; i < 64; i++ {
		wantRide(t, got(times.FromKitchen(kitchen, home(i))), home(i), speed)
	}
	equal(t, "stats", times.Stats(), Stats{Hits: 64, Misses: 64})
	equal(t, "requests for the table, the kitchen and six halvings", len(server.Requests()), 2+2*6)
}

func TestAKitchenOffTheRoadsCostsTwoRequests(t *testing.T) {
	times, server := start(t)
	server.SetOffRoad(kitchen)
	times.fetchHomes(t.Context(), 64)
	times.fetchHomes(t.Context(), 64)
	equal(t, "answer", got(times.FromKitchen(kitchen, home(5))), answer{})
	equal(t, "requests", len(server.Requests()), 2)
}

func TestATableThatIsTooBigIsHalved(t *testing.T) {
	times, server := start(t)
	server.SetMaxTableSize(1)
	times.fetchHomes(t.Context(), 64)
	for i := range 64 {
		wantRide(t, got(times.FromKitchen(kitchen, home(i))), home(i), speed)
	}
}

func TestTheBreakerProbesUntilTheServerIsBack(t *testing.T) {
	server := osrmtest.New(t, speed)
	server.SetDown(true)
	synctest.Test(t, func(t *testing.T) {
		times := newTimes(server.URL)
		reached := func() int {
			before := len(server.Requests())
			for range 10 {
				times.fetchHomes(t.Context(), 1)
			}
			return len(server.Requests()) - before
		}
		equal(t, "requests to open", reached(), failuresToOpen)
		time.Sleep(probeAfter + time.Millisecond)
		equal(t, "stats", times.Stats(), Stats{Misses: 10, FailedRequests: failuresToOpen, BreakerOpen: true})
		equal(t, "probes", reached(), 1)

		server.SetDown(false)
		equal(t, "requests while open", reached(), 0)
		time.Sleep(probeAfter + time.Millisecond)
		equal(t, "probes", reached(), 1)
		equal(t, "open", times.Stats().BreakerOpen, false)
		wantRide(t, got(times.FromKitchen(kitchen, home(0))), home(0), speed)
	})
}

func TestTimeoutsOpenTheBreaker(t *testing.T) {
	server := osrmtest.New(t, speed)
	server.SetSlow(true)
	times := New(configs.Maps{OSRMURL: server.URL, Timeout: configs.Duration(10 * time.Millisecond)}, slog.New(slog.DiscardHandler))
	for range failuresToOpen {
		times.fetchHomes(t.Context(), 1)
	}
	equal(t, "stats", times.Stats(), Stats{Misses: failuresToOpen, FailedRequests: failuresToOpen, BreakerOpen: true})
}

func TestRunStopsInMidRequestAndRunsAgain(t *testing.T) {
	times, server := start(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	run := func() (stop func()) {
		ctx, cancel := context.WithCancelCause(t.Context())
		var running sync.WaitGroup
		running.Go(func() { times.Run(ctx) })
		return func() {
			cancel(errors.New("lost the lead"))
			running.Wait()
		}
	}
	server.SetSlow(true)
	for range failuresToOpen {
		stop := run()
		times.FromKitchen(kitchen, home(0))
		<-server.Arrived()
		equal(t, "while the server holds its reply", got(times.FromKitchen(kitchen, home(0))), answer{})
		stop()
	}
	equal(t, "stats", times.Stats(), Stats{Misses: 2 * failuresToOpen})

	server.SetSlow(false)
	defer run()()
	var a answer
	deadline := time.Now().Add(time.Minute)
	for !a.known && time.Now().Before(deadline) {
		a = got(times.FromKitchen(kitchen, home(0)))
		runtime.Gosched()
	}
	wantRide(t, a, home(0), speed)
}

func BenchmarkHit(b *testing.B) {
	const homes = 10_000
	times, _ := start(b)
	times.fetchHomes(b.Context(), homes)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, known := times.FromKitchen(kitchen, home(i%homes)); !known {
			b.Fatal("a miss")
		}
	}
}
