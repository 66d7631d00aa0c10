package nemesis

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"tiffin/cell/faults"
	"tiffin/httpd/api"
	"tiffin/raftfsm/state"
)

const (
	// divergedMessage is in the log of a node that has found that it differs.
	divergedMessage = "this node's state differs from the majority's"
	// divergedNodeGrace is how long such a node may go on serving.
	divergedNodeGrace = 5 * time.Second
)

// diverge has one node write a record that no other has. It then waits for that node to stop, restart by itself and
// take a peer's state.
func (e *episode) diverge() (string, error) {
	node := e.anyNode()
	var before api.NodeStatus
	// A new cell keeps no digest for its first second or two.
	err := e.awaitStatus(node, "keeps a digest", func(status api.NodeStatus) bool {
		before = status
		return status.CellVersion >= state.Version2
	})
	if err != nil {
		return node, err
	}
	e.checkNoNodeDiverged()
	e.divergences++
	if err := e.set(node, func(s *faults.Settings) { s.Diverge = e.divergences }); err != nil {
		return node, err
	}
	asked := time.Now()
	isRepaired := func(status api.NodeStatus) bool {
		return !status.LastForkAt.Equal(before.LastForkAt) && status.Fork == ""
	}

	if err := e.awaitDivergedNodeStops(node, isRepaired); err != nil {
		return node, err
	}
	if took := time.Since(asked); took > divergedNodeGrace {
		e.recordMishap("%s went on serving for %s with a state that differed", node, took.Round(time.Millisecond))
	}
	// Nothing restarts a process before the episode is healed, so a node that answers has started again by itself.
	err = e.awaitStatus(node, "has been refilled", func(status api.NodeStatus) bool {
		return isRepaired(status) && status.Restores > 0
	})
	_, readError := e.readDivergenceLines(node) // this fault explains them
	return node, errors.Join(err, readError)
}

func (e *episode) awaitDivergedNodeStops(node string, isRepaired func(api.NodeStatus) bool) error {
	err := await(node+" has found that its state differs", func() bool {
		lines, _ := e.readDivergenceLines(node)
		return len(lines) > 0
	})
	if err != nil {
		return err
	}
	return await(node+" has stopped serving", func() bool {
		if e.Direct(node).Anyone().Do(http.MethodGet, "/readyz", "", nil, nil) != nil {
			return true
		}
		// It may have stopped and come back between two looks.
		status, err := e.Status(node)
		return err == nil && isRepaired(status)
	})
}

func (e *episode) checkNoNodeDiverged() {
	for _, problem := range e.unexplainedForks() {
		e.recordMishap("%v", problem)
	}
}

// unexplainedForks finds each node that has said it differs since the last look.
// A cell repairs that by itself, so no other check would see it.
func (r *Rig) unexplainedForks() (problems []error) {
	for _, node := range r.nodes {
		lines, err := r.readDivergenceLines(node)
		if err != nil {
			problems = append(problems, err)
		}
		if len(lines) > 0 {
			problems = append(problems, fmt.Errorf("%s had forked, and no fault made it differ: %s", node, lines[0]))
		}
	}
	return problems
}

// readDivergenceLines goes on reading a node's log from where it last stopped, and gives the lines that say that
// the node differs.
func (r *Rig) readDivergenceLines(node string) (lines []string, err error) {
	log, err := os.Open(r.LogFile(node))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if _, err := log.Seek(r.logBytesRead[node], io.SeekStart); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(log)
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") {
			break // it is still being written
		}
		r.logBytesRead[node] += int64(len(line))
		if strings.Contains(line, divergedMessage) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines, err
}
