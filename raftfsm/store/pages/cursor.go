package pages

import (
	"bytes"
	"iter"
	"slices"
)

const forwards, backwards = 1, -1

// CheckRecord panics if a record's key or value is damaged.
type CheckRecord func(bucket *Bucket, key, value []byte)

// Cursor walks one bucket. What it returns points into the file.
type Cursor struct {
	file   File
	bucket *Bucket
	check  CheckRecord
	path   []place // from the root to a leaf
}

// place is one element of a node.
type place struct {
	node
	index int
}

// Cursor returns a cursor that passes each record that it relies on to check, unless that is nil.
func (f File) Cursor(bucket *Bucket, check CheckRecord) *Cursor {
	return &Cursor{file: f, bucket: bucket, check: check, path: make([]place, 0, bucket.height+1)}
}

// Seek moves to the first record at or after a key. A nil key means that there is none.
func (c *Cursor) Seek(wanted []byte) (key, value []byte) {
	c.descendTo(wanted)
	leaf := c.leaf()
	leaf.index = leaf.search(wanted)
	found := leaf.index < leaf.count && bytes.Equal(leaf.key(leaf.index), wanted)
	// A search that a damaged key has misled ends beside that key, so a miss needs both neighbours to be sound.
	if !found && leaf.index > 0 {
		c.record(leaf.index - 1)
	}
	return c.current()
}

// Next moves to the following record.
func (c *Cursor) Next() (key, value []byte) {
	c.leaf().index++
	return c.current()
}

func (c *Cursor) current() (key, value []byte) {
	if c.leaf().index >= c.leaf().count {
		moved := c.moveSideways(c.bucket.height, forwards)
		if !moved {
			return nil, nil
		}
	}
	return c.record(c.leaf().index)
}

func (c *Cursor) record(index int) (key, value []byte) {
	leaf := c.leaf()
	key, value = leaf.key(index), leaf.value(index)
	if c.check != nil {
		c.check(c.bucket, key, value)
	}
	return key, value
}

func (c *Cursor) leaf() *place { return &c.path[c.bucket.height] }

func (c *Cursor) clone() *Cursor {
	clone := *c
	clone.path = slices.Clone(c.path)
	return &clone
}

// descendTo goes from the root to the leaf in which a key belongs.
func (c *Cursor) descendTo(key []byte) {
	c.path = c.path[:0]
	for len(c.path) <= c.bucket.height {
		at := c.descend()
		if !at.leaf {
			at.index = at.childFor(key)
		}
	}
}

// descendToEdge completes the path, to the place where a walk in a direction would enter each node.
func (c *Cursor) descendToEdge(direction int) {
	for len(c.path) <= c.bucket.height {
		at := c.descend()
		if direction == backwards {
			at.index = at.count - 1
		}
	}
}

// moveSideways moves to the neighbour of the path's node at a depth, and tells whether it has one.
func (c *Cursor) moveSideways(depth, direction int) bool {
	for above := depth - 1; above >= 0; above-- {
		next := c.path[above].index + direction
		if next >= 0 && next < c.path[above].count {
			c.path[above].index = next
			c.path = c.path[:above+1]
			c.descendToEdge(direction)
			return true
		}
	}
	return false
}

// descend adds one node to the path, and checks it. A damaged pointer may lead to any page of the file.
// A wrong page that is in use has another first key, is at another height, or belongs to another bucket.
func (c *Cursor) descend() *place {
	var n node
	depth := len(c.path)
	if depth == 0 {
		n = c.file.rootOf(c.bucket)
	} else {
		parent := &c.path[depth-1]
		n = c.file.node(c.bucket, parent.child(parent.index))
		if n.count == 0 || !bytes.Equal(n.key(0), parent.key(parent.index)) {
			damaged("page %d of %s does not begin with the key that leads to it", n.id, c.bucket.Name)
		}
	}
	if n.leaf != (depth == c.bucket.height) {
		damaged("page %d of %s is at the wrong depth", n.id, c.bucket.Name)
	}
	if n.leaf && n.id != 0 && c.file.isReached(n, c.bucket) {
		damaged("page %d of %s belongs to another table too", n.id, c.bucket.Name)
	}
	c.path = append(c.path, place{node: n})
	return &c.path[depth]
}

// isReached tells whether any bucket other than except has a node, by looking for the node's first key in each.
// It checks nothing on the way, since its answer matters only when the damage lies elsewhere.
func (f File) isReached(n node, except *Bucket) bool {
	if n.count == 0 {
		return false
	}
	key := n.key(0)
	for _, bucket := range f.buckets {
		if bucket == except || bucket.root == 0 {
			continue
		}
		if bytes.Compare(key, bucket.First) < 0 || bytes.Compare(key, bucket.Last) > 0 {
			continue
		}
		id := bucket.root
		for depth := 0; depth < bucket.height && id != n.id; depth++ {
			branch := uncheckedNode(f.from(id))
			id = branch.child(branch.childFor(key))
		}
		if id == n.id {
			return true
		}
	}
	return false
}

// nodes yields each node of a bucket once, unless it is inline.
func (f File) nodes(bucket *Bucket) iter.Seq[node] {
	return func(yield func(node) bool) {
		cursor := f.Cursor(bucket, nil)
		cursor.descendToEdge(forwards)
		yielded := make([]uint64, bucket.height+1)
		more := true
		for more {
			for depth, at := range cursor.path {
				if at.id != yielded[depth] && !yield(at.node) {
					return
				}
				yielded[depth] = at.id
			}
			more = cursor.moveSideways(bucket.height, forwards)
		}
	}
}
