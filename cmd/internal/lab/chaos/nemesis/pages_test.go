package nemesis

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"
)

const testRecords = 2000

// newBoltFile has a large table and a tiny one. Each record is written twice, so that stale pages lie among those
// in use.
func newBoltFile(t *testing.T) (*bolt.DB, *boltFile) {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "test.db"), 0o600, nil)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	for range 2 {
		must(t, db.Update(func(tx *bolt.Tx) error {
			_, err := tx.CreateBucketIfNotExists([]byte("tiny"))
			must(t, err)
			large, err := tx.CreateBucketIfNotExists([]byte("large"))
			must(t, err)
			for i := range testRecords {
				must(t, large.Put(fmt.Appendf(nil, "%05d", i), []byte("a record")))
			}
			return nil
		}))
	}
	file, err := openBoltFile(db.Path())
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	return db, file
}

func TestAFlippedCountHidesATablesLastRecordFromItsOwner(t *testing.T) {
	db, file := newBoltFile(t)
	tables := file.tables()
	pages := file.descend(tables["large"], func(children int) int { return children - 1 })
	if len(tables) != 1 || len(pages) != 2 {
		t.Fatalf("it found the tables %v, and %d pages from the root to the leaf", tables, len(pages))
	}
	must(t, file.flip(pages[1], pages[1].anyCountBit(rand.New(rand.NewPCG(1, 0)))))

	must(t, db.View(func(tx *bolt.Tx) error {
		large := tx.Bucket([]byte("large"))
		if large.Get([]byte("00000")) == nil || large.Get(fmt.Appendf(nil, "%05d", testRecords-1)) != nil {
			t.Error("the first record must be found, and the last must not")
		}
		return nil
	}))
}

func TestAFlipChangesOneBit(t *testing.T) {
	_, file := newBoltFile(t)
	e := &episode{Rand: rand.New(rand.NewPCG(1, 0))}
	for range 50 {
		before, err := os.ReadFile(file.Name())
		must(t, err)
		p, bit, found := e.anyBitUnder(file, file.tables()["large"])
		if !found {
			t.Fatal("it found no page")
		}
		must(t, file.flip(p, bit))
		after, err := os.ReadFile(file.Name())
		must(t, err)

		changed := 0
		for i := range before {
			changed += bits.OnesCount8(before[i] ^ after[i])
		}
		if changed != 1 {
			t.Fatalf("%d bits have changed", changed)
		}
		_, err = file.WriteAt(p.bytes, p.offset)
		must(t, err)
	}
}
