package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"tiffin/cell/repair"
	"tiffin/configs"
	"tiffin/raftfsm/store"
)

// compareHistories takes turns between fresh cells on each size of history. Its result is that of the largest.
func compareHistories(ctx context.Context, r *rig) (*Result, error) {
	if r.Attach != "" || len(r.Histories) == 0 || !slices.IsSorted(r.Histories) {
		return nil, errors.New("it starts cells of its own, so it cannot attach, and needs histories that rise")
	}
	dir, err := os.MkdirTemp("", "tiffin-history-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	states, err := makeHistories(ctx, r, dir)
	if err != nil {
		return nil, err
	}
	rounds := make([][]*Result, len(states))
	for turn := range r.Rounds * len(states) {
		size := turn % len(states)
		figures := &Result{}
		result, err := r.measureOn(ctx, states[size], figures.add)
		err = errors.Join(err, r.close())
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(r.Progress, "history of %d orders: %s\n", r.Histories[size], result.summary())
		result.Details = figures.Details
		rounds[size] = append(rounds[size], result)
	}
	all := &Result{}
	for size, state := range states {
		add := func(name string, value float64) {
			all.add(fmt.Sprintf("%d orders: %s", r.Histories[size], name), value)
		}
		if err := addTableSizes(state, r.Histories[size], add); err != nil {
			return nil, err
		}
		middle := middleOf(rounds[size])
		for _, detail := range middle.Details {
			add(detail.Name, detail.Value)
		}
		all.Speed = middle.Speed
		all.Footprint = middle.Footprint
		all.Correct = middle.Correct
		all.Wrong += middle.Wrong
		all.FirstWrong = cmp.Or(all.FirstWrong, middle.FirstWrong)
	}
	smallest := middleOf(rounds[0])
	all.add("placements a second, largest history over smallest", all.PerSecond/max(smallest.PerSecond, 1))
	return all, nil
}

// makeHistories returns a state file for each size. Each grows from a copy of the one before.
func makeHistories(ctx context.Context, r *rig, dir string) (states []string, err error) {
	b := newHistoryBuilder(r, "")
	for size, orders := range r.Histories {
		began := time.Now()
		home := filepath.Join(dir, strconv.Itoa(size))
		if size == 0 {
			err = os.Mkdir(home, 0o700)
		} else {
			err = os.CopyFS(home, os.DirFS(filepath.Dir(b.path)))
		}
		b.path = filepath.Join(home, "state.db")
		if err == nil {
			err = b.growTo(ctx, orders)
		}
		if err != nil {
			return nil, fmt.Errorf("making %d orders: %w", orders, err)
		}
		fmt.Fprintf(r.Progress, "history: %d orders after %.0f s more\n", orders, time.Since(began).Seconds())
		states = append(states, b.path)
	}
	return states, nil
}

// addTableSizes adds the bytes that each order takes in the larger tables, and in all. It leaves out only the
// menus, which do not grow with history.
func addTableSizes(path string, orders int, add func(string, float64)) error {
	const worthNaming = 100
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return err
	}
	sizes := file.Sizes()
	total := 0
	delete(sizes, "menus")
	for _, table := range slices.Sorted(maps.Keys(sizes)) {
		total += sizes[table]
		if sizes[table] >= worthNaming*orders {
			add("bytes for each in "+table, float64(sizes[table]/orders))
		}
	}
	add("bytes for each in all tables but menus", float64(total/orders))
	return file.Close()
}

// measureOn starts a cell on a state file, and measures it. Placements come last, since the live orders that they
// leave would slow the other measurements.
func (r *rig) measureOn(ctx context.Context, state string, add func(string, float64)) (*Result, error) {
	var foundErr error
	dataDirs := map[string]string{}
	err := r.start(ctx, func(node *configs.Node) {
		withoutBackup(node) // A seeded cell would spend the run on its first full state.
		node.Raft.SnapshotInterval = configs.Duration(time.Second)
		node.Raft.SnapshotEntries = 512
		node.Raft.TrailingEntries = 1024
		dataDirs[node.ID] = node.DataDir
		foundErr = errors.Join(foundErr, repair.Seed(*node, state))
	})
	err = cmp.Or(foundErr, err)
	if err != nil {
		return nil, err
	}
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	atRest, err := r.footprint()
	if err != nil {
		return nil, err
	}
	add("node heap at rest, MiB", atRest.NodeHeap)
	w := &writer{connection: connection{rig: r}, token: r.customers(1)[0], checkouts: t.checkouts(2, freeCoupon)}
	defer w.close()
	if err := w.measureFailovers(ctx, add); err != nil {
		return nil, err
	}
	if err := w.measureSnapshots(ctx, dataDirs, add); err != nil {
		return nil, err
	}
	result := t.place(ctx, manyClients)
	result.Footprint, err = r.footprint()
	add("placements a second", result.PerSecond)
	add("placement p99, ms", result.P99)
	add("node heap with those orders live, MiB", result.Footprint.NodeHeap)
	return result, err
}
