package pages

import (
	"bytes"
	"sort"
)

// A page begins with its id (8 bytes), its kind (2), its count of elements (2), and how many
// more pages it overflows into (4). Then come the elements, and then their keys and values.
const (
	pageHeaderBytes = 16
	kindAt          = 8
	countAt         = 10
	overflowAt      = 12

	// The kinds of page.
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10

	// A leaf's element is its flags, an offset, and the sizes of its key and value, 4 bytes each.
	// A branch's is an offset and the size of its key, and then its child's id in 8 bytes.
	elementBytes  = 16
	bucketElement = 0x01
)

// node is a branch or a leaf.
type node struct {
	id    uint64
	bytes []byte
	leaf  bool
	count int
}

// uncheckedNode reads a node's header, and checks nothing.
func uncheckedNode(from []byte) node {
	return node{
		id:    native.Uint64(from),
		bytes: from,
		leaf:  native.Uint16(from[kindAt:]) == leafPage,
		count: int(native.Uint16(from[countAt:])),
	}
}

// bounds is where an element's key starts, where its value starts, and where that ends.
func (n *node) bounds(index int) (key, value, end int) {
	at := pageHeaderBytes + index*elementBytes
	element := (*[elementBytes]byte)(n.bytes[at:])
	if n.leaf {
		key = at + int(native.Uint32(element[4:]))
		value = key + int(native.Uint32(element[8:]))
		return key, value, value + int(native.Uint32(element[12:]))
	}
	key = at + int(native.Uint32(element[0:]))
	end = key + int(native.Uint32(element[4:]))
	return key, end, end
}

func (n *node) key(index int) []byte {
	start, end, _ := n.bounds(index)
	return n.bytes[start:end:end]
}

func (n *node) lastKey() []byte { return n.key(n.count - 1) }

func (n *node) value(index int) []byte {
	_, start, end := n.bounds(index)
	return n.bytes[start:end:end]
}

func (n *node) child(index int) uint64 {
	return native.Uint64(n.bytes[pageHeaderBytes+index*elementBytes+8:])
}

// search is the index of the first key at or after a key.
func (n *node) search(key []byte) int {
	return sort.Search(n.count, func(i int) bool { return bytes.Compare(n.key(i), key) >= 0 })
}

// childFor is the index of the child under which a key belongs.
func (n *node) childFor(key []byte) int {
	after := sort.Search(n.count, func(i int) bool { return bytes.Compare(n.key(i), key) > 0 })
	return max(after-1, 0)
}

// usedBytes is the node's size, or -1 if it is not laid out as bbolt lays one out. The first key
// follows the last element, which fixes the count, and each later key follows the value before it.
func (n *node) usedBytes(elementFlags uint32) int {
	elementsEnd := pageHeaderBytes + n.count*elementBytes
	switch {
	case elementsEnd > len(n.bytes):
		return -1
	case n.count == 0:
		firstElement := n.bytes[pageHeaderBytes:min(pageHeaderBytes+elementBytes, len(n.bytes))]
		if !n.leaf || !isZero(firstElement) {
			return -1
		}
		return pageHeaderBytes
	case n.leaf:
		return followLeaf(n.bytes[pageHeaderBytes:elementsEnd], elementFlags)
	default:
		return followBranch(n.bytes[pageHeaderBytes:elementsEnd])
	}
}

// followLeaf returns where the last value ends in the page. Offsets count from their own element.
func followLeaf(elements []byte, flags uint32) int {
	size := pageHeaderBytes + len(elements)
	due := len(elements) // the offset that the next element must have
	for ; len(elements) >= elementBytes; elements = elements[elementBytes:] {
		if native.Uint32(elements) != flags || int(native.Uint32(elements[4:])) != due {
			return -1
		}
		recordBytes := int(native.Uint32(elements[8:])) + int(native.Uint32(elements[12:]))
		size += recordBytes
		due += recordBytes - elementBytes
	}
	return size
}

// followBranch returns where the last key ends in the page.
func followBranch(elements []byte) int {
	size := pageHeaderBytes + len(elements)
	due := len(elements) // the offset that the next element must have
	for ; len(elements) >= elementBytes; elements = elements[elementBytes:] {
		if int(native.Uint32(elements)) != due {
			return -1
		}
		keyBytes := int(native.Uint32(elements[4:]))
		size += keyBytes
		due += keyBytes - elementBytes
	}
	return size
}

func isZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// pagesAt is a page with those that it overflows into, or nil if it is outside the file or has another id.
func (f File) pagesAt(id uint64) []byte {
	if id < headerPages || id >= f.pageCount {
		return nil
	}
	from := f.from(id)
	size := (1 + int(native.Uint32(from[overflowAt:]))) * f.PageSize
	if native.Uint64(from) != id || size > len(from) {
		return nil
	}
	return from[:size:size]
}

// parse tells whether a page holds a well-formed node, which may be an old one.
func (f File) parse(id uint64, elementFlags uint32) (node, bool) {
	pages := f.pagesAt(id)
	if pages == nil {
		return node{}, false
	}
	n := uncheckedNode(pages)
	if !n.leaf && native.Uint16(pages[kindAt:]) != branchPage {
		return node{}, false
	}
	used := n.usedBytes(elementFlags)
	endsInLastPage := used > len(pages)-f.PageSize && used <= len(pages)
	return n, endsInLastPage
}

// node returns a node that is well formed and in use.
func (f File) node(bucket *Bucket, id uint64) node {
	n, wellFormed := f.parse(id, bucket.elementFlags)
	if !wellFormed {
		damaged("page %d of %s is malformed", id, bucket.Name)
	}
	// A freed page still holds an older copy of a node, which is sound in every other way.
	if f.isFree(id) {
		damaged("%s leads to page %d, which is free", bucket.Name, id)
	}
	return n
}

func (f File) rootOf(bucket *Bucket) node {
	if bucket.inline.bytes != nil {
		return bucket.inline
	}
	return f.node(bucket, bucket.root)
}

func inlineNode(bucketName string, inline []byte) node {
	n := uncheckedNode(inline)
	if n.id != 0 || !n.leaf || native.Uint32(inline[overflowAt:]) != 0 || n.usedBytes(0) != len(inline) {
		damaged("the page of %s is malformed", bucketName)
	}
	return n
}
