package raftfsm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm/state"
)

// The state file already is a snapshot, so taking one costs only a flush and a marker: a header
// that says how far the file has come. The file itself is sent only when a follower needs it.

var (
	snapshotMagic = [8]byte{'T', 'I', 'F', 'F', 'I', 'N', 'S', '1'}
	castagnoli    = crc32.MakeTable(crc32.Castagnoli)
)

// ErrBehind says that a state file has not come as far as its snapshot says.
var ErrBehind = errors.New("is behind its snapshot")

// snapshotHeader starts every snapshot, in big-endian. The state file follows if Size is not 0.
type snapshotHeader struct {
	Magic    [8]byte // ends in the format's version
	Applied  uint64  // the state has come at least this far
	Size     int64
	Checksum uint32 // of the state file, unless it follows the file
	Seal     uint32 // the checksum of the fields above, which decide whether the file is read at all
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
	if header.Magic != snapshotMagic && header.Magic != streamMagic {
		return header, fmt.Errorf("a snapshot's format is %q, and this release reads %q", header.Magic, streamMagic)
	}
	if header != header.sealed() {
		return header, errors.New("a snapshot's header is damaged")
	}
	return header, nil
}

func (f *FSM) applied() (index uint64) {
	f.View(func(v *state.View) { index = v.Applied() })
	return index
}

// Snapshot notes the applied index. The flush is left to Persist, which does not hold up applies.
func (f *FSM) Snapshot() (raft.FSMSnapshot, error) { return f.marker(), nil }

func (f *FSM) marker() marker { return marker{fsm: f, applied: f.applied()} }

// marker is a snapshot that holds no state, and only says how far this node's own file has come.
type marker struct {
	fsm     *FSM
	applied uint64
}

// Persist flushes first, because Raft compacts its log as soon as this returns.
func (m marker) Persist(sink raft.SnapshotSink) error { return m.write(sink) }

func (m marker) write(sink io.Writer) error {
	if err := m.fsm.Flush(); err != nil {
		return err
	}
	return binary.Write(sink, binary.BigEndian, snapshotHeader{Magic: snapshotMagic, Applied: m.applied}.sealed())
}

func (marker) Release() {}

// Marker flushes the state, and returns an encoded marker of it.
func (f *FSM) Marker() ([]byte, error) {
	var encoded bytes.Buffer
	err := f.marker().write(&encoded)
	return encoded.Bytes(), err
}

// MarkerOf returns the marker of a snapshot, and leaves out any state file in it.
// The first release stored the snapshots that it received whole.
func MarkerOf(snapshot io.Reader) ([]byte, error) {
	header, err := readHeader(snapshot)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.BigEndian, snapshotHeader{Magic: snapshotMagic, Applied: header.Applied}.sealed())
}

// HoldsState tells from its size whether a snapshot contains a state file, or is only a marker.
func HoldsState(size int64) bool { return size > int64(binary.Size(snapshotHeader{})) }

// Restore brings the state at least as far as a snapshot. A state that has come so far
// is left alone, so this is also the check to make before starting Raft. Applies may go on meanwhile.
func (f *FSM) Restore(snapshot io.ReadCloser) error {
	header, err := readHeader(snapshot)
	if err != nil {
		return err
	}
	switch applied := f.applied(); {
	case applied >= header.Applied:
		// Raft is about to drop the log that could rebuild what is not yet flushed.
		return f.Flush()
	case header.Size == 0:
		return fmt.Errorf("%s %w: it ends at entry %d, and had come to %d, so it was deleted or replaced by an older copy",
			f.options.Path, ErrBehind, applied, header.Applied)
	}
	if err := f.install(header, snapshot); err != nil {
		return err
	}
	return f.Flush()
}
