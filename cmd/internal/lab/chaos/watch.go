package chaos

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	pollInterval   = 50 * time.Millisecond
	statusInterval = 10 * time.Second
)

// watch follows the leaders and shows progress, until stop is called.
func (r *run) watch() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watchers sync.WaitGroup
	every := func(interval time.Duration, look func()) {
		watchers.Go(func() {
			ticks := time.Tick(interval)
			for {
				select {
				case <-ticks:
					look()
				case <-ctx.Done():
					return
				}
			}
		})
	}
	for _, node := range r.nodes {
		operator := node.As(order.Operator, "chaos")
		every(pollInterval, func() {
			var status api.NodeStatus
			if operator.Do(http.MethodGet, "/status", "", nil, &status) == nil && status.Role == "leader" {
				r.recordLeader(status)
			}
		})
	}
	every(statusInterval, r.printCounts)
	return func() {
		cancel()
		watchers.Wait()
	}
}

func (r *run) recordLeader(status api.NodeStatus) {
	now := r.recorder.Now()
	isSame := func(known history.Leadership) bool { return known.Node == status.ID && known.Term == status.Term }
	isNew := false
	r.recorder.With(func(log *history.Log) {
		if i := slices.IndexFunc(log.Leaderships, isSame); i >= 0 {
			log.Leaderships[i].End = now
			return
		}
		isNew = true
		log.Leaderships = append(log.Leaderships, history.Leadership{Node: status.ID, Term: status.Term, Start: now, End: now})
	})
	if isNew && r.rig == nil {
		r.printf("%s leads, in term %d", status.ID, status.Term)
	}
}

func (r *run) printCounts() {
	var calls Calls
	var orders int
	r.recorder.With(func(log *history.Log) {
		calls = countCalls(log.Calls)
		orders = len(log.OrderStreams)
	})
	r.printf("… of %s: %d orders; %s", r.Duration, orders, calls)
}

func (r *run) printFault(fault history.Fault) {
	if fault.Failure != "" {
		r.printf("%-26s did not fire: %s", fault.Name, fault.Failure)
	} else {
		r.printf("%-26s %s", fault.Name, fault.Target)
	}
}

// printf prints a line of progress, after the time on the run's clock.
func (r *run) printf(format string, args ...any) {
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	fmt.Fprintf(r.Progress, "%6.1fs  %s\n", r.recorder.Now().Seconds(), fmt.Sprintf(format, args...))
}
