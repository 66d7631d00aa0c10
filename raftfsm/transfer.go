package raftfsm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// streamMagic starts a state that is sent as it is read. Its checksum therefore comes after the file.
var streamMagic = [8]byte{'T', 'I', 'F', 'F', 'I', 'N', 'S', '2'}

// Export writes a snapshot that contains the state file, straight from that file. The file reuses no page meanwhile.
func (f *FSM) Export(to io.Writer) error {
	header := snapshotHeader{Magic: streamMagic, Applied: f.applied()}
	if err := f.Flush(); err != nil {
		return err
	}
	// Damage must not spread to the node that gets the file.
	return f.withCheckedFile(func(records *store.Store) error {
		header.Size = records.ExportSize()
		if err := binary.Write(to, binary.BigEndian, header.sealed()); err != nil {
			return err
		}
		checksum := crc32.New(castagnoli)
		if _, err := records.Export(io.MultiWriter(to, checksum)); err != nil {
			return err
		}
		return binary.Write(to, binary.BigEndian, checksum.Sum32())
	})
}

func (f *FSM) incomingPath() string { return f.options.Path + ".incoming" }

// install receives the state file that follows a header, and puts it in place of this node's.
func (f *FSM) install(header snapshotHeader, snapshot io.Reader) error {
	f.receiving.Lock()
	defer f.receiving.Unlock()
	if f.options.MakeRoom != nil {
		if err := f.options.MakeRoom(header.Size); err != nil {
			return err
		}
	}
	defer os.Remove(f.incomingPath())
	_ = f.at(BeforeRestore)
	if err := receive(f.incomingPath(), snapshot, header); err != nil {
		return fmt.Errorf("receiving a snapshot: %w", err)
	}
	_ = f.at(BeforeSwap)
	// The new file is loaded before the old one is touched, so readers always have a whole state.
	next, err := state.Open(f.incomingPath())
	if err != nil {
		return fmt.Errorf("opening a snapshot: %w", err)
	}
	// The peer may not have wiped its file yet of an erasure that this node has already reported as finished.
	if err := wipeIfErased(next); err != nil {
		return errors.Join(fmt.Errorf("wiping a snapshot: %w", err), next.Store().Close())
	}
	if err := f.replaceState(next); err != nil {
		err = fmt.Errorf("installing a snapshot: %w", err)
		f.halt(err)
		return err
	}
	f.notify(state.Changes{Restored: true})
	return nil
}

// receive writes the state file that follows a header to disk, and checks its checksum.
func receive(path string, snapshot io.Reader, header snapshotHeader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	checksum := crc32.New(castagnoli)
	wanted := header.Checksum
	_, err = io.CopyN(io.MultiWriter(file, checksum), snapshot, header.Size)
	if err == nil && header.Magic == streamMagic {
		err = binary.Read(snapshot, binary.BigEndian, &wanted)
	}
	if err == nil && checksum.Sum32() != wanted {
		err = errors.New("its checksum is wrong")
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// replaceState switches to a state that has been received, unless applies have meanwhile taken the old one as far.
func (f *FSM) replaceState(next *state.State) error {
	f.flushing.Lock()
	defer f.flushing.Unlock()
	f.mu.Lock()
	unused := next
	var err error
	if f.isHalted() {
		err = errHalted
	} else if next.Applied() > f.state.Applied() {
		err = store.Replace(f.options.Path, f.incomingPath())
		if err == nil {
			unused = f.state
			f.state = next
		}
	}
	f.mu.Unlock()
	return errors.Join(err, unused.Store().Close())
}
