package store

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"math"

	bolt "go.etcd.io/bbolt"

	"tiffin/raftfsm/store/pages"
)

// No key leads to a table's root, so a damaged pointer could pass off a part of the table, or another table,
// as the whole. Each commit therefore saves a fingerprint of each table's tally and its first and last keys.
//
// A table that does not match its fingerprint is read in full and checked against its tally. It is either
// damaged, or was last written by a release that keeps no fingerprints and leaves their bucket alone.

const fingerprintBucket, fingerprintKey = "fingerprints", "tables"

type fingerprint [8]byte

func fingerprintOf(table *pages.Bucket) fingerprint {
	described := binary.BigEndian.AppendUint64([]byte(table.Name), table.Sequence)
	described = binary.BigEndian.AppendUint32(described, uint32(len(table.First)))
	hash := fnv.New64a()
	hash.Write(described)
	hash.Write(table.First)
	hash.Write(table.Last)
	return fingerprint(hash.Sum(nil))
}

// noteFingerprint takes the fingerprint that a table will have after the commit.
func (u *update) noteFingerprint(table Table, bucket *bolt.Bucket) {
	after := pages.Bucket{Name: tables[table].bucket, Sequence: bucket.Sequence()}
	after.First, _ = bucket.Cursor().First()
	if after.First != nil { // bbolt's Last never returns if every leaf has just been emptied
		after.Last, _ = bucket.Cursor().Last()
	}
	u.fingerprints[table] = fingerprintOf(&after)
}

func (u *update) saveFingerprints() error {
	var all []byte
	for table := range tableCount {
		current, written := u.fingerprints[table]
		if !written {
			current = fingerprintOf(openTable(u.before, table).bucket)
		}
		all = append(all, current[:]...)
	}
	bucket, err := u.tx.CreateBucketIfNotExists([]byte(fingerprintBucket))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(fingerprintKey), all)
}

// checkFingerprints tells whether every table matches its fingerprint. It panics if a table that does not is damaged.
func checkFingerprints(file pages.File) (allMatch bool) {
	var saved []byte
	if bucket := file.Bucket(fingerprintBucket); bucket != nil {
		_, saved = file.Cursor(bucket, nil).Seek([]byte(fingerprintKey))
	}
	allMatch = true
	for table := range tableCount {
		records := openTable(file, table)
		current := fingerprintOf(records.bucket)
		if bytes.Contains(saved, current[:]) {
			continue
		}
		hadFingerprint := int(table) < len(saved)/len(current)
		if hadFingerprint && file.Bucket(records.bucket.Name) == nil {
			panic(damage("the table %s is missing", records.bucket.Name))
		}
		allMatch = false
		whole := scrub{table: table}
		whole.advance(records, math.MaxInt)
	}
	return allMatch
}
