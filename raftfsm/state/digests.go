package state

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"tiffin/raftfsm/store"
)

// Each entry's writes are hashed together with the digest before them. Two replicas with the same
// digest at one entry have therefore made the same writes up to it, and two that once differ stay different.

// digestsKept is how far back a peer that lags can still be compared. That is a minute at the highest rate.
const digestsKept = 1 << 16

// Digest stands for all that a replica has written up to a log entry.
type Digest struct {
	Index uint64
	Sum   uint64
}

// digests works out each entry's digest, and remembers the latest.
type digests struct {
	*shared
	recent []Digest // oldest first
	hash   xxhash.Digest
	buffer []byte
}

// addEntry hashes the journal's writes and then meta, which still has the previous digest, into the next digest.
func (d *digests) addEntry() error {
	d.hash.Reset()
	for _, write := range d.store.Journal() {
		if err := d.hashWrite(write.Table, write.Key, write.Record); err != nil {
			return err
		}
	}
	if err := d.hashWrite(store.Meta, metaKey, &d.meta); err != nil {
		return err
	}
	d.meta.Digest = d.hash.Sum64()
	d.remember()
	return nil
}

// hashWrite adds one write to the hash. A nil record is a deletion.
func (d *digests) hashWrite(table store.Table, key string, record store.Record) (err error) {
	d.buffer = append(d.buffer[:0], byte(table))
	d.buffer = binary.AppendUvarint(d.buffer, uint64(len(key)))
	d.buffer = append(d.buffer, key...)
	if record != nil {
		d.buffer, err = record.MarshalMsg(d.buffer)
	}
	d.buffer = binary.BigEndian.AppendUint32(d.buffer, uint32(len(d.buffer)))
	_, _ = d.hash.Write(d.buffer) // it never fails
	return err
}

func (d *digests) remember() {
	if len(d.recent) == 2*digestsKept {
		d.recent = slices.Delete(d.recent, 0, digestsKept)
	}
	d.recent = append(d.recent, Digest{Index: d.meta.Applied, Sum: d.meta.Digest})
}

// DigestAt returns the digest as of an entry or, if the state has yet to reach that entry, as of its last.
// The digest is not known for an entry that is long past, or from before the cell kept digests.
func (d *digests) DigestAt(index uint64) (digest Digest, known bool) {
	index = min(index, d.meta.Applied)
	at, exact := slices.BinarySearchFunc(d.recent, index, func(recent Digest, index uint64) int {
		return cmp.Compare(recent.Index, index)
	})
	if !exact {
		at-- // Raft's own entries never reach the state, and change nothing
	}
	if at < 0 {
		return Digest{}, false
	}
	return Digest{Index: index, Sum: d.recent[at].Sum}, true
}
