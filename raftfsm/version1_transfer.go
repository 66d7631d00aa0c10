package raftfsm

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"tiffin/raftfsm/store"
)

// ExportVersion1 is Export for a peer that may run the first release, and gives the snapshot's size too.
// That release wants the checksum in front of the file, which takes a private copy.
func (f *FSM) ExportVersion1() (snapshot io.ReadCloser, size int64, err error) {
	copied, err := os.CreateTemp(filepath.Dir(f.options.Path), "export-*")
	if err != nil {
		return nil, 0, err
	}
	defer func() {
		if err != nil {
			copied.Close()
		}
	}()
	// The copy is unlinked at once, so that no crash leaves it behind.
	if err := os.Remove(copied.Name()); err != nil {
		return nil, 0, err
	}
	header := snapshotHeader{Magic: snapshotMagic, Applied: f.applied()}
	if err := f.Flush(); err != nil {
		return nil, 0, err
	}
	headerSize := int64(binary.Size(header))
	checksum := crc32.New(castagnoli)
	// Damage must not spread to the node that gets the file.
	err = f.withCheckedFile(func(records *store.Store) (err error) {
		header.Size, err = records.Export(io.MultiWriter(io.NewOffsetWriter(copied, headerSize), checksum))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	header.Checksum = checksum.Sum32()
	err = binary.Write(io.NewOffsetWriter(copied, 0), binary.BigEndian, header.sealed())
	return copied, headerSize + header.Size, err
}
