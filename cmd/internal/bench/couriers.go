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

// wander is a point within some seconds' ride.
func wander(random *rand.Rand, at geoindex.Point) geoindex.Point {
	const degrees = 0.001
	return geoindex.Point{Lat: at.Lat + (random.Float64()-0.5)*degrees, Lng: at.Lng + (random.Float64()-0.5)*degrees}
}

// reportPositions has every courier online before it measures, and each reports in turn. So do a few
// latecomers, who can be online afterwards only if the measured reports were kept.
func reportPositions(ctx context.Context, r *rig) (*Result, error) {
	const late, lateEvery, checked, lapsForWrk = 200, 1000, 20, 2
	t, err := r.build(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	hired, err := t.hire(ctx, late+r.Couriers)
	latecomers, couriers := hired[:late], hired[late:]
	if err == nil {
		err = r.each(ctx, len(couriers), func(l *line, i int) error {
			_, err := l.call(couriers[i].report(nil, couriers[i].home), http.StatusNoContent)
			return err
		})
	}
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
		_, err := u.call(c.report(body[:0], wander(u.random, c.home)), http.StatusNoContent)
		return err
	})
	for random := rand.New(rand.NewPCG(9, 9)); r.Peers != "" && len(result.requests) < lapsForWrk*len(couriers); {
		c := &couriers[len(result.requests)%len(couriers)]
		result.requests = append(result.requests, c.report(nil, wander(random, c.home)))
	}
	return result, r.each(ctx, min(int(lateTurns.Load()), checked), func(l *line, back int) error {
		c := &latecomers[(int(lateTurns.Load())-back)%late]
		body, err := l.call(request{method: http.MethodGet, path: "/couriers/" + c.id, token: c.token}, http.StatusOK)
		if err == nil && field(body, "status") == "OFFLINE" {
			return fmt.Errorf("%s has reported, and is offline", c.id)
		}
		return err
	})
}

// findNearest searches on one core, while another goroutine writes each courier's position every five seconds.
func findNearest(ctx context.Context, r *rig) (*Result, error) {
	const wanted, reachMeters, reportEvery = 10, 50_000, 5 * time.Second
	zone, err := geoindex.ParseZone([]byte(boundary))
	if err != nil {
		return nil, err
	}
	index, random, couriers := geoindex.NewIndex(time.Hour), rand.New(rand.NewPCG(4, 4)), make([]geoindex.Position, max(r.Couriers, wanted))
	for i := range couriers {
		at, _ := zone.RandomPoint(random)
		couriers[i] = geoindex.Position{ID: strconv.Itoa(i), Point: at, At: time.Now()}
		index.Report(couriers[i])
	}
	ctx, cancel := context.WithTimeout(ctx, r.Duration)
	defer cancel()
	var writing sync.WaitGroup
	start, written := time.Now(), 0
	writing.Go(func() {
		for random := rand.New(rand.NewPCG(5, 5)); ctx.Err() == nil; time.Sleep(time.Millisecond) {
			for ; float64(written) < float64(len(couriers))*time.Since(start).Seconds()/reportEvery.Seconds(); written++ {
				moved := couriers[written%len(couriers)]
				moved.Point, moved.At = wander(random, moved.Point), time.Now()
				index.Report(moved)
			}
		}
	})
	var counted tally
	for ctx.Err() == nil {
		from, began := wander(random, couriers[random.IntN(len(couriers))].Point), time.Now()
		if found := index.Nearest(from, wanted, reachMeters, began, nil); len(found) == wanted && found[0].Meters <= found[wanted-1].Meters {
			counted.note(time.Since(began), nil)
		} else {
			counted.note(0, errors.New("a search did not give ten couriers, nearest first"))
		}
	}
	writing.Wait()
	result := counted.result(r.Duration)
	result.add("positions written a second meanwhile", float64(written)/r.Duration.Seconds())
	return result, nil
}
