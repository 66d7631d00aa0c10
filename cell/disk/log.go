package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Compaction deletes this many entries at a time, since appends wait for it.
const entriesPerDelete = 512

// TermKey is where Raft keeps its term.
var TermKey = []byte("CurrentTerm")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Log is Raft's log, term and vote. It checksums each entry, so that damage is neither
// applied nor replicated, and reports failures that Raft would only log and carry on from.
type Log struct {
	*raftboltdb.BoltStore
	Writes Activity
	LogOptions
	failure atomic.Pointer[error]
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
func OpenLog(options LogOptions) (l *Log, err error) {
	l = &Log{LogOptions: options}
	err = guarded(func() (err error) {
		if err := checkPages(options.Path); err != nil {
			return err
		}
		l.BoltStore, err = raftboltdb.New(raftboltdb.Options{
			Path: options.Path,
			BoltOptions: &bolt.Options{
				Timeout: time.Second, NoFreelistSync: true, FreelistType: bolt.FreelistMapType, InitialMmapSize: 4 << 30, ReadOnly: options.ReadOnly,
			},
			MsgpackUseNewTimeFormat: true,
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", options.Path, err)
	}
	return l, nil
}

func checksum(entry *raft.Log) []byte {
	head := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{byte(entry.Type)}, entry.Index), entry.Term)
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.Checksum(head, castagnoli), castagnoli, entry.Data))
}

// GetLog returns only an entry that is sound.
func (l *Log) GetLog(index uint64, entry *raft.Log) error {
	err := guarded(func() error {
		*entry = raft.Log{}
		switch err := l.BoltStore.GetLog(index, entry); {
		case errors.Is(err, raft.ErrLogNotFound):
			return err
		case errors.Is(err, bolterrors.ErrDatabaseNotOpen):
			return raft.ErrLogNotFound
		case err != nil:
			return damaged(err)
		case entry.Index != index || !bytes.Equal(entry.Extensions, checksum(entry)):
			return damaged(fmt.Sprintf("entry %d fails its checksum", index))
		}
		entry.Extensions = nil
		return nil
	})
	if errors.Is(err, raft.ErrLogNotFound) || errors.Is(err, errDamaged) && l.CanSpare != nil && l.CanSpare(index) {
		return raft.ErrLogNotFound // Raft compares it with ==
	}
	return l.report("reading", err)
}

// Scrub reads every entry, and returns how many there are.
func (l *Log) Scrub() (entries uint64, err error) {
	var first, last uint64
	err = guarded(func() (err error) {
		if first, err = l.FirstIndex(); err == nil {
			last, err = l.LastIndex()
		}
		return err
	})
	for index := max(first, 1); err == nil && index <= last; index++ {
		if err = l.GetLog(index, new(raft.Log)); errors.Is(err, raft.ErrLogNotFound) {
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
	sealed := make([]*raft.Log, len(entries))
	for i, entry := range entries {
		sealed[i] = new(*entry) // Raft goes on reading its own
		sealed[i].Extensions = checksum(entry)
	}
	return l.write(func() error { return l.BoltStore.StoreLogs(sealed) })
}

// DeleteRange drops the log's head piece by piece, and its tail at once, so that no crash leaves a gap.
func (l *Log) DeleteRange(from, to uint64) error {
	first, err := l.FirstIndex()
	for ; err == nil && first != 0 && from == first && from+entriesPerDelete <= to; from, first = from+entriesPerDelete, first+entriesPerDelete {
		err = l.write(func() error { return l.BoltStore.DeleteRange(from, from+entriesPerDelete-1) })
	}
	if err != nil {
		return err
	}
	return l.write(func() error { return l.BoltStore.DeleteRange(from, to) })
}

// Set returns once the value is synced.
func (l *Log) Set(key, value []byte) error {
	return l.write(func() error { return l.BoltStore.Set(key, value) })
}

// SetUint64 is Set for a number.
func (l *Log) SetUint64(key []byte, value uint64) error {
	err := l.write(func() error { return l.BoltStore.SetUint64(key, value) })
	// Raft would panic. OnFailure has silenced the node, so nobody hears of the term that was not saved.
	if bytes.Equal(key, TermKey) {
		return nil
	}
	return err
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
		err = guarded(write)
	}
	if err = l.report("writing", err); err != nil {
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
