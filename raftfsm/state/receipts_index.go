package state

import (
	"hash/maphash"
	"iter"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/store"
)

// receiptIndex finds a receipt's expiry from its name. On disk, receipts are keyed by expiry
// first, since random keys would each dirty a page of their own.
//
// A busy day has tens of millions of receipts, so an entry is only 8 bytes: 32 bits of the name's hash,
// and the low 32 bits of the expiry. Another 16 bits of the hash choose the entry's list. An entry
// therefore only says where to look, and the store says whether the receipt is there.
type receiptIndex struct {
	lists          map[uint16][]uint64 // each is oldest first
	oldest, newest logtime.Time        // expiries. oldest is 0 if there are no receipts
}

// nameSeed keeps a caller from crowding one list on purpose. No answer depends on it.
var nameSeed = maphash.MakeSeed()

const (
	expiryBits = 32
	expiryMask = 1<<expiryBits - 1
)

func entryOf(expiry logtime.Time, name ReceiptName) (list uint16, entry uint64) {
	hash := maphash.Bytes(nameSeed, name[:])
	return uint16(hash), hash&^expiryMask | uint64(expiry)&expiryMask
}

// add indexes a receipt. Receipts must be added in order of expiry.
func (index *receiptIndex) add(expiry logtime.Time, name ReceiptName) {
	if index.lists == nil {
		index.lists = map[uint16][]uint64{}
	}
	list, entry := entryOf(expiry, name)
	entries := index.lists[list]
	if len(entries) == cap(entries) {
		// The list grows by an eighth, since append would leave up to half of it unused.
		grown := slices.Grow([]uint64(nil), len(entries)+len(entries)/8+2)
		entries = append(grown, entries...)
	}
	index.lists[list] = append(entries, entry)
	index.newest = expiry
	if index.oldest == 0 {
		index.oldest = expiry
	}
}

func (index *receiptIndex) remove(expiry logtime.Time, name ReceiptName) {
	list, entry := entryOf(expiry, name)
	entries := index.lists[list]
	at := slices.Index(entries, entry)
	if at < 0 {
		return
	}
	entries[at] = entries[0]
	index.lists[list] = entries[1:]
	if len(entries) == 1 {
		delete(index.lists, list)
	}
}

// undo follows the undoing of a write. It may leave oldest too early, which costs a sweep that finds nothing.
func (index *receiptIndex) undo(write store.Write) {
	expiry, name := parseReceiptKey(write.Key)
	if write.Record != nil {
		index.remove(expiry, name)
		return
	}
	newest := index.newest
	index.add(expiry, name)
	index.oldest = min(index.oldest, expiry)
	index.newest = max(newest, expiry)
}

// expiries yields each expiry that a receipt with a name may have.
func (index *receiptIndex) expiries(name ReceiptName) iter.Seq[logtime.Time] {
	return func(yield func(logtime.Time) bool) {
		list, wanted := entryOf(0, name)
		for _, entry := range index.lists[list] {
			if entry&^expiryMask != wanted {
				continue
			}
			// The low bits of a time repeat after 49 days, and a cell may have been down for that long.
			age := logtime.Time(uint32(index.newest) - uint32(entry))
			for at := index.newest - age; at >= index.oldest; at -= 1 << expiryBits {
				if !yield(at) {
					return
				}
			}
		}
	}
}
