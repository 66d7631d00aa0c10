package raftfsm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm/store"
)

// The state file already is a snapshot, so taking one costs a flush and a header that
// says how far the file has come. Only when a follower needs it is the file itself sent.

//msgp:ignore snapshotHeader marker

var (
	snapshotMagic = [8]byte{'T', 'I', 'F', 'F', 'I', 'N', 'S', '1'}
	castagnoli    = crc32.MakeTable(crc32.Castagnoli)
)

// ErrBehind says that a state file lacks what a snapshot vouches for.
var ErrBehind = errors.New("is behind its snapshot")

// snapshotHeader starts every snapshot, in big-endian. The state file follows if Size is not 0.
type snapshotHeader struct {
	Magic    [8]byte // ends in the format's version
	Applied  uint64  // the state has come at least this far
	Size     int64
	Checksum uint32 // of the state file
	Seal     uint32 // of the fields above, which decide whether the file is read at all
}

func (h snapshotHeader) sealed() snapshotHeader {
	h.Seal = 0
	encoded, _ := binary.Append(nil, binary.BigEndian, h) // it fails only for a type without a fixed size
	h.Seal = crc32.Checksum(encoded, castagnoli)
	return h
}

func readHeader(snapshot io.Reader) (header snapshotHeader, err error) {
	if err := binary.Read(snapshot, binary.BigEndian, &header); err != nil {
		return header, fmt.Errorf("reading a snapshot: %w", err)
	}
	if header.Magic != snapshotMagic {
		return header, fmt.Errorf("a snapshot's format is %q, and this release reads %q", header.Magic, snapshotMagic)
	}
	if header != header.sealed() {
		return header, errors.New("a snapshot's header is damaged")
	}
	return header, nil
}

func (f *FSM) applied() (index uint64) {
	f.View(func(s *State) { index = s.Applied() })
	return index
}

// Snapshot notes the applied index. The flush is left to Persist, which does not hold up applies.
func (f *FSM) Snapshot() (raft.FSMSnapshot, error) { return marker{f, f.applied()}, nil }

type marker struct {
	fsm     *FSM
	applied uint64
}

// Persist flushes first, because Raft compacts its log as soon as this returns.
func (m marker) Persist(sink raft.SnapshotSink) error {
	if err := m.fsm.Flush(); err != nil {
		return err
	}
	return binary.Write(sink, binary.BigEndian, snapshotHeader{Magic: snapshotMagic, Applied: m.applied}.sealed())
}

func (marker) Release() {}

// Export returns a snapshot that contains the state file, and its size. It reads from a
// private copy, since a transaction held open for a slow peer would make the file grow.
func (f *FSM) Export() (snapshot io.ReadCloser, size int64, err error) {
	copied, err := os.CreateTemp(filepath.Dir(f.options.Path), "export-*")
	if err != nil {
		return nil, 0, err
	}
	defer func() {
		if err != nil {
			copied.Close()
		}
	}()
	// Unlinked at once, so that no crash leaves it behind.
	if err := os.Remove(copied.Name()); err != nil {
		return nil, 0, err
	}
	header := snapshotHeader{Magic: snapshotMagic, Applied: f.applied()}
	if err := f.Flush(); err != nil {
		return nil, 0, err
	}
	headerSize, checksum := int64(binary.Size(header)), crc32.New(castagnoli)
	// Damage must not spread to the node that gets the file.
	err = f.withSoundFile(func(records *store.Store) (err error) {
		header.Size, err = records.Export(io.MultiWriter(io.NewOffsetWriter(copied, headerSize), checksum))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	header.Checksum = checksum.Sum32()
	return copied, headerSize + header.Size, binary.Write(io.NewOffsetWriter(copied, 0), binary.BigEndian, header.sealed())
}

// HoldsState tells from its size whether a snapshot contains a state file, or only vouches for this node's own.
func HoldsState(size int64) bool { return size > int64(binary.Size(snapshotHeader{})) }

// Restore brings the state at least as far as a snapshot. A state that is there already
// is left alone, so it is also the check to make before starting Raft.
func (f *FSM) Restore(snapshot io.ReadCloser) error {
	header, err := readHeader(snapshot)
	switch applied := f.applied(); {
	case err != nil:
		return err
	case applied >= header.Applied:
		// Raft is about to drop the log that could rebuild what is not yet flushed.
		return f.Flush()
	case header.Size == 0:
		return fmt.Errorf("%s %w: it ends at entry %d, and had come to %d, so it was deleted or replaced by an older copy",
			f.options.Path, ErrBehind, applied, header.Applied)
	}
	incoming := f.options.Path + ".incoming"
	defer os.Remove(incoming)
	_ = f.at(BeforeRestore)
	if err := receive(incoming, snapshot, header); err != nil {
		return fmt.Errorf("receiving a snapshot: %w", err)
	}
	_ = f.at(BeforeSwap)
	if err := f.replaceState(incoming); err != nil {
		err = fmt.Errorf("installing a snapshot: %w", err)
		f.halt(err)
		return err
	}
	f.notify(Changes{Restored: true})
	return nil
}

func receive(path string, snapshot io.Reader, header snapshotHeader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	checksum := crc32.New(castagnoli)
	if _, err = io.CopyN(io.MultiWriter(file, checksum), snapshot, header.Size); err == nil && checksum.Sum32() != header.Checksum {
		err = errors.New("its checksum is wrong")
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// replaceState loads the new file before it touches the old, so readers always have a whole state.
func (f *FSM) replaceState(incoming string) error {
	next, err := openState(incoming)
	if err != nil {
		return err
	}
	f.flushing.Lock()
	defer f.flushing.Unlock()
	if err := store.Replace(f.options.Path, incoming); err != nil {
		return errors.Join(err, next.store.Close())
	}
	f.mu.Lock()
	previous := f.state
	f.state = next
	f.mu.Unlock()
	return previous.store.Close()
}
