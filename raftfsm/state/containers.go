package state

import "github.com/tidwall/btree"

// counter counts something for each customer or restaurant. An id whose count is 0 takes no room.
type counter map[string]int64

func (c counter) add(id string, n int64) {
	c[id] += n
	if c[id] == 0 {
		delete(c, id)
	}
}

// newTree returns a sorted set that does no locking of its own.
func newTree[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}
