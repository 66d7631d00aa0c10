package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"tiffin/geoindex"
)

// moveSlightly returns a point within a few seconds' ride of another.
func moveSlightly(random *rand.Rand, at geoindex.Point) geoindex.Point {
	const degrees = 0.001
	return geoindex.Point{
		Lat: at.Lat + (random.Float64()-0.5)*degrees,
		Lng: at.Lng + (random.Float64()-0.5)*degrees,
	}
}

// reportPositions measures position reports. Every courier is online before it measures, and each reports in turn.
// A few latecomers report only during the measurement, so they are online afterwards only if its reports were kept.
func reportPositions(ctx context.Context, r *rig) (*Result, error) {
	const (
		late         = 200  // how many latecomers there are
		lateEvery    = 1000 // one report in this many is a latecomer's
		checked      = 20   // how many latecomers are looked up afterwards
		roundsForWrk = 2    // how many reports of each courier wrk is given
	)
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	registered, err := t.registerCouriers(ctx, late+r.Couriers)
	if err != nil {
		return nil, err
	}
	latecomers, couriers := registered[:late], registered[late:]
	err = r.forEach(ctx, len(couriers), func(conn *connection, i int) error {
		_, err := conn.call(couriers[i].report(nil, couriers[i].home), http.StatusNoContent)
		return err
	})
	if err != nil {
		return nil, err
	}
	var turns, lateTurns atomic.Int64
	result := r.saturate(ctx, manyClients, func(u *user) error {
		var body [64]byte
		turn := int(turns.Add(1))
		c := &couriers[turn%len(couriers)]
		if turn%lateEvery == 1 {
			c = &latecomers[lateTurns.Add(1)%late]
		}
		_, err := u.call(c.report(body[:0], moveSlightly(u.random, c.home)), http.StatusNoContent)
		return err
	})
	random := rand.New(rand.NewPCG(9, 9))
	for r.Peers != "" && len(result.requests) < roundsForWrk*len(couriers) {
		c := &couriers[len(result.requests)%len(couriers)]
		result.requests = append(result.requests, c.report(nil, moveSlightly(random, c.home)))
	}
	return result, r.forEach(ctx, min(int(lateTurns.Load()), checked), func(conn *connection, back int) error {
		c := &latecomers[(int(lateTurns.Load())-back)%late]
		body, err := conn.call(request{method: http.MethodGet, path: "/couriers/" + c.id, token: c.token}, http.StatusOK)
		if err == nil && field(body, "status") == "OFFLINE" {
			return fmt.Errorf("%s has reported, and is offline", c.id)
		}
		return err
	})
}

// findNearest searches on one core, while another goroutine writes each courier's position every five seconds.
func findNearest(ctx context.Context, r *rig) (*Result, error) {
	const (
		wanted      = 10
		reachMeters = 50_000
	)
	zone, err := geoindex.ParseZone([]byte(boundary))
	if err != nil {
		return nil, err
	}
	index := geoindex.NewIndex(time.Hour)
	random := rand.New(rand.NewPCG(4, 4))
	couriers := make([]geoindex.Position, max(r.Couriers, wanted))
	for i := range couriers {
		at, _ := zone.RandomPoint(random)
		couriers[i] = geoindex.Position{ID: strconv.Itoa(i), Point: at, At: time.Now()}
		index.Report(couriers[i])
	}
	ctx, cancel := context.WithTimeout(ctx, r.Duration)
	defer cancel()
	var writing sync.WaitGroup
	var written int
	writing.Go(func() { written = keepMoving(ctx, index, couriers) })
	var counted tally
	for ctx.Err() == nil {
		from := moveSlightly(random, couriers[random.IntN(len(couriers))].Point)
		began := time.Now()
		found := index.Nearest(from, wanted, reachMeters, began, nil)
		if len(found) == wanted && found[0].Meters <= found[wanted-1].Meters {
			counted.record(time.Since(began), nil)
		} else {
			counted.record(0, errors.New("a search did not give ten couriers, nearest first"))
		}
	}
	writing.Wait()
	result := counted.result(r.Duration)
	result.add("positions written a second meanwhile", float64(written)/r.Duration.Seconds())
	return result, nil
}

// keepMoving reports each courier's position every positionInterval until ctx ends, and returns how many it wrote.
func keepMoving(ctx context.Context, index *geoindex.Index, couriers []geoindex.Position) (written int) {
	start := time.Now()
	random := rand.New(rand.NewPCG(5, 5))
	due := func() float64 {
		return float64(len(couriers)) * time.Since(start).Seconds() / positionInterval.Seconds()
	}
	for ctx.Err() == nil {
		for float64(written) < due() {
			moved := couriers[written%len(couriers)]
			moved.Point = moveSlightly(random, moved.Point)
			moved.At = time.Now()
			index.Report(moved)
			written++
		}
		time.Sleep(time.Millisecond)
	}
	return written
}
