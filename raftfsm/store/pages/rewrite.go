package pages

import (
	"bytes"
	"iter"
	"slices"
)

// Rewrite checks the pages that a write transaction will read, before bbolt does. Otherwise bbolt would copy
// what a damaged page seems to hold into a new one that is well formed, and the loss could not be detected.
type Rewrite struct {
	file    File
	checked map[uint64]extent
}

// Rewrite begins the checks for the transaction that follows this commit.
func (f File) Rewrite() *Rewrite {
	f.CheckCatalogue()
	return &Rewrite{file: f, checked: map[uint64]extent{}}
}

// Prepare checks what changing a bucket will read, and the bucket's two ends.
// The keys come in order, each with whether it is to be deleted.
func (r *Rewrite) Prepare(bucket *Bucket, check CheckRecord, keys iter.Seq2[[]byte, bool]) {
	cursor := r.file.Cursor(bucket, check)
	for _, direction := range []int{forwards, backwards} {
		cursor.path = cursor.path[:0]
		cursor.descendToEdge(direction)
		r.checkPath(cursor)
	}
	if bucket.height == 0 {
		return
	}

	var shrinking []*Cursor // one in each leaf that loses a record
	var leafEnd []byte
	inLastLeaf := false
	for key, deletes := range keys {
		if !inLastLeaf && (leafEnd == nil || bytes.Compare(key, leafEnd) > 0) {
			cursor.descendTo(key)
			r.checkPath(cursor)
			leafEnd = cursor.leaf().lastKey()
			if bytes.Compare(key, leafEnd) > 0 {
				// The key belongs here only if the branch is right about where the next leaf begins. Visiting that leaf checks it.
				hasNext := cursor.clone().moveSideways(bucket.height, forwards)
				inLastLeaf = !hasNext
			}
		}
		if deletes && (len(shrinking) == 0 || shrinking[len(shrinking)-1].leaf().id != cursor.leaf().id) {
			shrinking = append(shrinking, cursor.clone())
		}
	}

	for _, direction := range []int{forwards, backwards} {
		for depth := 1; depth <= bucket.height; depth++ {
			r.checkNeighbours(shrinking, depth, direction)
		}
		slices.Reverse(shrinking)
	}
}

// checkNeighbours checks the nodes at one depth that bbolt may merge with those that shrink.
//
// Each shrinking leaf causes at most one merge at each depth, but merges can build on each other.
// So the checks advance two nodes for each such leaf: one for its own node, and one for its merge.
func (r *Rewrite) checkNeighbours(shrinking []*Cursor, depth, direction int) {
	var furthest *Cursor
	for _, cursor := range shrinking {
		if furthest == nil || bytes.Compare(cursor.path[depth].key(0), furthest.path[depth].key(0)) == direction {
			furthest = cursor.clone()
		}
		for range 2 {
			moved := furthest.moveSideways(depth, direction)
			if !moved {
				return
			}
			r.checkPath(furthest)
		}
	}
}

// checkPath checks what a read passes over: the order of all keys on a path, and every record of its leaf.
func (r *Rewrite) checkPath(cursor *Cursor) {
	for depth, at := range cursor.path {
		if _, done := r.checked[at.id]; done || at.count == 0 {
			continue
		}
		if at.id != 0 { // an inline node is part of the catalogue
			r.checked[at.id] = r.file.extentOf(at.id, len(at.bytes))
		}
		if !isInOrder(at.node, cursor.path[:depth]) {
			damaged("the keys of %s are out of order", cursor.bucket.Name)
		}
		if at.leaf {
			for i := range at.count {
				cursor.record(i)
			}
		}
	}
}

// isInOrder tells whether a node's keys ascend, and stay below the next key of each branch above it.
// If they did not, a split would put the node's second half beyond its neighbour, which could then not be found.
func isInOrder(n node, above []place) bool {
	for i := 1; i < n.count; i++ {
		if bytes.Compare(n.key(i-1), n.key(i)) >= 0 {
			return false
		}
	}
	for _, branch := range above {
		next := branch.index + 1
		if next < branch.count && bytes.Compare(n.lastKey(), branch.key(next)) >= 0 {
			return false
		}
	}
	return true
}

// Confirm makes sure that no page was damaged between its check and bbolt's reading of it.
// It must come after the commit and before the next transaction, and takes the memory map as it is then.
func (r *Rewrite) Confirm(data []byte) {
	file := r.file.In(data)
	file.CheckCatalogue()
	for _, pages := range r.checked {
		file.checkUnchanged(pages)
	}
}
