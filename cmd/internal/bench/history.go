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

	"tiffin/cell"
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
		size, figures := turn%len(states), &Result{}
		result, err := r.measureOn(ctx, states[size], figures.add)
		if err = errors.Join(err, r.close()); err != nil {
			return nil, err
		}
		fmt.Fprintf(r.Progress, "history of %d orders: %s\n", r.Histories[size], result.summary())
		result.Details, rounds[size] = figures.Details, append(rounds[size], result)
	}
	all := &Result{}
	for size, state := range states {
		add := func(name string, value float64) {
			all.add(fmt.Sprintf("%d orders: %s", r.Histories[size], name), value)
		}
		if err := weigh(state, r.Histories[size], add); err != nil {
			return nil, err
		}
		middle := middleOf(rounds[size])
		for _, detail := range middle.Details {
			add(detail.Name, detail.Value)
		}
		all.Speed, all.Footprint, all.Correct = middle.Speed, middle.Footprint, middle.Correct
		all.Wrong, all.FirstWrong = all.Wrong+middle.Wrong, cmp.Or(all.FirstWrong, middle.FirstWrong)
	}
	all.add("placements a second, largest history over smallest", all.PerSecond/max(middleOf(rounds[0]).PerSecond, 1))
	return all, nil
}

// makeHistories returns a state file for each size. Each grows from a copy of the one before.
func makeHistories(ctx context.Context, r *rig, dir string) (states []string, err error) {
	p := newPast(r, "")
	for size, orders := range r.Histories {
		began, home := time.Now(), filepath.Join(dir, strconv.Itoa(size))
		if size == 0 {
			err = os.Mkdir(home, 0o700)
		} else {
			err = os.CopyFS(home, os.DirFS(filepath.Dir(p.path)))
		}
		if p.path = filepath.Join(home, "state.db"); err == nil {
			err = p.growTo(ctx, orders)
		}
		if err != nil {
			return nil, fmt.Errorf("making %d orders: %w", orders, err)
		}
		fmt.Fprintf(r.Progress, "history: %d orders after %.0f s more\n", orders, time.Since(began).Seconds())
		states = append(states, p.path)
	}
	return states, nil
}

// weigh leaves out of each order's share only the menus, which do not grow with history.
func weigh(path string, orders int, add func(string, float64)) error {
	const worthNaming = 100
	file, err := store.OpenReadOnly(path)
	if err != nil {
		return err
	}
	sizes, total := file.Sizes(), 0
	delete(sizes, "menus")
	for _, table := range slices.Sorted(maps.Keys(sizes)) {
		if total += sizes[table]; sizes[table] >= worthNaming*orders {
			add("bytes for each in "+table, float64(sizes[table]/orders))
		}
	}
	add("bytes for each in all tables but menus", float64(total/orders))
	return file.Close()
}

// measureOn places last, or the live orders that this leaves would weigh on the rest.
func (r *rig) measureOn(ctx context.Context, state string, add func(string, float64)) (*Result, error) {
	var founding error
	dataDirs := map[string]string{}
	err := r.start(ctx, func(node *configs.Node) {
		node.Raft.SnapshotInterval, node.Raft.SnapshotEntries, node.Raft.TrailingEntries = configs.Duration(time.Second), 512, 1024
		dataDirs[node.ID], founding = node.DataDir, errors.Join(founding, cell.Found(*node, state))
	})
	if err = cmp.Or(founding, err); err != nil {
		return nil, err
	}
	t, err := r.build(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	atRest, err := r.footprint()
	if err != nil {
		return nil, err
	}
	add("node heap at rest, MiB", atRest.NodeHeap)
	w := &writer{line: line{rig: r}, token: r.customers(1)[0], checkouts: t.checkouts(2, freeCoupon)}
	defer w.close()
	if err := w.throughFailovers(ctx, add); err != nil {
		return nil, err
	}
	if err := w.throughSnapshots(ctx, dataDirs, add); err != nil {
		return nil, err
	}
	result := t.place(ctx, manyClients)
	result.Footprint, err = r.footprint()
	add("placements a second", result.PerSecond)
	add("placement p99, ms", result.P99)
	add("node heap with those orders live, MiB", result.Footprint.NodeHeap)
	return result, err
}
