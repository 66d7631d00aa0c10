package raftfsm

import (
	"hash/maphash"
	"iter"
	"slices"

	"tiffin/raftfsm/logtime"
)

//msgp:ignore receiptIndex

// receiptIndex finds receipts by name. On disk they stand in order of expiry, since random keys would dirty a page each.
//
// A busy day has tens of millions, so an entry is 8 bytes: 32 bits of the name's hash, and the low 32 of the expiry.
// Another 16 bits of the hash choose its list. That only says where to look, and the store has the last word.
type receiptIndex struct {
	lists          map[uint16][]uint64 // each oldest first
	oldest, newest logtime.Time        // oldest is 0 if there are none
}

// nameSeed keeps a caller from crowding one list. No answer depends on it.
var nameSeed = maphash.MakeSeed()

const expiryBits = 32

func entryOf(expiry logtime.Time, name digest) (list uint16, entry uint64) {
	hash := maphash.Bytes(nameSeed, name[:])
	return uint16(hash), hash>>expiryBits<<expiryBits | uint64(uint32(expiry))
}

// add takes receipts in order of expiry.
func (index *receiptIndex) add(expiry logtime.Time, name digest) {
	if index.lists == nil {
		index.lists = map[uint16][]uint64{}
	}
	list, entry := entryOf(expiry, name)
	entries := index.lists[list]
	if len(entries) == cap(entries) { // append would leave up to half of it unused
		entries = append(slices.Grow([]uint64(nil), len(entries)+len(entries)/8+2), entries...)
	}
	index.lists[list] = append(entries, entry)
	if index.newest = expiry; index.oldest == 0 {
		index.oldest = expiry
	}
}

func (index *receiptIndex) remove(expiry logtime.Time, name digest) {
	list, entry := entryOf(expiry, name)
	entries := index.lists[list]
	entries[slices.Index(entries, entry)] = entries[0]
	if index.lists[list] = entries[1:]; len(entries) == 1 {
		delete(index.lists, list)
	}
}

// expiries yields each that a receipt of a name may have.
func (index *receiptIndex) expiries(name digest) iter.Seq[logtime.Time] {
	return func(yield func(logtime.Time) bool) {
		list, wanted := entryOf(0, name)
		for _, entry := range index.lists[list] {
			if (entry^wanted)>>expiryBits != 0 {
				continue
			}
			// The bits repeat after 49 days, which a cell may have been down for.
			for at := index.newest - logtime.Time(uint32(index.newest)-uint32(entry)); at >= index.oldest; at -= 1 << expiryBits {
				if !yield(at) {
					return
				}
			}
		}
	}
}
