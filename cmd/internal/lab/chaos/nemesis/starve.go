package nemesis

import (
	"fmt"
	"strings"
	"syscall"
	"time"
)

// starve gives some nodes short turns on the processor, with long stops between, as an oversubscribed host would.
// Each node has its own pattern, so that they seldom run together.
func (e *episode) starve(nodes ...string) (string, error) {
	var patterns []string
	stops := map[string]time.Duration{}
	for _, node := range nodes {
		stop := e.between(40*time.Millisecond, 350*time.Millisecond).Round(time.Millisecond)
		turn := e.between(10*time.Millisecond, 40*time.Millisecond).Round(time.Millisecond)
		stops[node] = stop
		patterns = append(patterns, fmt.Sprintf("%s runs %s in %s", node, turn, turn+stop))
		e.repeat(turn, func() {
			// A signal fails only if the node has died, which healing reports.
			_ = e.Signal(node, syscall.SIGSTOP)
			time.Sleep(stop)
			_ = e.Signal(node, syscall.SIGCONT)
		})
	}
	target := strings.Join(patterns, ", ")
	for _, node := range nodes {
		err := await(node+" is slow to answer", func() bool {
			asked := time.Now()
			_, _ = e.Status(node)
			return time.Since(asked) > stops[node]/3
		})
		if err != nil {
			return target, err
		}
	}
	return target, nil
}
