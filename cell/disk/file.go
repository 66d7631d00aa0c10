package disk

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	bolt "go.etcd.io/bbolt"

	"tiffin/raftfsm/store/pages"
)

// Growing a memory map waits for every reader, so it starts far larger than the file.
const initialMapBytes = 4 << 30

// logFile lets raft-boltdb follow only pages that have been checked, and compares its answers with what was written.
type logFile struct {
	store    *raftboltdb.BoltStore
	handle   *os.File // for notes and the memory map, since raft-boltdb shares neither
	contents atomic.Pointer[contents]

	// writing is held through a whole write, and is taken before mapping.
	writing sync.Mutex
	// mapping is held while the last commit is read. That is enough to keep its pages: bbolt reuses
	// them only two commits later, and the next commit waits for this lock in readCommit.
	mapping sync.RWMutex
	mapped  []byte // nil once the file is closed
	last    pages.File
}

func openLogFile(path string, readOnly bool) (*logFile, error) {
	f := new(logFile)
	err := guarded(func() error { return f.open(path, readOnly) })
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *logFile) open(path string, readOnly bool) (err error) {
	flags := os.O_RDWR | os.O_CREATE
	if readOnly {
		flags = os.O_RDONLY
	}
	f.handle, err = os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	f.contents.Store(new(contents))
	pageSize := os.Getpagesize()
	// bbolt walks the whole tree when it opens the file for writing, in a goroutine where damage would end the process.
	err = pages.Inspect(path, func(file pages.File) error {
		pageSize = file.PageSize
		return f.load(file, readOnly)
	})
	if err != nil {
		return err
	}
	f.store, err = raftboltdb.New(raftboltdb.Options{
		Path: path,
		BoltOptions: &bolt.Options{
			Timeout:         time.Second,
			ReadOnly:        readOnly,
			InitialMmapSize: initialMapBytes,
			NoFreelistSync:  true,
			FreelistType:    bolt.FreelistMapType,
		},
		MsgpackUseNewTimeFormat: true,
	})
	if err != nil {
		return err
	}
	if err := f.remap(initialMapBytes); err != nil {
		return err
	}
	return f.readCommit(pages.NewestHeader(f.mapped, pageSize))
}

// load checks a file that is about to be opened. Opening it for writing makes an empty commit, so load writes its note.
func (f *logFile) load(file pages.File, readOnly bool) error {
	file.CheckFreePages()
	file.CheckNoOverlap()
	found := readContents(file)
	f.contents.Store(found)
	err := checkNote(f.handle, file.Header, found)
	if err != nil || readOnly {
		return err
	}
	return writeNote(f.handle, file.Header, found, found)
}

func (f *logFile) remap(size int) error {
	mapped, err := syscall.Mmap(int(f.handle.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return err
	}
	err = f.unmap()
	f.mapped = mapped
	return err
}

func (f *logFile) unmap() error {
	mapped := f.mapped
	if mapped == nil {
		return nil
	}
	f.mapped = nil
	return syscall.Munmap(mapped)
}

// readCommit makes later reads use the commit that a header describes.
func (f *logFile) readCommit(header pages.Header) error {
	f.mapping.Lock()
	defer f.mapping.Unlock()
	if header.Size() > len(f.mapped) {
		if err := f.remap(2 * header.Size()); err != nil {
			return err
		}
	}
	f.last = pages.Read(f.mapped, header, f.last.Commit)
	return nil
}

func (f *logFile) close() (err error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.mapping.Lock()
	defer f.mapping.Unlock()
	if f.store != nil {
		err = f.store.Close()
	}
	if f.handle != nil {
		err = errors.Join(err, f.unmap(), f.handle.Close())
		f.handle = nil
	}
	return err
}

// readEntry reads one entry. It returns raft.ErrLogNotFound only for an entry that was
// never stored or has been deleted, or once the file is closed.
func (f *logFile) readEntry(index uint64, entry *raft.Log) error {
	read := func() error { return f.readEntryOnce(index, entry) }
	err := guarded(read)
	if !errors.Is(err, errDamaged) {
		return err
	}
	// A write that is under way can look like damage.
	f.writing.Lock()
	defer f.writing.Unlock()
	return guarded(read)
}

func (f *logFile) readEntryOnce(index uint64, entry *raft.Log) error {
	*entry = raft.Log{}
	f.mapping.RLock()
	defer f.mapping.RUnlock()
	term, exists := f.contents.Load().termAt(index)
	if !exists || f.mapped == nil {
		return raft.ErrLogNotFound
	}
	// These check the pages that raft-boltdb is about to follow.
	pages.NewestHeader(f.mapped, f.last.PageSize)
	f.last.CheckCatalogue()
	f.last.Cursor(bucketOf(f.last, entriesBucket), nil).Seek(encodeNumber(index))

	err := f.store.GetLog(index, entry)
	switch {
	case errors.Is(err, raft.ErrLogNotFound):
		return damaged(fmt.Sprintf("entry %d is missing", index))
	case err != nil:
		return damaged(err)
	case entry.Index != index || entry.Term != term:
		return damaged(fmt.Sprintf("entry %d is not the one that was stored", index))
	}
	return nil
}
