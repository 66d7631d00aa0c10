package disk

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"

	"tiffin/raftfsm/store/pages"
)

// A note says what the log will hold after a commit. With it, a starting node can tell when damage
// has shortened the log, or changed its term or vote.
//
// Nothing can be added to raft-boltdb's transactions, so the note is written just before each, into the
// unused part of the header page that the commit leaves alone. The commit's first sync then makes
// it durable at no further cost. The commit after that erases it, so a release that writes no notes
// leaves none behind that could mislead.
type note struct {
	TxID uint64
	// A commit that leaves the root where it was has changed nothing. Every opening makes such
	// a commit, which after a crash takes the number of the one that the note was written for.
	RootBefore                uint64
	DigestBefore, DigestAfter uint64
	Checksum                  uint32
}

// noteOffset is where the note of a commit is kept, which is in a different sector from the header on that page.
func noteOffset(txID uint64, pageSize int) int64 {
	const withinPage = 512
	return int64((txID+1)%2)*int64(pageSize) + withinPage
}

func (n note) encode() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, n) // it fails only for a type without a fixed size
	return encoded
}

func (n note) withChecksum() note {
	n.Checksum = 0
	n.Checksum = crc32.Checksum(n.encode(), castagnoli)
	return n
}

// writeNote announces the commit that will follow a header.
func writeNote(file *os.File, header pages.Header, before, after *contents) error {
	next := note{
		TxID:         header.TxID + 1,
		RootBefore:   header.Root,
		DigestBefore: before.digest(),
		DigestAfter:  after.digest(),
	}
	_, err := file.WriteAt(next.withChecksum().encode(), noteOffset(next.TxID, header.PageSize))
	return err
}

// checkNote compares what was found under a header with its note, if it has a sound one.
func checkNote(file *os.File, header pages.Header, found *contents) error {
	var stored note
	section := io.NewSectionReader(file, noteOffset(header.TxID, header.PageSize), int64(binary.Size(stored)))
	if err := binary.Read(section, binary.BigEndian, &stored); err != nil {
		return err
	}
	if stored != stored.withChecksum() || stored.TxID != header.TxID {
		return nil
	}
	due := stored.DigestAfter
	if header.Root == stored.RootBefore {
		due = stored.DigestBefore
	}
	if found.digest() != due {
		return damaged("its entries, term or vote are not those that were last written")
	}
	return nil
}
