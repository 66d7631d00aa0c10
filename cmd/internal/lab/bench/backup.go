package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/cell/repair"
	"tiffin/configs"
)

func withoutBackup(node *configs.Node) { node.Backup = configs.DefaultNode().Backup }

// compareShipping places orders in cells that ship their log to a directory, and in cells that have no backup.
// It runs one of each and then one of each the other way round, so that neither gains from going first.
func compareShipping(ctx context.Context, r *rig) (*Result, error) {
	if r.Attach != "" {
		return nil, errors.New("it starts cells of its own, so it cannot attach")
	}
	var results []*Result
	for _, tune := range []func(*configs.Node){nil, withoutBackup, withoutBackup, nil} {
		if err := r.start(ctx, tune); err != nil {
			return nil, err
		}
		result, err := placeOrders(manyClients)(ctx, r)
		err = errors.Join(err, r.close())
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	with, without := results[0], results[1]
	with.PerSecond = (with.PerSecond + results[3].PerSecond) / 2
	without.PerSecond = (without.PerSecond + results[2].PerSecond) / 2
	with.Peer = &Peer{Name: "no backup", Speed: without.Speed}
	with.Ratio = with.PerSecond / without.PerSecond
	for _, other := range results[1:] {
		with.Wrong += other.Wrong
		with.FirstWrong = cmp.Or(with.FirstWrong, other.FirstWrong)
	}
	return with, nil
}

// measureRestore starts a cell on the largest history, places orders while its backup is being checked, and restores it.
func measureRestore(ctx context.Context, r *rig) (*Result, error) {
	if r.Attach != "" || len(r.Histories) == 0 {
		return nil, errors.New("it starts a cell of its own, so it cannot attach, and needs a history")
	}
	history := r.Histories[len(r.Histories)-1]
	if err := r.startWithHistory(ctx, history); err != nil {
		return nil, err
	}
	began := time.Now()
	stateBytes, err := r.awaitFullState(ctx)
	if err != nil {
		return nil, err
	}
	saving := time.Since(began)
	result, err := placeOrders(manyClients)(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := r.cluster.Stop(); err != nil {
		return nil, err
	}
	r.cluster = nil

	began = time.Now()
	restored, err := repair.Drill(ctx, r.config, repository.Target{}, func(string, int64, int64) {})
	if err != nil {
		return nil, err
	}
	if restored.Orders < history+result.Correct {
		return nil, fmt.Errorf("%d orders were restored, of at least %d", restored.Orders, history+result.Correct)
	}
	result.add("saving the full state, s", saving.Seconds())
	result.add("its size, MiB", float64(stateBytes)/mebibyte)
	result.add("orders restored", float64(restored.Orders))
	result.add("of them from the log", float64(restored.Orders-history))
	result.add("the restore, s", time.Since(began).Seconds())
	return result, nil
}

func (r *rig) startWithHistory(ctx context.Context, orders int) error {
	dir, err := os.MkdirTemp("", "tiffin-restore-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	state := filepath.Join(dir, "state.db")
	if err := newHistoryBuilder(r, state).growTo(ctx, orders); err != nil {
		return fmt.Errorf("making %d orders: %w", orders, err)
	}
	fmt.Fprintf(r.Progress, "restore: made %d orders\n", orders)
	var seedErr error
	err = r.start(ctx, func(node *configs.Node) { seedErr = errors.Join(seedErr, repair.Seed(*node, state)) })
	return cmp.Or(seedErr, err)
}

// awaitFullState returns the size of the first full state in the cell's store.
func (r *rig) awaitFullState(ctx context.Context) (bytes int64, err error) {
	for ctx.Err() == nil {
		states, _ := filepath.Glob(filepath.Join(r.config.Backup.Directory, r.config.City.ID, "states", "*"))
		if len(states) == 0 {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		info, err := os.Stat(states[0])
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	return 0, ctx.Err()
}
