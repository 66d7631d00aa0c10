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

const killed = "killed"

// kill ends the processes at the same moment, so that none sees another go.
func (e *episode) kill(ids ...string) (string, error) {
	failures := make([]error, len(ids))
	var killing sync.WaitGroup
	for i, id := range ids {
		e.mayDie[id] = []string{killed}
		killing.Go(func() { failures[i] = e.Signal(id, syscall.SIGKILL) })
	}
	killing.Wait()
	return strings.Join(ids, ", "), errors.Join(failures...)
}

func (e *episode) stopLeader() (string, error) {
	e.mayDie[e.leader] = []string{"exit status 0"}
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

// crashAt arms some nodes, and disarms the rest once one has crashed.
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

// whoeverLeads is every node, as leadership may have moved.
func (e *episode) whoeverLeads() []string { return e.nodes }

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

func (e *episode) arm(point raftfsm.Point, nodes ...string) (err error) {
	for _, node := range nodes {
		if point != "" {
			e.mayDie[node] = []string{faults.Crashed + string(point)}
		}
		err = errors.Join(err, e.set(node, func(s *faults.Settings) { s.CrashAt = point }))
	}
	return err
}

// awaitDeath returns the first of some nodes to exit with certain last words.
func (e *episode) awaitDeath(words string, nodes ...string) (dead string, err error) {
	err = await(fmt.Sprintf("%s exited saying %q", strings.Join(nodes, " or "), words), func() bool {
		i := slices.IndexFunc(nodes, func(node string) bool { return strings.Contains(e.Death(node), words) })
		if i >= 0 {
			dead = nodes[i]
		}
		return i >= 0
	})
	return dead, err
}

// skewClock is far enough to pass every window, an idempotency key's life, or a token's.
func (e *episode) skewClock(direction int64) (string, error) {
	hours := []int64{1, 72, 20_000}[e.IntN(3)]
	node, seconds := e.anyNode(), direction*hours*3600
	target := fmt.Sprintf("%s, by %d h", node, hours)
	if err := e.set(node, func(s *faults.Settings) { s.ClockSkewSeconds = seconds }); err != nil {
		return target, err
	}
	return target, e.awaitStatus(node, "has a wrong clock", func(status api.NodeStatus) bool {
		return math.Abs(status.ClockSkewSeconds-float64(seconds)) < 60
	})
}
