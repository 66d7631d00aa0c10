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
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
)

const (
	router = "router"
	// faultTimeout is how long a fault may take to show, and how long the cell may take to recover.
	faultTimeout = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

// episode is some faults that are injected together, and then healed.
type episode struct {
	*Rig
	*rand.Rand
	history  *history.Recorder
	leader   string // at the start
	settings map[string]faults.Settings
	paused   []string

	// active ends when the episode is healed. Faults that act repeatedly go on until then.
	active    context.Context
	endRepeat context.CancelFunc
	repeating sync.WaitGroup

	expectedExits map[string][]string // by process: the exit messages that a fault explains

	mu      sync.Mutex
	mishaps []string
}

func (r *Rig) newEpisode(recorder *history.Recorder, random *rand.Rand) *episode {
	return &episode{
		Rig:           r,
		Rand:          random,
		history:       recorder,
		expectedExits: map[string][]string{},
		settings:      map[string]faults.Settings{},
	}
}

// run injects the faults, leaves them for a moment and heals them.
func (e *episode) run(plan Plan, number int, together []kind) (injected []history.Fault, err error) {
	e.leader, err = e.findLeader()
	if err != nil {
		return nil, err
	}
	e.active, e.endRepeat = context.WithCancel(context.Background())
	for _, k := range together {
		fault := history.Fault{Name: k.name, Group: k.group, Episode: number, Start: plan.History.Now()}
		target, failure := k.inject(e)
		fault.Target = target
		fault.Fired = plan.History.Now()
		if failure != nil {
			fault.Failure = failure.Error()
		}
		injected = append(injected, fault)
		plan.OnFault(fault)
	}
	time.Sleep(e.between(400*time.Millisecond, 1600*time.Millisecond))
	err = e.heal()
	for i := range injected {
		injected[i].End = plan.History.Now()
	}
	return injected, err
}

func (e *episode) findLeader() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), faultTimeout)
	defer cancel()
	return e.Leader(ctx, e.city())
}

// heal undoes every fault of the episode, and waits until every process is ready.
func (e *episode) heal() error {
	e.endRepeat()
	e.repeating.Wait()
	e.healLinks()
	var failures []error
	for node := range e.settings {
		failures = append(failures, e.writeSettings(node, faults.Settings{}))
	}
	for _, node := range e.paused {
		failures = append(failures, e.Signal(node, syscall.SIGCONT))
	}
	failures = append(failures, e.restartAll())
	// Peers must see a corrected clock before the next fault. Otherwise two wrong clocks would make a majority.
	for _, settings := range e.settings {
		if settings.ClockSkewSeconds != 0 {
			time.Sleep(time.Second / 2)
		}
	}
	return errors.Join(failures...)
}

// restartAll restarts the dead processes together, since no node is ready without a quorum.
func (e *episode) restartAll() error {
	processes := append(slices.Clone(e.nodes), router)
	failures := make([]error, len(processes))
	var restarting sync.WaitGroup
	for i, id := range processes {
		restarting.Go(func() { failures[i] = e.ensureRunning(id) })
	}
	restarting.Wait()
	return errors.Join(failures...)
}

// ensureRunning restarts a process as a supervisor would, and records any exit that no fault explains.
func (e *episode) ensureRunning(id string) error {
	const mostStarts = 3
	ctx, cancel := context.WithTimeout(context.Background(), faultTimeout)
	defer cancel()
	err := e.AwaitReady(ctx, id)
	for range mostStarts {
		cause := e.Death(id)
		if cause == "" {
			break
		}
		matchesCause := func(message string) bool { return strings.Contains(cause, message) }
		if !slices.ContainsFunc(e.expectedExits[id], matchesCause) {
			e.recordMishap("%s died by itself: %s", id, cause)
		}
		err = e.Restart(ctx, id)
	}
	if err != nil {
		return fmt.Errorf("the cell did not recover: %w", err)
	}
	return nil
}

// recordMishap records a violation, which fails the run.
func (e *episode) recordMishap(format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.mishaps = append(e.mishaps, fmt.Sprintf(format, args...))
}

// repeat calls act in the background, with a pause after each call, until the episode is healed.
func (e *episode) repeat(pause time.Duration, act func()) {
	e.repeating.Go(func() {
		for e.active.Err() == nil {
			act()
			time.Sleep(pause)
		}
	})
}

func (e *episode) between(least, most time.Duration) time.Duration {
	return between(e.Rand, least, most)
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func (e *episode) anyNode() string { return e.nodes[e.IntN(len(e.nodes))] }

func (e *episode) follower() string { return e.others(e.leader)[e.IntN(len(e.nodes)-1)] }

// set changes a node's fault settings, and keeps those that an earlier fault of the episode made.
func (e *episode) set(node string, edit func(*faults.Settings)) error {
	settings := e.settings[node]
	edit(&settings)
	e.settings[node] = settings
	return e.writeSettings(node, settings)
}

// await polls until a condition holds. After faultTimeout it fails with an error that names what was awaited.
func await(what string, holds func() bool) error { return awaitEvery(pollInterval, what, holds) }

func awaitEvery(interval time.Duration, what string, holds func() bool) error {
	deadline := time.Now().Add(faultTimeout)
	for !holds() {
		if time.Now().After(deadline) {
			return fmt.Errorf("in %s, no sign that %s", faultTimeout, what)
		}
		time.Sleep(interval)
	}
	return nil
}

func (e *episode) awaitStatus(node, what string, holds func(api.NodeStatus) bool) error {
	return await(node+" "+what, func() bool {
		status, err := e.Status(node)
		return err == nil && holds(status)
	})
}
