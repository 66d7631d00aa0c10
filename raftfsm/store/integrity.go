package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
)

// bbolt checks only its two meta pages. So each value ends in a checksum of its key and
// itself, and each table keeps a tally of those, which shows a record that has vanished.

const sealBytes = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrDamaged marks every failure that is the file's own, and that a new file would mend.
var ErrDamaged = errors.New("the state file is damaged")

// Fault is the panic of a read that cannot be answered. Going on would serve wrong data.
type Fault struct{ error }

func (f Fault) Unwrap() error { return f.error }

func damage(format string, args ...any) Fault {
	return Fault{fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))}
}

// guarded survives what a damaged page does to bbolt: a panic, or a read outside the file.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Fault:
			err = cause
		case runtime.Error:
			err = damage("a page cannot be read")
		default:
			err = damage("%v", cause)
		}
	}()
	return use()
}

func checksum(key, encoded []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, encoded)
}

// tallyOf is what a sealed value adds to its table's tally: a count, above its checksum.
func tallyOf(sealed []byte) uint64 {
	return 1<<32 + uint64(binary.BigEndian.Uint32(sealed[len(sealed)-sealBytes:]))
}

// cursor walks one table of the file, and hands out nothing that it has not checked.
type cursor struct {
	bucket  *bolt.Bucket
	at      *bolt.Cursor
	name    string
	packing packing
}

func openTable(tx *bolt.Tx, table Table) cursor {
	name := tables[table].bucket
	bucket := tx.Bucket([]byte(name))
	if bucket == nil {
		panic(damage("the table %s is missing", name))
	}
	return cursor{bucket: bucket, at: bucket.Cursor(), name: name, packing: tables[table].packing}
}

// checked passes a record on, or the nil key that ends a table.
func (c cursor) checked(key, sealed []byte) (_, _ []byte) {
	if end := len(sealed) - sealBytes; key != nil && (end < 0 || checksum(key, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:])) {
		panic(damage("a record in %s fails its checksum", c.name))
	}
	return key, sealed
}

// seek finds the first record at or after a key. A search that a damaged key has misled
// ends beside it, so a miss is believed only if both its neighbours are sound and in order.
func (c cursor) seek(wanted []byte) (key, sealed []byte) {
	if key, sealed = c.checked(c.at.Seek(wanted)); bytes.Equal(key, wanted) {
		return key, sealed
	}
	var before []byte
	if key == nil {
		before, _ = c.checked(c.at.Last())
	} else {
		before, _ = c.checked(c.at.Prev())
	}
	if before != nil && bytes.Compare(before, wanted) >= 0 || key != nil && bytes.Compare(key, wanted) < 0 {
		panic(damage("the keys of %s are out of order", c.name))
	}
	return key, sealed
}

// start is seek for a caller who goes on with Next.
func (c cursor) start(from []byte) (key, sealed []byte) {
	c.seek(from) // which checks the place, and leaves the cursor beside it
	return c.at.Seek(from)
}

func (c cursor) checkTally(ofAll uint64) {
	if ofAll != c.bucket.Sequence() {
		panic(damage("the records of %s do not add up to its tally", c.name))
	}
}

// write makes changes that are in key order, and keeps the tally.
func (c cursor) write(changes []change, tallied func(key []byte, added uint64)) (err error) {
	tally := c.bucket.Sequence()
	last, _ := c.checked(c.at.Last())
	for _, next := range changes {
		var added uint64
		var old []byte
		if bytes.Compare(next.key, last) <= 0 {
			old = c.bucket.Get(next.key)
		}
		if old != nil {
			added -= tallyOf(old)
		}
		if next.sealed != nil {
			added, err = added+tallyOf(next.sealed), c.bucket.Put(next.key, next.sealed)
		} else if old != nil {
			err = c.bucket.Delete(next.key)
		}
		if err != nil {
			return err
		}
		tally += added
		tallied(next.key, added)
	}
	return c.bucket.SetSequence(tally)
}
