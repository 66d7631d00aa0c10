// Package pages reads a bbolt file without trusting it.
//
// bbolt checksums only its two headers, and believes every other page. This package follows
// the same trees, and compares each page that it passes with what the rest of the file says
// of it. Only [Blank] writes. docs/integrity.md says which check finds which damage.
//
// Whatever meets damage panics, with an error or by reading outside the file, so callers
// must recover and must set debug.SetPanicOnFault.
package pages

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// bbolt writes numbers in the machine's own byte order.
var native = binary.NativeEndian

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func damaged(format string, args ...any) {
	panic(fmt.Errorf(format, args...))
}

// Commit is what one transaction left in a file. It never changes, and holds nothing of the memory map.
type Commit struct {
	Header
	buckets  []*Bucket
	freelist freelist
	// catalogue is the pages that say where all others are: those that list the buckets, and the freelist.
	catalogue []extent
}

// Bucket is a top-level bucket. Nested ones are not supported.
type Bucket struct {
	Name        string
	Sequence    uint64
	First, Last []byte // its least and greatest keys, or nil if it is empty

	root         uint64 // 0 for a small bucket, which is kept inline beside its name
	inline       node
	height       int // how many branches lie above each leaf
	elementFlags uint32
}

// Bucket returns the bucket with a name, or nil.
func (c *Commit) Bucket(name string) *Bucket {
	for _, bucket := range c.buckets {
		if bucket.Name == name {
			return bucket
		}
	}
	return nil
}

// EmptyBucket returns a stand-in for a bucket that the file does not have yet.
func EmptyBucket(name string) *Bucket {
	page := make([]byte, pageHeaderBytes)
	native.PutUint16(page[kindAt:], leafPage)
	return &Bucket{Name: name, inline: inlineNode(name, page)}
}

// IsEmpty tells whether the file has no bucket yet.
func (c *Commit) IsEmpty() bool { return len(c.buckets) == 0 }

// File is a commit together with the bytes of its file. The caller must keep bbolt from reusing its pages.
type File struct {
	*Commit
	data []byte
}

// In returns the commit together with a memory map of its file.
func (c *Commit) In(data []byte) File {
	return File{Commit: c, data: data[:c.Size():c.Size()]}
}

// Read checks the catalogue of a commit, and the two ends of each bucket.
// It skips the buckets that have not changed since previous, which is the commit just before it or nil.
func Read(data []byte, header Header, previous *Commit) File {
	f := (&Commit{Header: header}).In(data)
	f.readFreelist()

	names := &Bucket{Name: "the list of tables", root: header.Root, elementFlags: bucketElement}
	f.measure(names)
	for n := range f.nodes(names) {
		f.catalogue = append(f.catalogue, f.extentOf(n.id, len(n.bytes)))
	}
	var buckets []*Bucket
	cursor := f.Cursor(names, nil)
	name, value := cursor.Seek(nil)
	for name != nil {
		if len(buckets) > 0 && string(name) <= buckets[len(buckets)-1].Name {
			damaged("the names of the tables are out of order")
		}
		buckets = append(buckets, f.readBucket(string(name), value, previous))
		name, value = cursor.Next()
	}
	f.buckets = buckets
	return f
}

func (f File) readBucket(name string, value []byte, previous *Commit) *Bucket {
	const rootAndSequenceBytes = 16
	bucket := &Bucket{Name: name, root: native.Uint64(value), Sequence: native.Uint64(value[8:])}
	inline := value[rootAndSequenceBytes:]
	if (bucket.root == 0) != (len(inline) > 0) {
		damaged("the root of %s is wrong", name)
	}
	if bucket.root == 0 {
		bucket.inline = inlineNode(name, bytes.Clone(inline))
	} else if previous != nil {
		before := previous.Bucket(name)
		if before != nil && before.root == bucket.root && before.Sequence == bucket.Sequence {
			return before
		}
	}
	f.measure(bucket)
	return bucket
}

// measure finds a bucket's height and ends. It takes the height along the first path, and the last path must agree.
func (f File) measure(bucket *Bucket) {
	const greatestHeight = 64
	n := f.rootOf(bucket)
	for !n.leaf {
		bucket.height++
		if bucket.height > greatestHeight {
			damaged("the pages of %s form a loop", bucket.Name)
		}
		n = f.node(bucket, n.child(0))
	}
	cursor := f.Cursor(bucket, nil)
	cursor.descendToEdge(forwards)
	if cursor.leaf().count == 0 {
		return
	}
	bucket.First = bytes.Clone(cursor.leaf().key(0))
	cursor.path = cursor.path[:0]
	cursor.descendToEdge(backwards)
	bucket.Last = bytes.Clone(cursor.leaf().lastKey())
}

// BytesOf is the size of a bucket's pages. It visits them all.
func (f File) BytesOf(bucket *Bucket) (size int) {
	for n := range f.nodes(bucket) {
		size += len(n.bytes)
	}
	return size
}

// extent is a run of pages, with the checksum that it had when it was checked.
type extent struct {
	id       uint64
	size     int
	checksum uint32
}

func (f File) extentOf(id uint64, size int) extent {
	return extent{id: id, size: size, checksum: crc32.Checksum(f.from(id)[:size], castagnoli)}
}

// from is the file from a page on.
func (f File) from(id uint64) []byte { return f.data[int(id)*f.PageSize:] }

func (f File) checkUnchanged(pages extent) {
	if f.extentOf(pages.id, pages.size) != pages {
		damaged("page %d has changed by itself", pages.id)
	}
}

// CheckCatalogue makes sure that the list of buckets and the freelist are still as Read found them.
func (f File) CheckCatalogue() {
	for _, pages := range f.catalogue {
		f.checkUnchanged(pages)
	}
}
