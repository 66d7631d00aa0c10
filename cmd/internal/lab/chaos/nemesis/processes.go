package nemesis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"syscall"

	"tiffin/cell/faults"
	"tiffin/httpd/api"
	"tiffin/raftfsm"
)

// The causes of death of a process that was sent a signal.
const (
	killed         = "killed"        // after SIGKILL
	stoppedCleanly = "exit status 0" // after SIGTERM
)

// kill ends the processes at the same moment, so that none sees another go.
func (e *episode) kill(ids ...string) (string, error) {
	failures := make([]error, len(ids))
	var killing sync.WaitGroup
	for i, id := range ids {
		e.expectedExits[id] = []string{killed}
		killing.Go(func() { failures[i] = e.Signal(id, syscall.SIGKILL) })
	}
	killing.Wait()
	return strings.Join(ids, ", "), errors.Join(failures...)
}

func (e *episode) stopLeader() (string, error) {
	e.expectedExits[e.leader] = []string{stoppedCleanly}
	return e.leader, e.Signal(e.leader, syscall.SIGTERM)
}

func (e *episode) pause(node string) (string, error) {
	e.paused = append(e.paused, node)
	if err := e.Signal(node, syscall.SIGSTOP); err != nil {
		return node, err
	}
	return node, await(node+" has stopped answering", func() bool {
		_, err := e.Status(node)
		return err != nil
	})
}

// crashAt returns a fault that sets some nodes to crash at a point, and clears that on the rest once one has crashed.
func crashAt(point raftfsm.Point, targets func(*episode) []string) kind {
	return kind{"crash-" + string(point), process, needsFlow, func(e *episode) (string, error) {
		armed := targets(e)
		if err := e.arm(point, armed...); err != nil {
			return "", err
		}
		crashed, err := e.awaitDeath(faults.Crashed+string(point), armed...)
		return crashed, errors.Join(err, e.arm("", armed...))
	}}
}

func (e *episode) oneNode() []string { return []string{e.anyNode()} }

// possibleLeaders returns every node, since leadership may have moved.
func (e *episode) possibleLeaders() []string { return e.nodes }

func crashInRestore(point raftfsm.Point) kind {
	return kind{"crash-" + string(point), process, needsSpeed, func(e *episode) (string, error) {
		node := e.follower()
		if err := errors.Join(e.arm(point, node), e.leaveBehind(node)); err != nil {
			return node, err
		}
		_, err := e.awaitDeath(faults.Crashed+string(point), node)
		return node, err
	}}
}

// arm sets nodes to crash at a point. An empty point clears that.
func (e *episode) arm(point raftfsm.Point, nodes ...string) (err error) {
	for _, node := range nodes {
		if point != "" {
			e.expectedExits[node] = []string{faults.Crashed + string(point)}
		}
		err = errors.Join(err, e.set(node, func(s *faults.Settings) { s.CrashAt = point }))
	}
	return err
}

// awaitDeath returns the first of some nodes to exit with a certain message.
func (e *episode) awaitDeath(message string, nodes ...string) (dead string, err error) {
	err = await(fmt.Sprintf("%s exited saying %q", strings.Join(nodes, " or "), message), func() bool {
		i := slices.IndexFunc(nodes, func(node string) bool { return strings.Contains(e.Death(node), message) })
		if i >= 0 {
			dead = nodes[i]
		}
		return i >= 0
	})
	return dead, err
}

// skewClock moves one node's clock, far enough to outlast every window, an idempotency key or a token.
func (e *episode) skewClock(direction int64) (string, error) {
	hours := []int64{1, 72, 20_000}[e.IntN(3)]
	node := e.anyNode()
	seconds := direction * hours * 3600
	target := fmt.Sprintf("%s, by %d h", node, hours)
	if err := e.set(node, func(s *faults.Settings) { s.ClockSkewSeconds = seconds }); err != nil {
		return target, err
	}
	return target, e.awaitStatus(node, "has a wrong clock", func(status api.NodeStatus) bool {
		return math.Abs(status.ClockSkewSeconds-float64(seconds)) < 60
	})
}
