package nemesis

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
)

// bbolt's layout, in bytes. A page has a header, then a header for each element, then their keys and values.
const (
	pageFlagsAt     = 8
	pageCountAt     = 10
	pageOverflowAt  = 12
	pageHeaderBytes = 16
	elementBytes    = 16

	metaPageSizeAt    = pageHeaderBytes + 8
	metaRootAt        = pageHeaderBytes + 16
	metaTransactionAt = pageHeaderBytes + 48
	metaBytes         = pageHeaderBytes + 64

	branchFlag = 1
	leafFlag   = 2
)

var byteOrder = binary.NativeEndian

// boltFile finds the pages in use of a bbolt file that another process has open, and that bbolt would therefore refuse.
// That process must be stopped meanwhile. The file may be damaged already, so nothing in it is trusted.
type boltFile struct {
	*os.File
	pageSize int64
	root     uint64
}

// page is the first block of a branch or a leaf.
type page struct {
	offset int64
	bytes  []byte
}

func openBoltFile(path string) (*boltFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	f := &boltFile{File: file}
	if err := f.readMeta(); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("read the header of %s: %w", path, err)
	}
	return f, nil
}

// readMeta reads the page size, and takes the root from the later of the file's two meta pages.
func (f *boltFile) readMeta() error {
	first, second := make([]byte, metaBytes), make([]byte, metaBytes)
	if _, err := f.ReadAt(first, 0); err != nil {
		return err
	}
	f.pageSize = int64(byteOrder.Uint32(first[metaPageSizeAt:]))
	if _, err := f.ReadAt(second, f.pageSize); err != nil {
		return err
	}
	later := first
	if byteOrder.Uint64(second[metaTransactionAt:]) > byteOrder.Uint64(first[metaTransactionAt:]) {
		later = second
	}
	f.root = byteOrder.Uint64(later[metaRootAt:])
	return nil
}

// page returns false unless the page is a branch or a leaf, with elements that fit in it.
func (f *boltFile) page(id uint64) (page, bool) {
	p := page{offset: int64(id) * f.pageSize, bytes: make([]byte, f.pageSize)}
	if _, err := f.ReadAt(p.bytes, p.offset); err != nil {
		return p, false
	}
	hasItsID := byteOrder.Uint64(p.bytes) == id
	fits := p.count() > 0 && p.elementsEnd() <= len(p.bytes)
	return p, hasItsID && fits && (p.isBranch() || p.flags() == leafFlag)
}

// tables gives the root page of each table. One that is too small for a page of its own is left out.
func (f *boltFile) tables() map[string]uint64 {
	roots := map[string]uint64{}
	queue := []uint64{f.root}
	for len(queue) > 0 {
		p, isValid := f.page(queue[0])
		queue = queue[1:]
		if !isValid {
			continue
		}
		for i := range p.count() {
			if p.isBranch() {
				queue = append(queue, p.child(i))
				continue
			}
			name, root := f.tableAt(p, i)
			if root != 0 {
				roots[name] = root
			}
		}
	}
	return roots
}

// tableAt returns the name and root page of the table in a leaf's element. It reads from the file, since the
// element may lie beyond its page's first block.
func (f *boltFile) tableAt(p page, i int) (name string, root uint64) {
	const (
		longestName = 255
		rootBytes   = 8
	)
	element := p.element(i)
	distance := byteOrder.Uint32(element[4:])
	nameBytes := byteOrder.Uint32(element[8:])
	if nameBytes > longestName {
		return "", 0
	}
	stored := make([]byte, nameBytes+rootBytes)
	if _, err := f.ReadAt(stored, p.offset+int64(pageHeaderBytes+i*elementBytes)+int64(distance)); err != nil {
		return "", 0
	}
	return string(stored[:nameBytes]), byteOrder.Uint64(stored[nameBytes:])
}

// descend gives the pages from a table's root to a leaf, or as far as they are valid. choose picks one of a
// branch's children.
func (f *boltFile) descend(root uint64, choose func(children int) int) (pages []page) {
	const deepest = 8
	id := root
	for len(pages) < deepest {
		p, isValid := f.page(id)
		if !isValid {
			break
		}
		pages = append(pages, p)
		if !p.isBranch() {
			break
		}
		id = p.child(choose(p.count()))
	}
	return pages
}

// flip inverts one bit of a page, counted from its start.
func (f *boltFile) flip(p page, bit int) error {
	at := bit / 8
	_, err := f.WriteAt([]byte{p.bytes[at] ^ 1<<(bit%8)}, p.offset+int64(at))
	return err
}

func (p page) flags() uint16 { return byteOrder.Uint16(p.bytes[pageFlagsAt:]) }

func (p page) isBranch() bool { return p.flags() == branchFlag }

func (p page) count() int { return int(byteOrder.Uint16(p.bytes[pageCountAt:])) }

func (p page) element(i int) []byte { return p.bytes[pageHeaderBytes+i*elementBytes:][:elementBytes] }

func (p page) elementsEnd() int { return pageHeaderBytes + p.count()*elementBytes }

func (p page) child(i int) uint64 { return byteOrder.Uint64(p.element(i)[8:]) }

// usedBytes is where the last element's key and value end, or the block does.
func (p page) usedBytes() int {
	last := p.element(p.count() - 1)
	// A leaf's element has flags, a distance, a key's size and a value's. A branch's has a distance, a key's size
	// and a child.
	lengths := last[4:16]
	if p.isBranch() {
		lengths = last[0:8]
	}
	end := p.elementsEnd() - elementBytes
	for at := 0; at < len(lengths); at += 4 {
		end += int(byteOrder.Uint32(lengths[at:]))
	}
	return min(max(end, p.elementsEnd()+1), len(p.bytes))
}

// anyBit picks a bit of the page. It favours the headers, which are a small part of a page and have no checksum.
func (p page) anyBit(random *rand.Rand) int {
	parts := [][2]int{
		{0, pageHeaderBytes},
		{pageCountAt, pageOverflowAt},
		{pageHeaderBytes, p.elementsEnd()},
		{p.elementsEnd(), p.usedBytes()},
	}
	part := parts[random.IntN(len(parts))]
	return 8*part[0] + random.IntN(max(8*(part[1]-part[0]), 1))
}

// anyCountBit picks a bit of the page's count that is set, so that flipping it hides the page's last elements.
func (p page) anyCountBit(random *rand.Rand) int {
	var set []int
	for bit := 8 * pageCountAt; bit < 8*pageOverflowAt; bit++ {
		if p.bytes[bit/8]&(1<<(bit%8)) != 0 {
			set = append(set, bit)
		}
	}
	return set[random.IntN(len(set))]
}
