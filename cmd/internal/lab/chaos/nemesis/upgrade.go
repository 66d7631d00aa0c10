package nemesis

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/state"
)

// upgradeGradually runs episodes on a cell that is old and then mixed, and returns once every process is new.
// It upgrades the nodes and then the router, as the runbook says, and leaves the last third of the run to the new cell.
// If ctx ends first, it upgrades the rest with no faults between.
func (s *series) upgradeGradually(ctx context.Context) (recovered bool) {
	const stages = 6
	random := rand.New(rand.NewPCG(s.Seed, 1))
	old := slices.Clone(s.nodes)
	random.Shuffle(len(old), func(i, j int) { old[i], old[j] = old[j], old[i] })
	old = append(old, router)

	began := time.Now()
	upcoming := newSchedule(s.Seed+1, s.release.withoutKnownFailures(s.chosen()), s.Alone)
	for i, id := range old {
		// Each stage gets an episode, even if the one before it ran late.
		due := began.Add(s.UpgradeOver * time.Duration(i+1) / stages)
		recovered = s.runNextEpisode(ctx, upcoming)
		for recovered && ctx.Err() == nil && time.Now().Before(due) {
			recovered = s.runNextEpisode(ctx, upcoming)
		}
		if !recovered {
			return false
		}
		isLastNode := i == len(s.nodes)-1
		inject := func(e *episode) (string, error) { return id, e.upgrade(id, isLastNode) }
		step := kind{"upgrade", process, stallsFlow, inject}
		recovered = s.runEpisode([]kind{step}, random)
		if !recovered {
			return false
		}
	}
	return true
}

func (e *episode) upgrade(id string, isLastNode bool) error {
	e.expectedExits[id] = []string{stoppedCleanly}
	if err := e.Signal(id, syscall.SIGTERM); err != nil {
		return err
	}
	if id != router {
		e.checkVersionIsStillOld(id)
	}
	ctx, cancel := context.WithTimeout(context.Background(), faultTimeout)
	defer cancel()
	if err := e.Upgrade(ctx, id); err != nil {
		return err
	}
	if !isLastNode {
		return nil
	}
	isLatest := func(status api.NodeStatus) bool { return status.CellVersion == state.LatestVersion }
	for _, node := range e.nodes {
		if err := e.awaitStatus(node, fmt.Sprint("has the cell version ", state.LatestVersion), isLatest); err != nil {
			return err
		}
	}
	return nil
}

// checkVersionIsStillOld checks that the cell's version has not been raised while a node is old. It is called at
// the last moment at which the node is old. A version never falls, so that covers all the time before.
func (e *episode) checkVersionIsStillOld(oldNode string) {
	for _, node := range e.others(oldNode) {
		var version int
		err := e.awaitStatus(node, "tells its cell version", func(status api.NodeStatus) bool {
			version = status.CellVersion
			return true
		})
		if err != nil {
			e.recordMishap("%v", err)
		}
		if version > e.release.cellVersion {
			e.recordMishap("%s has the cell version %d, while %s knows only up to %d",
				node, version, oldNode, e.release.cellVersion)
		}
	}
}
