package bench

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// writer places one order after another.
type writer struct {
	connection
	token     string
	checkouts [][]byte
	written   []time.Time
}

func (w *writer) write() error {
	_, err := placeFree(&w.connection, w.token, w.checkouts[len(w.written)%len(w.checkouts)])
	w.written = append(w.written, time.Now())
	return err
}

const (
	historyTrials  = 3
	historyTimeout = 2 * time.Minute
)

func medianMs(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// measureFailovers kills the leader several times. It times how soon writes resume, and how soon the killed node is
// back as a follower.
func (w *writer) measureFailovers(ctx context.Context, add func(string, float64)) error {
	const writesBetween = 100
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	var failovers, restarts []time.Duration
	for range historyTrials {
		for range writesBetween {
			if err := w.write(); err != nil {
				return err
			}
		}
		leader, err := w.rig.cluster.Leader(ctx, w.rig.config.City.ID)
		if err != nil {
			return err
		}
		killed := time.Now()
		if err := w.rig.cluster.Signal(leader, syscall.SIGKILL); err != nil {
			return err
		}
		for w.write() != nil && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		resumed := time.Now()
		if err := w.rig.cluster.Restart(ctx, leader); err != nil {
			return err
		}
		failovers = append(failovers, resumed.Sub(killed))
		restarts = append(restarts, time.Since(resumed))
	}
	add("writes resume after the leader is killed, ms", medianMs(failovers))
	add("a follower restarts until ready, ms", medianMs(restarts))
	return nil
}

// measureSnapshots writes while the leader takes snapshots, and compares the longest gaps in writes around and
// between them.
func (w *writer) measureSnapshots(ctx context.Context, dataDirs map[string]string, add func(string, float64)) error {
	const aftermath = 250 * time.Millisecond // in which the log is compacted
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	leader, err := w.rig.cluster.Leader(ctx, w.rig.config.City.ID)
	if err != nil {
		return err
	}
	var spans []span
	var watching sync.WaitGroup
	watching.Go(func() {
		defer cancel()
		spans = watchSnapshots(ctx, filepath.Join(dataDirs[leader], "snapshots"))
		time.Sleep(aftermath)
	})
	var slowestSync time.Duration
	var diskErr error
	watching.Go(func() { slowestSync, diskErr = watchDisk(ctx, w.rig.dir) })
	w.written = nil
	for err == nil && ctx.Err() == nil {
		err = w.write()
	}
	cancel()
	watching.Wait()
	if err != nil || len(spans) < historyTrials {
		return cmp.Or(err, errors.New("the leader took too few snapshots"))
	}
	var took []time.Duration
	for _, s := range spans {
		took = append(took, s.end.Sub(s.start))
	}
	var around, elsewhere time.Duration
	for i, end := range w.written[1:] {
		start := w.written[i]
		overlaps := func(s span) bool { return end.After(s.start) && start.Before(s.end.Add(aftermath)) }
		if slices.ContainsFunc(spans, overlaps) {
			around = max(around, end.Sub(start))
		} else {
			elsewhere = max(elsewhere, end.Sub(start))
		}
	}
	add("a snapshot takes, ms", medianMs(took))
	add("longest gap in writes around a snapshot, ms", around.Seconds()*1000)
	add("longest gap in writes between snapshots, ms", elsewhere.Seconds()*1000)
	add("longest sync of an unrelated file meanwhile, ms", slowestSync.Seconds()*1000)
	return diskErr
}

// watchDisk times syncs of an unrelated file. That tells a gap that the cell caused from one in which the disk
// stalled for everybody.
func watchDisk(ctx context.Context, dir string) (slowest time.Duration, err error) {
	file, err := os.CreateTemp(dir, "bystander-")
	if err != nil {
		return 0, err
	}
	for err == nil && ctx.Err() == nil {
		began := time.Now()
		_, err = file.WriteAt([]byte{1}, 0)
		err = errors.Join(err, file.Sync())
		slowest = max(slowest, time.Since(began))
		time.Sleep(10 * time.Millisecond)
	}
	return slowest, errors.Join(err, file.Close())
}

type span struct{ start, end time.Time }

// watchSnapshots times snapshots by their directories' names. Raft ends a name with the millisecond at which the
// snapshot began, and adds .tmp until it is complete.
func watchSnapshots(ctx context.Context, dir string) (spans []span) {
	last := time.Now()
	for len(spans) < historyTrials && ctx.Err() == nil {
		entries, _ := os.ReadDir(dir) // a failure shows as too few snapshots
		for _, entry := range entries {
			name := entry.Name()
			ms, err := strconv.ParseInt(name[strings.LastIndex(name, "-")+1:], 10, 64)
			if start := time.UnixMilli(ms); err == nil && start.After(last) {
				last = start
				spans = append(spans, span{start, time.Now()})
			}
		}
		time.Sleep(2 * time.Millisecond)
	}
	return spans
}
