package nemesis

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"tiffin/cell/faults"
	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
)

const (
	router = "router"
	// patience is how long a fault may take to show, and the cell to recover.
	patience     = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

// Plan says what to break.
type Plan struct {
	Seed    uint64
	Faults  []string // empty: all
	Alone   bool
	History *history.Recorder
	OnFault func(history.Fault)
}

// Break runs episodes until ctx ends or the cell fails to recover. It finishes the one under way.
func (r *Rig) Break(ctx context.Context, plan Plan) {
	deal := newSchedule(plan.Seed, plan.Faults, plan.Alone)
	for number := 1; ; number++ {
		together, random := deal.next()
		e := &episode{Rig: r, Rand: random, mayDie: map[string][]string{}, settings: map[string]faults.Settings{}}
		select {
		case <-time.After(e.between(300*time.Millisecond, 700*time.Millisecond)):
		case <-ctx.Done():
			return
		}
		injected, err := e.run(plan, number, together)
		plan.History.With(func(log *history.Log) {
			if log.Faults = append(log.Faults, injected...); err != nil {
				e.mishaps = append(e.mishaps, err.Error())
			}
			log.Mishaps = append(log.Mishaps, e.mishaps...)
		})
		if err != nil {
			return
		}
	}
}

// episode is some faults that are injected together, and then mended.
type episode struct {
	*Rig
	*rand.Rand
	leader   string // at the start
	settings map[string]faults.Settings
	paused   []string

	mu      sync.Mutex
	mayDie  map[string][]string // the last words that are expected of each process
	mishaps []string
}

func (e *episode) run(plan Plan, number int, together []kind) (injected []history.Fault, err error) {
	if e.leader, err = e.findLeader(); err != nil {
		return nil, err
	}
	for _, k := range together {
		fault := history.Fault{Name: k.name, Group: k.group, Episode: number, Start: plan.History.Now()}
		target, failure := k.inject(e)
		if fault.Target, fault.Fired = target, plan.History.Now(); failure != nil {
			fault.Failure = failure.Error()
		}
		injected = append(injected, fault)
		plan.OnFault(fault)
	}
	time.Sleep(e.between(400*time.Millisecond, 1600*time.Millisecond))
	err = e.mend()
	for i := range injected {
		injected[i].End = plan.History.Now()
	}
	return injected, err
}

func (e *episode) findLeader() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return e.Leader(ctx, e.Info().Nodes[0].City)
}

func (e *episode) mend() error {
	e.mendLinks()
	var failures []error
	for node := range e.settings {
		failures = append(failures, e.tell(node, faults.Settings{}))
	}
	for _, node := range e.paused {
		failures = append(failures, e.Signal(node, syscall.SIGCONT))
	}
	// All at once, since no node is ready without a quorum.
	processes := append(slices.Clone(e.nodes), router)
	revived := make([]error, len(processes))
	var reviving sync.WaitGroup
	for i, id := range processes {
		reviving.Go(func() { revived[i] = e.revive(id) })
	}
	reviving.Wait()
	// Until its peers have heard a mended clock, the next wrong one would make a majority.
	for _, settings := range e.settings {
		if settings.ClockSkewSeconds != 0 {
			time.Sleep(time.Second / 2)
		}
	}
	return errors.Join(slices.Concat(failures, revived)...)
}

// revive does what a supervisor would, and notes any death that no fault explains.
func (e *episode) revive(id string) error {
	const mostStarts = 3
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := e.AwaitReady(ctx, id)
	for range mostStarts {
		cause := e.Death(id)
		if cause == "" {
			break
		}
		e.mu.Lock()
		if !slices.ContainsFunc(e.mayDie[id], func(words string) bool { return strings.Contains(cause, words) }) {
			e.mishaps = append(e.mishaps, fmt.Sprintf("%s died by itself: %s", id, cause))
		}
		e.mu.Unlock()
		err = e.Restart(ctx, id)
	}
	if err != nil {
		return fmt.Errorf("the cell did not recover: %w", err)
	}
	return nil
}

func (e *episode) between(least, most time.Duration) time.Duration {
	return least + time.Duration(e.Int64N(int64(most-least)))
}

func (e *episode) anyNode() string { return e.nodes[e.IntN(len(e.nodes))] }

func (e *episode) follower() string { return e.others(e.leader)[e.IntN(len(e.nodes)-1)] }

// set changes what a node is told, and keeps what an earlier fault of the episode told it.
func (e *episode) set(node string, edit func(*faults.Settings)) error {
	settings := e.settings[node]
	edit(&settings)
	e.settings[node] = settings
	return e.tell(node, settings)
}

func await(what string, holds func() bool) error {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return fmt.Errorf("in %s, no sign that %s", patience, what)
		}
	}
	return nil
}

func (e *episode) awaitStatus(node, what string, holds func(api.NodeStatus) bool) error {
	return await(node+" "+what, func() bool {
		status, err := e.Status(node)
		return err == nil && holds(status)
	})
}
