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

// occupant keeps the place beside the pointer, so that a search scans a leaf
// in one run of memory and follows only the pointers that are near enough.
type occupant struct {
	place   vector
	courier *courier
}

// courier is a position and where the tree holds it.
type courier struct {
	Position
	leaf *node // nil until placed
	slot int   // in leaf.occupants
}

// put places c, or moves it, to a place in the given leaf cell.
func (t *tree) put(c *courier, cell h3.Cell, place vector) {
	if c.leaf != nil && c.leaf.cell == cell {
		c.leaf.occupants[c.slot].place = place
	} else {
		// Made before the old leaf is pruned, so that shared ancestors survive.
		leaf := t.nodeFor(cell, leafResolution)
		if c.leaf != nil {
			t.remove(c)
		}
		c.leaf, c.slot = leaf, len(leaf.occupants)
		leaf.occupants = append(leaf.occupants, occupant{place, c})
	}
	for n := c.leaf; n != nil && !n.bounds.contains(place); n = n.parent {
		n.bounds.extend(place)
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

// remove takes c out of its leaf and drops the nodes that this leaves empty.
func (t *tree) remove(c *courier) {
	leaf := c.leaf
	last := len(leaf.occupants) - 1
	leaf.occupants[c.slot] = leaf.occupants[last]
	leaf.occupants[c.slot].courier.slot = c.slot
	leaf.occupants = slices.Delete(leaf.occupants, last, last+1)

	for n := leaf; n.parent != nil && len(n.occupants)+len(n.children) == 0; n = n.parent {
		at := slices.Index(n.parent.children, n)
		n.parent.children = slices.Delete(n.parent.children, at, at+1)
		delete(t.nodes, n.cell)
	}
}
