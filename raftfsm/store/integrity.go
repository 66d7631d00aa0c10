package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"runtime/debug"

	"tiffin/raftfsm/store/pages"
)

// bbolt checks only its two meta pages. So each value is sealed: it ends in a checksum of its key and itself.
// Each table also keeps a tally, the sum of its records' counts and checksums, which reveals a record that has
// vanished. The package pages checks the trees that lead to the records.

const sealBytes = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrDamaged marks every failure that lies in the file itself, and that a new file would therefore mend.
var ErrDamaged = errors.New("the state file is damaged")

// Fault is the panic of a read that cannot be answered. Going on would serve wrong data.
type Fault struct{ error }

func (f Fault) Unwrap() error { return f.error }

func damage(format string, args ...any) Fault {
	return Fault{fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))}
}

// errHeaderLost says that bbolt has silently gone back to the commit before the last.
var errHeaderLost = damage("its newest header fails its checksum")

// guarded calls use, and turns what a damaged page does to bbolt, a panic or a read outside the file, into an error.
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

// tallyOf is what a sealed value adds to its table's tally: a count of 1 in the high half, and its checksum in the low.
func tallyOf(sealed []byte) uint64 {
	return 1<<32 + uint64(binary.BigEndian.Uint32(sealed[len(sealed)-sealBytes:]))
}

func checkRecord(table *pages.Bucket, key, sealed []byte) {
	end := len(sealed) - sealBytes
	if end < 0 || checksum(key, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		panic(damage("a record in %s fails its checksum", table.Name))
	}
}

// cursor walks one table of the file, and hands out nothing that it has not checked.
type cursor struct {
	*pages.Cursor
	bucket  *pages.Bucket
	packing packing
}

func openTable(file pages.File, table Table) cursor {
	name := tables[table].bucket
	bucket := file.Bucket(name)
	if bucket == nil {
		if table < firstLaterTable {
			panic(damage("the table %s is missing", name))
		}
		bucket = pages.EmptyBucket(name) // if it has been lost, its fingerprint says so
	}
	return cursor{Cursor: file.Cursor(bucket, checkRecord), bucket: bucket, packing: tables[table].packing}
}

// find returns the sealed value under a key, or nil.
func (c cursor) find(wanted []byte) []byte {
	if bytes.Compare(wanted, c.bucket.Last) > 0 {
		return nil
	}
	key, sealed := c.Seek(wanted)
	if !bytes.Equal(key, wanted) {
		return nil
	}
	return sealed
}

func (c cursor) checkTally(ofAll uint64) {
	if ofAll != c.bucket.Sequence {
		panic(damage("the records of %s do not add up to its tally", c.bucket.Name))
	}
}
