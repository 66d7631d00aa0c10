package chaos

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"tiffin/cmd/internal/chaos/history"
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
			for ticks := time.Tick(interval); ; look() {
				select {
				case <-ticks:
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
				r.noteLeader(status)
			}
		})
	}
	every(statusInterval, r.sayCounts)
	return func() {
		cancel()
		watchers.Wait()
	}
}

func (r *run) noteLeader(status api.NodeStatus) {
	now, isNew := r.recorder.Now(), false
	r.recorder.With(func(log *history.Log) {
		if i := slices.IndexFunc(log.Reigns, func(reign history.Reign) bool { return reign.Node == status.ID && reign.Term == status.Term }); i >= 0 {
			log.Reigns[i].End = now
		} else {
			log.Reigns, isNew = append(log.Reigns, history.Reign{Node: status.ID, Term: status.Term, Start: now, End: now}), true
		}
	})
	if isNew && r.rig == nil {
		r.say("%s leads, in term %d", status.ID, status.Term)
	}
}

func (r *run) sayCounts() {
	var calls Calls
	var orders int
	r.recorder.With(func(log *history.Log) { calls, orders = countCalls(log.Calls), len(log.OrderStreams) })
	r.say("… of %s: %d orders; %s", r.Duration, orders, calls)
}

func (r *run) sayFault(fault history.Fault) {
	if fault.Failure != "" {
		r.say("%-26s did not fire: %s", fault.Name, fault.Failure)
	} else {
		r.say("%-26s %s", fault.Name, fault.Target)
	}
}

func (r *run) say(format string, args ...any) {
	r.saying.Lock()
	defer r.saying.Unlock()
	fmt.Fprintf(r.Progress, "%6.1fs  %s\n", r.recorder.Now().Seconds(), fmt.Sprintf(format, args...))
}
