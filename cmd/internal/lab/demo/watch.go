package demo

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"tiffin/cmd/internal/lab/cluster"
)

// leaderCheckInterval is for finding elections that no death caused. A death starts the search for a leader at once.
const leaderCheckInterval = 2 * time.Second

// watch logs deaths, elections and restarts, and keeps the files of process ids up to date, until ctx ends.
func (d *demo) watch(ctx context.Context, changes <-chan cluster.Event) error {
	var watchers sync.WaitGroup
	defer watchers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	deaths := map[string]chan struct{}{}
	for _, city := range d.cities {
		death := make(chan struct{}, 1)
		deaths[city.ID] = death
		watchers.Go(func() { d.watchLeader(ctx, city.ID, death) })
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case change := <-changes:
			line := entry{city: change.City, subject: change.ID, tone: alarm}
			if change.Ready {
				if err := d.dir.writeInfo(d.cluster.Info()); err != nil {
					return err
				}
				line.what = fmt.Sprintf("is back, as pid %d", change.PID)
				d.log.add(line)
			} else {
				line.what = fmt.Sprintf("died (%s); restarting in %.0f s", change.Cause, restartAfter.Seconds())
				d.log.add(line)
				notify(deaths[change.City])
			}
		}
	}
}

func (d *demo) watchLeader(ctx context.Context, city string, death <-chan struct{}) {
	var known cluster.NodeInfo
	var diedAt time.Time
	for {
		leader, err := d.findLeader(ctx, city)
		if err != nil {
			return
		}
		if leader != known {
			line := entry{city: city, subject: leader.ID, tone: alarm, what: "is elected leader"}
			if known.ID == "" {
				line.tone = quiet
				line.what = "is the leader"
			} else if !diedAt.IsZero() {
				line.what += fmt.Sprintf(", %.2f s later", time.Since(diedAt).Seconds())
			}
			d.log.add(line)
		}
		known = leader
		diedAt = time.Time{}
		select {
		case <-ctx.Done():
			return
		case <-death:
			diedAt = time.Now()
			// If the dead process was the leader, its pid must not stay on file during the election.
			_ = removeFile(d.dir.leaderFile(city))
		case <-time.After(leaderCheckInterval):
		}
	}
}

// findLeader waits for a city's leader, and makes sure that its pid is on file.
func (d *demo) findLeader(ctx context.Context, city string) (cluster.NodeInfo, error) {
	id, err := d.cluster.Leader(ctx, city)
	if err != nil {
		return cluster.NodeInfo{}, err
	}
	nodes := d.cluster.Info().Nodes
	leader := nodes[slices.IndexFunc(nodes, func(node cluster.NodeInfo) bool { return node.ID == id })]
	if err := refreshFile(d.dir.leaderFile(city), strconv.Itoa(leader.PID)+"\n"); err != nil {
		d.log.add(entry{city: city, subject: id, tone: bad, what: err.Error()})
	}
	return leader, nil
}
