package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync/atomic"

	"github.com/hashicorp/raft"
)

// Compaction deletes this many entries at a time, since appends wait for it.
const entriesPerDelete = 512

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Log is Raft's log, term and vote. It checksums each entry, so that damage is neither
// applied nor replicated, and reports failures that Raft would only log and carry on from.
type Log struct {
	Writes Activity
	LogOptions

	file         *logFile
	failure      atomic.Pointer[error]
	heldVoteTerm atomic.Pointer[uint64] // the term of a vote, until its candidate has been saved
}

// LogOptions configures a Log.
type LogOptions struct {
	Path        string
	ReadOnly    bool
	BeforeWrite func() error            // may stall or fail the write
	CanSpare    func(index uint64) bool // whether a damaged entry may pass for one that was compacted
	OnFailure   func(error)             // must keep the node from sending anything more
}

// OpenLog opens or creates a log.
func OpenLog(options LogOptions) (*Log, error) {
	file, err := openLogFile(options.Path, options.ReadOnly)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", options.Path, err)
	}
	return &Log{LogOptions: options, file: file}, nil
}

// Close waits for a write that is under way.
func (l *Log) Close() error { return l.file.close() }

// FirstIndex is 0 for an empty log. It does not read the file.
func (l *Log) FirstIndex() (uint64, error) { return l.file.contents.Load().firstIndex(), nil }

// LastIndex is 0 for an empty log. It does not read the file.
func (l *Log) LastIndex() (uint64, error) { return l.file.contents.Load().lastIndex(), nil }

func checksum(entry *raft.Log) []byte {
	head := []byte{byte(entry.Type)}
	head = binary.BigEndian.AppendUint64(head, entry.Index)
	head = binary.BigEndian.AppendUint64(head, entry.Term)
	sum := crc32.Update(crc32.Checksum(head, castagnoli), castagnoli, entry.Data)
	return binary.BigEndian.AppendUint32(nil, sum)
}

func failedChecksum(index uint64) error {
	return damaged(fmt.Sprintf("entry %d fails its checksum", index))
}

// GetLog reads an entry, and fails unless it matches its checksum.
func (l *Log) GetLog(index uint64, entry *raft.Log) error {
	err := l.file.readEntry(index, entry)
	if err == nil && !bytes.Equal(entry.Extensions, checksum(entry)) {
		err = failedChecksum(index)
	}
	entry.Extensions = nil
	if errors.Is(err, raft.ErrLogNotFound) || errors.Is(err, errDamaged) && l.CanSpare != nil && l.CanSpare(index) {
		return raft.ErrLogNotFound // Raft compares it with ==
	}
	return l.report("reading", err)
}

// Scrub reads every entry, and returns how many there are.
func (l *Log) Scrub() (entries uint64, err error) {
	held := l.file.contents.Load()
	first, last := held.firstIndex(), held.lastIndex()
	for index := max(first, 1); err == nil && index <= last; index++ {
		err = l.GetLog(index, new(raft.Log))
		if errors.Is(err, raft.ErrLogNotFound) {
			err = l.report("reading", damaged(fmt.Sprintf("entry %d is missing", index)))
		}
		entries++
	}
	return entries, err
}

// StoreLog is StoreLogs for one entry.
func (l *Log) StoreLog(entry *raft.Log) error { return l.StoreLogs([]*raft.Log{entry}) }

// StoreLogs returns once the entries are synced.
func (l *Log) StoreLogs(entries []*raft.Log) error {
	checksummed := make([]*raft.Log, len(entries))
	for i, entry := range entries {
		checksummed[i] = new(*entry) // a copy, since Raft goes on reading the original
		checksummed[i].Extensions = checksum(entry)
	}
	return l.write(func() error { return l.file.storeEntries(checksummed) })
}

// DeleteRange drops the log's head piece by piece, and its tail at once, so that no crash leaves a gap.
func (l *Log) DeleteRange(from, to uint64) error {
	isHead := from != 0 && from == l.file.contents.Load().firstIndex()
	for ; isHead && from+entriesPerDelete <= to; from += entriesPerDelete {
		err := l.write(func() error { return l.file.deleteEntries(from, from+entriesPerDelete-1) })
		if err != nil {
			return err
		}
	}
	return l.write(func() error { return l.file.deleteEntries(from, to) })
}

func (l *Log) write(write func() error) error {
	l.Writes.Begin()
	defer l.Writes.End()
	// After a failed sync, nothing is known of what the file holds.
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	err := l.BeforeWrite()
	if err == nil {
		err = write()
	}
	err = l.report("writing", err)
	if err != nil {
		l.failure.Store(&err)
	}
	return err
}

func (l *Log) report(doing string, err error) error {
	if err != nil {
		err = fmt.Errorf("%s %s: %w", doing, l.Path, err)
		if l.OnFailure != nil {
			l.OnFailure(err)
		}
	}
	return err
}
