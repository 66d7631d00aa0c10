package pages

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
)

const bucketName = "records"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDatabase(t *testing.T) *bolt.DB {
	options := &bolt.Options{NoSync: true, NoGrowSync: true, InitialMmapSize: 1 << 30, FreelistType: bolt.FreelistMapType}
	db, err := bolt.Open(filepath.Join(t.TempDir(), "test.db"), 0o600, options)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	must(t, db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucket([]byte(bucketName))
		return err
	}))
	return db
}

// newest stays valid, since the tests' files never outgrow their memory maps.
func newest(t *testing.T, db *bolt.DB) (file File) {
	must(t, db.View(func(tx *bolt.Tx) error {
		file = ReadNewest(tx, nil)
		return nil
	}))
	return file
}

// changes says for each key's number whether it is to be deleted.
type changes map[int]bool

// inOrder yields long keys, which make a deep tree of few records.
func (c changes) inOrder(yield func([]byte, bool) bool) {
	for _, number := range slices.Sorted(maps.Keys(c)) {
		key := make([]byte, 200+number*7919%700)
		binary.BigEndian.PutUint32(key, uint32(number))
		if !yield(key, c[number]) {
			return
		}
	}
}

func (c changes) commit(t *testing.T, db *bolt.DB, fill float64) {
	must(t, db.Update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(bucketName))
		bucket.FillPercent = fill
		for key, deletes := range c.inOrder {
			if deletes {
				must(t, bucket.Delete(key))
			} else {
				must(t, bucket.Put(key, nil))
			}
		}
		return nil
	}))
}

func someChanges(random *rand.Rand) changes {
	drawn := changes{}
	for range 1 + random.IntN(3) {
		first, stride, deletes := random.IntN(1000), 1+random.IntN(3), random.IntN(2) == 0
		for i := range 1 + random.IntN(1<<random.IntN(9)) {
			drawn[first+i*stride] = deletes
		}
	}
	return drawn
}

// Which neighbours bbolt merges is not documented, so this compares Prepare with what bbolt does.
func TestEveryPageThatACommitRewritesWasChecked(t *testing.T) {
	db, random := newDatabase(t), rand.New(rand.NewPCG(1, 1))
	greatestHeight := 0
	for range 600 {
		before, drawn := newest(t, db), someChanges(random)
		before.CheckFreePages()
		bucket := before.Bucket(bucketName)
		greatestHeight = max(greatestHeight, bucket.height)
		rewrite := before.Rewrite()
		rewrite.Prepare(bucket, nil, drawn.inOrder)
		drawn.commit(t, db, []float64{0.5, 1}[random.IntN(2)])

		after := newest(t, db)
		rewrite.Confirm(after.data)
		for n := range before.nodes(bucket) {
			if _, checked := rewrite.checked[n.id]; !checked && after.isFree(n.id) {
				t.Fatalf("page %d was rewritten unchecked", n.id)
			}
		}
	}
	if greatestHeight < 3 {
		t.Errorf("the tree had only %d levels of branches", greatestHeight)
	}
}

func overwrite(t *testing.T, db *bolt.DB, offset int, data []byte) {
	file, err := os.OpenFile(db.Path(), os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(data, int64(offset))
	must(t, err)
	must(t, file.Close())
}

func wantDamage(t *testing.T, check func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Error("the damage was not found")
		}
	}()
	check()
}

// twoLevels returns a database whose root is a branch, and that branch.
func twoLevels(t *testing.T) (*bolt.DB, File, node) {
	db, evens := newDatabase(t), changes{}
	for number := 0; number < 24; number += 2 {
		evens[number] = false
	}
	evens.commit(t, db, 1)
	file := newest(t, db)
	return db, file, file.rootOf(file.Bucket(bucketName))
}

func TestALeafThatOverlapsItsNeighboursKeyIsNotRewritten(t *testing.T) {
	db, file, root := twoLevels(t)
	cursor := file.Cursor(file.Bucket(bucketName), nil)
	cursor.descendTo(nil)
	secondKey, _, _ := root.bounds(1)
	overwrite(t, db, int(root.id)*file.PageSize+secondKey, []byte{0, 0, 0, 3})
	wantDamage(t, func() { file.Rewrite().checkPath(cursor) })
}

func TestDamageBetweenTheCheckAndTheCommitIsFound(t *testing.T) {
	db, file, root := twoLevels(t)
	rewrite, one := file.Rewrite(), changes{1: false}
	rewrite.Prepare(file.Bucket(bucketName), nil, one.inOrder)
	overwrite(t, db, int(root.child(0))*file.PageSize+countAt, []byte{1})
	one.commit(t, db, 1)
	after := newest(t, db)
	wantDamage(t, func() { rewrite.Confirm(after.data) })
}

func TestAFreelistTooLongForAPagesCountIsRead(t *testing.T) {
	const pageSize = 1024
	options := &bolt.Options{NoSync: true, NoGrowSync: true, PageSize: pageSize}
	db, err := bolt.Open(filepath.Join(t.TempDir(), "test.db"), 0o600, options)
	must(t, err)
	defer db.Close()
	for _, size := range []int{longFreelist * pageSize, 0} {
		must(t, db.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(bucketName))
			must(t, err)
			return bucket.Put([]byte("key"), make([]byte, size))
		}))
	}
	file, stats := newest(t, db), db.Stats()
	file.CheckFreePages()
	if want := stats.FreePageN + stats.PendingPageN; file.freelist.count != want || want < longFreelist {
		t.Errorf("it counts %d free pages, and bbolt %d", file.freelist.count, want)
	}
}
