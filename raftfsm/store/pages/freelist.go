package pages

import (
	"math"
	"sort"
)

const (
	idBytes = 8
	// noFreelist is the freelist's id in the header of a file that is written without one.
	noFreelist = math.MaxUint64
	// longFreelist is the count of a freelist whose real count comes before its ids.
	longFreelist = math.MaxUint16
)

// freelist says where in the file the ids of the free pages are. They are in ascending order.
type freelist struct{ offset, count int }

func (f File) freeID(index int) uint64 {
	return native.Uint64(f.data[f.freelist.offset+index*idBytes:])
}

func (f File) isFree(id uint64) bool {
	index := sort.Search(f.freelist.count, func(i int) bool { return f.freeID(i) >= id })
	return index < f.freelist.count && f.freeID(index) == id
}

// readFreelist checks the freelist's form. Only zeros may follow its ids, which confirms its count and its overflow.
func (f File) readFreelist() {
	if f.freelistID == noFreelist {
		return
	}
	pages := f.pagesAt(f.freelistID)
	if pages == nil || native.Uint16(pages[kindAt:]) != freelistPage {
		damaged("the freelist is malformed")
	}
	start, count := pageHeaderBytes, uint64(native.Uint16(pages[countAt:]))
	if count == longFreelist {
		count = native.Uint64(pages[start:])
		start += idBytes
	}
	if count > uint64(len(pages)-start)/idBytes || !isZero(pages[start+int(count)*idBytes:]) {
		damaged("the freelist has the wrong length")
	}
	f.freelist = freelist{offset: int(f.freelistID)*f.PageSize + start, count: int(count)}
	previous := uint64(headerPages - 1)
	for i := range f.freelist.count {
		id := f.freeID(i)
		if id <= previous || id >= f.pageCount {
			damaged("the freelist is out of order")
		}
		previous = id
	}
	f.catalogue = append(f.catalogue, f.extentOf(f.freelistID, len(pages)))
}

// CheckFreePages makes sure that the freelist names no page that is in use, which bbolt would write over.
//
// A wrong id that leaves the list in order has the right one missing beside it, so it begins
// or ends a run of consecutive ids. Only the pages at those ends are read.
func (f File) CheckFreePages() {
	for _, pages := range f.catalogue {
		for id := pages.id; id < pages.id+uint64(pages.size/f.PageSize); id++ {
			if f.isFree(id) {
				damaged("page %d is both free and in use", id)
			}
		}
	}
	for i := range f.freelist.count {
		id := f.freeID(i)
		beginsRun := i == 0 || f.freeID(i-1) != id-1
		endsRun := i == f.freelist.count-1 || f.freeID(i+1) != id+1
		if (beginsRun || endsRun) && f.beginsNodeInUse(id) || beginsRun && f.continuesNodeInUse(id) {
			damaged("page %d is both free and in use", id)
		}
	}
}

// CheckNoOverlap makes sure that no page is used twice. It visits them all.
func (f File) CheckNoOverlap() { f.usedPages() }

// usedPages tells for each page whether the catalogue or a bucket has it.
func (f File) usedPages() []bool {
	used := make([]bool, f.pageCount)
	use := func(first uint64, size int) {
		for id := first; id < first+uint64(size/f.PageSize); id++ {
			if used[id] {
				damaged("page %d is used twice", id)
			}
			used[id] = true
		}
	}
	for _, pages := range f.catalogue {
		use(pages.id, pages.size)
	}
	for _, bucket := range f.buckets {
		for n := range f.nodes(bucket) {
			use(n.id, len(n.bytes))
		}
	}
	return used
}

func (f File) beginsNodeInUse(id uint64) bool {
	n, wellFormed := f.parse(id, 0)
	return wellFormed && f.isReached(n, nil)
}

// continuesNodeInUse tells whether the nearest node before a page overflows into it.
func (f File) continuesNodeInUse(id uint64) bool {
	for start := id - 1; start >= headerPages && !f.isFree(start); start-- {
		n, wellFormed := f.parse(start, 0)
		if wellFormed {
			return start+uint64(len(n.bytes)/f.PageSize) > id && f.isReached(n, nil)
		}
	}
	return false
}
