package geoindex

import (
	"slices"

	"github.com/uber/h3-go/v4"
)

// A resolution-9 cell covers about 0.1 km², so even a city of 200,000 couriers
// has only a few dozen in each.
const leafResolution = 9

// tree arranges the occupied H3 cells by H3's own hierarchy: base cells under
// the root, up to seven children under each cell, couriers in the leaves.
//
// A search is bounded by the boxes of the positions themselves, never by the
// shape of a cell. Pentagons, uneven cell sizes and children that overhang
// their parent therefore cannot make it miss a courier, and empty ground
// costs nothing to cross.
type tree struct {
	root  node
	nodes map[h3.Cell]*node
	slots map[string]slot // by courier ID
}

type node struct {
	// bounds covers every courier below. It does not shrink when one leaves,
	// but cannot outgrow the cell, and goes with the node when that empties.
	bounds    box
	children  []*node
	occupants []occupant
	parent    *node
	cell      h3.Cell
}

// occupant is held in its leaf by value: searches are bound by cache misses,
// and this way a leaf is one run of memory.
type occupant struct {
	place vector
	Position
}

// slot is where the tree holds a courier.
type slot struct {
	leaf  *node
	index int
}

func (s slot) occupant() *occupant { return &s.leaf.occupants[s.index] }

func newTree() tree {
	return tree{nodes: make(map[h3.Cell]*node), slots: make(map[string]slot)}
}

// put places a courier in a leaf cell, taking it from its old slot, if it has one.
func (t *tree) put(o occupant, cell h3.Cell, old slot) {
	leaf := old.leaf
	if leaf != nil && leaf.cell == cell {
		*old.occupant() = o
	} else {
		leaf = t.nodeFor(cell, leafResolution)
		t.slots[o.ID] = slot{leaf, len(leaf.occupants)}
		leaf.occupants = append(leaf.occupants, o)
		// Last, so that ancestors which the two leaves share are not pruned.
		if old.leaf != nil {
			t.vacate(old)
		}
	}
	for n := leaf; n != nil && !n.bounds.contains(o.place); n = n.parent {
		n.bounds.extend(o.place)
	}
}

// nodeFor returns the node of a cell, making it and its ancestors if need be.
// New nodes start without bounds, which put then extends all the way up.
func (t *tree) nodeFor(cell h3.Cell, resolution int) *node {
	if n, ok := t.nodes[cell]; ok {
		return n
	}
	parent := &t.root
	if resolution > 0 {
		parent = t.nodeFor(cell.Parent(resolution-1), resolution-1)
	}
	n := &node{bounds: emptyBox(), parent: parent, cell: cell}
	parent.children = append(parent.children, n)
	t.nodes[cell] = n
	return n
}

func (t *tree) remove(s slot) {
	delete(t.slots, s.occupant().ID)
	t.vacate(s)
}

// vacate gives a slot to its leaf's last occupant, and drops the nodes that
// this leaves empty.
func (t *tree) vacate(s slot) {
	leaf, last := s.leaf, len(s.leaf.occupants)-1
	if s.index != last {
		*s.occupant() = leaf.occupants[last]
		t.slots[s.occupant().ID] = s
	}
	leaf.occupants = slices.Delete(leaf.occupants, last, last+1)

	for n := leaf; n.parent != nil && len(n.occupants)+len(n.children) == 0; n = n.parent {
		at := slices.Index(n.parent.children, n)
		n.parent.children = slices.Delete(n.parent.children, at, at+1)
		delete(t.nodes, n.cell)
	}
}
