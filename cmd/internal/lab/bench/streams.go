package bench

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"syscall"
	"time"

	"tiffin/httpd/api"
)

// mostStreams is how many streams this process can open, leaving some of its file descriptors for everything else.
func mostStreams() int {
	const (
		spare = 1000
		ports = 27_000 // that one address has for its outgoing connections
	)
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // which cannot fail
	return int(min(max(files.Cur, 2*spare)-spare, ports))
}

// holdStreams opens a stream for each of many orders, and then has kitchens accept some at a fixed rate. A latency
// runs from when that request was due until the stream delivers the event, so it includes the commit.
func holdStreams(ctx context.Context, r *rig) (*Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	count := r.Streams
	if count == 0 {
		count = mostStreams()
	}
	orders, err := t.placeMany(ctx, count)
	if err != nil {
		return nil, err
	}
	before, err := r.gaugesAfterGC()
	if err != nil {
		return nil, err
	}
	var counted tally
	waiters := make([]atomic.Pointer[chan struct{}], count)
	err = r.forEach(ctx, count, func(_ *connection, i int) error {
		return r.listen(ctx, "/orders/"+orders[i].id+"/events", orders[i].token, func(event []byte) bool {
			if field(event, "event") != "ACCEPTED" {
				return true
			}
			if waiter := waiters[i].Swap(nil); waiter != nil {
				close(*waiter)
			}
			return true
		}, func(err error) { counted.record(0, err) })
	})
	if err != nil {
		return nil, err
	}
	idle, err := r.measureIdle(before, count)
	if err != nil {
		return nil, err
	}

	kitchens := &pool{rig: r}
	over := min(r.Duration, time.Duration(count)*time.Second/time.Duration(r.Rate))
	defer kitchens.close()
	pace(ctx, r.Rate, over, func(i int, due time.Time) {
		accepted := make(chan struct{})
		waiters[i].Store(&accepted)
		accept := request{method: http.MethodPost, path: "/orders/" + orders[i].id + "-1/accept", token: t.operator}
		_, err := kitchens.call(accept, http.StatusOK, "")
		if err == nil {
			select {
			case <-accepted:
			case <-time.After(replyTimeout):
				err = errors.New("a stream did not tell of an acceptance")
			}
		}
		counted.record(time.Since(due), err)
	})
	result := counted.result(over)
	result.Details = idle
	return result, nil
}

// measureIdle measures the memory and processor time that open streams take while nothing happens.
func (r *rig) measureIdle(before []gauges, streams int) ([]Detail, error) {
	time.Sleep(r.Duration / 3)
	router, leader, followers := r.cpuSeconds()
	over := min(api.StreamHeartbeat, 3*r.Duration)
	time.Sleep(over)
	routerNow, leaderNow, followersNow := r.cpuSeconds()
	after, err := r.gaugesAfterGC()
	r.workload += "-ended" // so that later profiles do not overwrite these
	if err != nil {
		return nil, err
	}
	var nodes float64
	for i := 1; i < len(after); i++ {
		nodes += after[i].heap() - before[i].heap()
	}
	toKiBEach := 1 / float64(streams<<10)
	atRouter := after[0].heap() - before[0].heap()
	cpuSeconds := routerNow + leaderNow + followersNow - router - leader - followers
	return []Detail{
		{"open streams", float64(streams)},
		{"KiB for each, router and nodes", (atRouter + nodes) * toKiBEach},
		{"of that, at the router", atRouter * toKiBEach},
		{"cores in use while they idle", cpuSeconds / over.Seconds()},
	}, nil
}
