package pages

import (
	"bytes"
	"hash/fnv"
)

// Pages 0 and 1 each hold a header, which bbolt calls a meta page. Commits write them in turn.
const (
	headerPages = 2
	headerBytes = 64
)

// The offsets of a header's fields.
const (
	rootAt      = 16
	freelistAt  = 32
	pageCountAt = 40
	txIDAt      = 48
	checksumAt  = 56
)

// Header is where a commit begins.
type Header struct {
	TxID     uint64
	PageSize int
	Root     uint64 // the page that lists the buckets, which moves whenever one changes

	freelistID, pageCount uint64
}

// Size is how many bytes of the file the commit uses.
func (h Header) Size() int { return int(h.pageCount) * h.PageSize }

// NewestHeader returns the header that bbolt will use.
//
// bbolt takes a header that fails its checksum for a write that a crash cut short, and goes back
// to the other. But a disk writes so few bytes whole or not at all, so here it counts as damage,
// unless it can be shown to be the older of the two.
func NewestHeader(data []byte, pageSize int) Header {
	newer := bytes.Clone(data[pageHeaderBytes:][:headerBytes])
	older := bytes.Clone(data[pageSize+pageHeaderBytes:][:headerBytes])
	newerIsSound, olderIsSound := isSound(newer), isSound(older)
	if !newerIsSound {
		mendOneBit(newer)
	}
	if !olderIsSound {
		mendOneBit(older)
	}
	if native.Uint64(older[txIDAt:]) > native.Uint64(newer[txIDAt:]) {
		newer, newerIsSound = older, olderIsSound
	}
	if !newerIsSound {
		damaged("its newest header fails its checksum")
	}
	return Header{
		TxID:       native.Uint64(newer[txIDAt:]),
		PageSize:   pageSize,
		Root:       native.Uint64(newer[rootAt:]),
		freelistID: native.Uint64(newer[freelistAt:]),
		pageCount:  native.Uint64(newer[pageCountAt:]),
	}
}

func isSound(header []byte) bool {
	checksum := fnv.New64a()
	checksum.Write(header[:checksumAt])
	return checksum.Sum64() == native.Uint64(header[checksumAt:])
}

// mendOneBit flips the bit that makes a header sound, so that its transaction id can be compared.
// It panics if no single bit does.
func mendOneBit(header []byte) {
	for bit := range 8 * len(header) {
		header[bit/8] ^= 1 << (bit % 8)
		if isSound(header) {
			return
		}
		header[bit/8] ^= 1 << (bit % 8)
	}
	damaged("a header fails its checksum")
}
