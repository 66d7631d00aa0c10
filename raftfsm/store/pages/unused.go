package pages

import (
	"io"
	"os"
)

// bbolt never clears a page that it has freed, so a deleted record stays readable until the page is reused.
// It builds each page in a buffer of zeros, so a page that is in use holds nothing but its own records.

// Unused returns the ids of the pages that hold nothing, in order: the free ones, and those between the
// commit's end and the file's. The file must have a freelist.
func (f File) Unused(fileBytes int64) []uint64 {
	f.CheckCatalogue()
	ids := make([]uint64, f.freelist.count)
	for i := range ids {
		ids[i] = f.freeID(i)
	}
	for id := f.pageCount; id < uint64(fileBytes)/uint64(f.PageSize); id++ {
		ids = append(ids, id)
	}
	return ids
}

// KeepUnused removes from some ids, which must be in order, those of the pages that the commit uses. It works in place.
func (f File) KeepUnused(ids []uint64) []uint64 {
	kept := ids[:0]
	next := 0
	for _, id := range ids {
		for next < f.freelist.count && f.freeID(next) < id {
			next++
		}
		if id >= f.pageCount || next < f.freelist.count && f.freeID(next) == id {
			kept = append(kept, id)
		}
	}
	return kept
}

// Reached returns a test of whether the commit uses a page. It needs no freelist, and visits every page.
func (f File) Reached() func(id uint64) bool {
	used := f.usedPages()
	return func(id uint64) bool { return id < headerPages || id < f.pageCount && used[id] }
}

// NotBlank returns those of some pages that hold anything but zeros.
func NotBlank(file io.ReaderAt, pageSize int, ids []uint64) (found []uint64, err error) {
	page := make([]byte, pageSize)
	for _, id := range ids {
		if _, err := file.ReadAt(page, int64(id)*int64(pageSize)); err != nil {
			return nil, err
		}
		if !isZero(page) {
			found = append(found, id)
		}
	}
	return found, nil
}

// Blank overwrites pages with zeros, and does not sync. Nobody may write the file meanwhile, or still read those pages.
func Blank(file *os.File, pageSize int, ids []uint64) error {
	zeros := make([]byte, pageSize)
	for _, id := range ids {
		if _, err := file.WriteAt(zeros, int64(id)*int64(pageSize)); err != nil {
			return err
		}
	}
	return nil
}
