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

// mostStreams leaves some of the files that a process may have open for all else.
func mostStreams() int {
	const spare, ports = 1000, 27_000 // that one address has for its connections
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // which cannot fail
	return int(min(max(files.Cur, 2*spare)-spare, ports))
}

// holdStreams opens a stream for each of many orders, and then has kitchens accept some at a fixed rate. A latency runs from
// when that request was due until the stream has told of it, so it includes the commit.
func holdStreams(ctx context.Context, r *rig) (*Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t, err := r.build(ctx, r.Restaurants)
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
	before, err := r.collected()
	if err != nil {
		return nil, err
	}
	var counted tally
	told := make([]atomic.Pointer[chan struct{}], count)
	if err := r.each(ctx, count, func(_ *line, i int) error {
		return r.listen(ctx, "/orders/"+orders[i].id+"/events", orders[i].token, func(event []byte) bool {
			if field(event, "event") == "ACCEPTED" && told[i].Load() != nil {
				close(*told[i].Swap(nil))
			}
			return true
		}, func(err error) { counted.note(0, err) })
	}); err != nil {
		return nil, err
	}
	idle, err := r.measureIdle(before, count)
	if err != nil {
		return nil, err
	}

	kitchens, over := &pool{rig: r}, min(r.Duration, time.Duration(count)*time.Second/time.Duration(r.Rate))
	defer kitchens.close()
	pace(ctx, r.Rate, over, func(i int, due time.Time) {
		heard := make(chan struct{})
		told[i].Store(&heard)
		_, err := kitchens.call(request{method: http.MethodPost, path: "/orders/" + orders[i].id + "-1/accept", token: t.operator}, http.StatusOK, "")
		if err == nil {
			select {
			case <-heard:
			case <-time.After(replyTimeout):
				err = errors.New("a stream did not tell of an acceptance")
			}
		}
		counted.note(time.Since(due), err)
	})
	result := counted.result(over)
	result.Details = idle
	return result, nil
}

func (r *rig) measureIdle(before []gauges, streams int) ([]Detail, error) {
	time.Sleep(r.Duration / 3)
	router, leader, followers := r.cpuSeconds()
	over := min(api.StreamHeartbeat, 3*r.Duration)
	time.Sleep(over)
	routerNow, leaderNow, followersNow := r.cpuSeconds()
	after, err := r.collected()
	r.workload += "-ended" // so that these profiles are kept
	if err != nil {
		return nil, err
	}
	var nodes float64
	for i := 1; i < len(after); i++ {
		nodes += after[i].heap() - before[i].heap()
	}
	each, atRouter := 1/float64(streams<<10), after[0].heap()-before[0].heap()
	return []Detail{
		{"open streams", float64(streams)}, {"KiB for each, router and nodes", (atRouter + nodes) * each}, {"of that, at the router", atRouter * each},
		{"cores in use while they idle", (routerNow + leaderNow + followersNow - router - leader - followers) / over.Seconds()},
	}, nil
}
