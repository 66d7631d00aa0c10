package search

import (
	"context"
	"slices"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

const (
	updateInterval = 500 * time.Millisecond
	// shopsPerBatch is how many shops go into the index while searches wait once.
	shopsPerBatch = 16
)

// position changes whenever the state does.
type position struct{ restores, applied uint64 }

// KeepUpToDate builds the index, and then follows the state until ctx ends.
//
// It compares the index with the state instead of being told of changes. An apply therefore does nothing for it,
// and a restart or a state from a peer needs no other code.
func (x *Index) KeepUpToDate(ctx context.Context) {
	defer func() {
		// A read that meets a damaged file has already halted the state machine, which ends the node.
		cause := recover()
		if _, isDamage := cause.(store.Fault); cause != nil && !isDamage {
			panic(cause)
		}
	}()
	wait.NowAndEvery(ctx, updateInterval, func() { x.update(ctx) })
}

func (x *Index) update(ctx context.Context) {
	at := position{restores: x.replica.Restores()}
	x.replica.View(func(s *state.View) { at.applied = s.Applied() })
	if last := x.builtAt.Load(); last != nil && *last == at {
		return
	}
	for ids := range slices.Chunk(x.changedShops(at.restores), shopsPerBatch) {
		if ctx.Err() != nil {
			return
		}
		x.indexShops(ids)
	}
	x.compact()
	// A node that starts empty has yet to get its menus.
	if at.applied > 0 {
		x.builtAt.Store(&at)
	}
}

// isBuilt tells whether every shop has been indexed since the state was opened or replaced.
func (x *Index) isBuilt() bool {
	last := x.builtAt.Load()
	return last != nil && last.restores == x.replica.Restores()
}

// changedShops returns the ids of the shops that the index must add, read again or drop.
func (x *Index) changedShops(restores uint64) (ids []string) {
	var restaurants []*catalog.Restaurant
	x.replica.View(func(s *state.View) { restaurants = slices.Collect(s.Restaurants()) })

	x.mu.RLock()
	defer x.mu.RUnlock()
	exists := make(map[string]bool, len(restaurants))
	for _, restaurant := range restaurants {
		exists[restaurant.ID] = true
		if !x.contents.has(restaurant, restores) {
			ids = append(ids, restaurant.ID)
		}
	}
	for id := range x.contents.shops {
		if !exists[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

// has is false for a shop from a state that has been replaced, in which the same version may have been another menu.
func (c *contents) has(restaurant *catalog.Restaurant, restores uint64) bool {
	indexed := c.shops[restaurant.ID]
	return indexed != nil && indexed.restores == restores && indexed.isOf(restaurant)
}

// indexShops brings some shops up to date. It holds the state's lock only to read one menu at a time.
func (x *Index) indexShops(ids []string) {
	x.updating.Lock()
	defer x.updating.Unlock()
	restores := x.replica.Restores()
	var additions []addition
	var removals []string
	for _, id := range ids {
		restaurant, items := x.readShop(id)
		if restaurant == nil {
			removals = append(removals, id)
		} else if !x.contents.has(restaurant, restores) {
			additions = append(additions, newAddition(restaurant, items, restores))
		}
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	for _, id := range removals {
		x.contents.remove(id)
	}
	for _, added := range additions {
		x.contents.add(added)
	}
}

func (x *Index) readShop(id string) (restaurant *catalog.Restaurant, items []catalog.Item) {
	x.replica.View(func(s *state.View) {
		restaurant = s.Restaurant(id)
		if restaurant == nil {
			return
		}
		if menu := s.Menu(id, restaurant.MenuVersion); menu != nil {
			items = menu.Items
		}
	})
	return restaurant, items
}

// compact frees what old menus have left behind. Searches go on meanwhile.
func (x *Index) compact() {
	x.updating.Lock()
	defer x.updating.Unlock()
	if !x.contents.needsCompacting() {
		return
	}
	next := x.contents.compacted()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.contents = next
}
