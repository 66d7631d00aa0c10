package store

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

var everyBit = flag.Bool("every-bit", false, "flip every bit of every header and element, and try every page for every pointer")

// shape is how a table of the specimen is filled. Long keys make deep trees of few records.
type shape struct {
	table                         Table
	records, keyBytes, valueBytes int
}

var shapes = []shape{
	{Keys, 70, 600, 10},       // two levels of branches
	{Quotes, 16, 600, 10},     // begins with the same keys as Keys
	{EndedOrders, 12, 8, 700}, // compressed
	{Menus, 5, 8, 2500},       // overflows
	{Events, 80, 8, 100},      // in blocks
	{Restaurants, 3, 8, 200},  // inline
	{Couriers, 3, 8, 250},     // inline
	{Wallets, 3, 8, 250},      // inline
	{Coupons, 3, 8, 250},      // inline, so that the list of tables needs a branch
	{BalancesDue, 0, 8, 0},    // empty
}

// key is the key of a number. The specimen starts with even numbers only, which leaves a miss between each two records.
func (s shape) key(number int) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(number))) + strings.Repeat("k", s.keyBytes-8)
}

func (s shape) value(random *rand.Rand) text {
	letters := make([]byte, s.valueBytes)
	for i := range letters {
		letters[i] = byte(random.Uint32())
	}
	return text(letters)
}

// contents is what a store should hold.
type contents map[place]text

func (c contents) put(s *Store, at place, value text) {
	s.Put(at.table, at.key, &value)
	c[at] = value
}

// change rewrites, inserts or deletes a run of records in about half of the tables.
func (c contents) change(s *Store, random *rand.Rand) {
	for _, shape := range shapes {
		if shape.records == 0 || random.IntN(2) == 0 {
			continue
		}
		first, deletes := random.IntN(2*shape.records), random.IntN(2) == 0
		for number := range 1 + random.IntN(1+shape.records/3) {
			at := place{shape.table, shape.key(first + number)}
			if deletes {
				s.Delete(at.table, at.key)
				delete(c, at)
			} else {
				c.put(s, at, shape.value(random))
			}
		}
	}
}

// verdict gathers what the reads of one trial did.
type verdict struct {
	sawDamage bool
	wrong     error
}

func (v *verdict) note(err error) {
	if errors.Is(err, ErrDamaged) {
		v.sawDamage = true
	} else if err != nil && v.wrong == nil {
		v.wrong = err
	}
}

// try lets any panic but a Fault end the test.
func (v *verdict) try(read func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			v.note(cause.(Fault))
		}
	}()
	v.note(read())
}

// readAll makes a Get of each key and miss, a short Scan from each, and a Scan of each whole table.
func (v *verdict) readAll(s *Store, want contents) {
	for _, shape := range shapes {
		var keys []string
		for at := range want {
			if at.table == shape.table {
				keys = append(keys, at.key)
			}
		}
		slices.Sort(keys)
		v.try(func() error { return want.checkScan(s, place{shape.table, ""}, keys, len(keys)+1) })
		for number := range 5*shape.records/2 + 1 {
			at := place{shape.table, shape.key(number)}
			v.try(func() error { return want.checkGet(s, at) })
			v.try(func() error { return want.checkScan(s, at, keys, 2) })
		}
	}
}

func (c contents) checkGet(s *Store, at place) error {
	want, exists := c[at]
	got := Get[text](s, at.table, at.key)
	if (got != nil) != exists || exists && *got != want {
		return fmt.Errorf("Get of %.8q in %s is wrong", at.key, tables[at.table].bucket)
	}
	return nil
}

func (c contents) checkScan(s *Store, from place, keys []string, limit int) error {
	start, _ := slices.BinarySearch(keys, from.key)
	due := keys[start:]
	for key, value := range s.Scan(from.table, from.key) {
		if len(due) == 0 || key != due[0] || *Decode[text](value) != c[place{from.table, key}] {
			return fmt.Errorf("Scan from %.8q in %s is wrong at %.8q", from.key, tables[from.table].bucket, key)
		}
		due = due[1:]
		limit--
		if limit == 0 {
			return nil
		}
	}
	if len(due) > 0 {
		return fmt.Errorf("Scan from %.8q in %s ends early", from.key, tables[from.table].bucket)
	}
	return nil
}

// specimen is a small state file with every kind of page, and freed older copies of many.
type specimen struct {
	path     string
	bytes    []byte
	contents contents

	// These are offsets in the file.
	structure []int // of each byte of headers, elements, the freelist and the first bytes of a branch's keys
	pointers  []int // of each child's and root's id
	freeIDs   []int
}

func newSpecimen(t *testing.T) *specimen {
	sp := &specimen{path: filepath.Join(t.TempDir(), "state.db"), contents: contents{}}
	s, err := Open(sp.path)
	must(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 3 {
		for _, shape := range shapes {
			for number := range shape.records {
				if round == 0 || random.IntN(5) == 0 {
					sp.contents.put(s, place{shape.table, shape.key(2 * number)}, shape.value(random))
				}
			}
		}
		flush(t, s)
	}
	sp.bytes, err = os.ReadFile(sp.path)
	must(t, err)
	must(t, s.db.View(func(tx *bolt.Tx) error {
		sp.bytes = slices.Clone(sp.bytes[:tx.Size()])
		sp.survey(t, tx)
		return nil
	}))
	must(t, s.Close())
	return sp
}

func (sp *specimen) number(offset, size int) int {
	var padded [8]byte
	copy(padded[:], sp.bytes[offset:offset+size])
	return int(binary.LittleEndian.Uint64(padded[:]))
}

func (sp *specimen) noteStructure(offset, size int) {
	for i := range size {
		sp.structure = append(sp.structure, offset+i)
	}
}

// survey finds the file's structure by bbolt's account, not by that of the code under test.
func (sp *specimen) survey(t *testing.T, tx *bolt.Tx) {
	keys, menus := tx.Bucket([]byte("keys")).Stats(), tx.Bucket([]byte("menus")).Stats()
	if keys.Depth < 3 || menus.LeafOverflowN == 0 {
		t.Fatalf("the specimen is too plain: %d levels, and %d overflow pages", keys.Depth, menus.LeafOverflowN)
	}
	for id := 0; id*os.Getpagesize() < len(sp.bytes); id++ {
		page, err := tx.Page(id)
		must(t, err)
		offset := id * os.Getpagesize()
		switch page.Type {
		case "free":
			continue
		case "meta":
			sp.noteStructure(offset, 80)
		case "freelist":
			sp.noteStructure(offset, 16+8*page.Count)
			for i := range page.Count {
				sp.freeIDs = append(sp.freeIDs, offset+16+8*i)
			}
		default:
			sp.surveyNode(offset, page.Type == "branch")
		}
		id += page.OverflowCount
	}
}

func (sp *specimen) surveyNode(offset int, isBranch bool) {
	count := sp.number(offset+10, 2)
	sp.noteStructure(offset, 16+16*count)
	for i := range count {
		element := offset + 16 + 16*i
		if isBranch {
			sp.pointers = append(sp.pointers, element+8)
			sp.noteStructure(element+sp.number(element, 4), min(8, sp.number(element+4, 4)))
		} else if isBucket := sp.number(element, 4) == 1; isBucket {
			name, nameBytes := element+sp.number(element+4, 4), sp.number(element+8, 4)
			sp.noteStructure(name, nameBytes+16)
			if root := name + nameBytes; sp.number(root, 8) == 0 {
				sp.surveyNode(root+16, false)
			} else {
				sp.pointers = append(sp.pointers, root)
			}
		}
	}
}

// corruption is some bytes to write over the file.
type corruption struct {
	offset int
	bytes  []byte
}

func (sp *specimen) flip(offset, bit int) corruption {
	return corruption{offset, []byte{sp.bytes[offset] ^ 1<<bit}}
}

func (h corruption) writeTo(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(h.bytes, int64(h.offset))
	must(t, errors.Join(err, file.Close()))
}

// trial corrupts the file, while it is closed or under an open store, and then reads, flushes and reopens it.
func (sp *specimen) trial(t *testing.T, h corruption, whileOpen bool, random *rand.Rand) (v verdict) {
	must(t, os.WriteFile(sp.path, sp.bytes, 0o600))
	if !whileOpen {
		h.writeTo(t, sp.path)
	}
	s, err := Open(sp.path)
	if err != nil {
		v.note(err)
		return v
	}
	s.db.NoSync, s.db.NoGrowSync = true, true
	if whileOpen {
		h.writeTo(t, sp.path)
	}
	v.readAll(s, sp.contents)

	// A flush that fails may have committed, so the file then holds one of two states.
	durable, latest := sp.contents, sp.contents
	for flushes := 0; flushes < 3 && err == nil; flushes++ {
		latest = maps.Clone(latest)
		latest.change(s, random)
		if !s.Freeze() {
			continue
		}
		err = s.Flush()
		if err == nil {
			s.Thaw()
			durable = latest
		}
	}
	v.note(err)
	v.readAll(s, latest)
	must(t, s.Close())

	s, err = OpenReadOnly(sp.path)
	if err != nil {
		v.note(err)
		return v
	}
	var ifCommitted, ifNot verdict
	ifNot.readAll(s, durable)
	if ifNot.wrong != nil {
		ifCommitted.readAll(s, latest)
		v.note(ifCommitted.wrong)
	}
	must(t, s.Close())
	return v
}

// tryAll runs a seeded sample of the corruptions, or with -every-bit all of them.
func (sp *specimen) tryAll(t *testing.T, corruptions []corruption, sample int) {
	random := rand.New(rand.NewPCG(2, 2))
	if !*everyBit {
		random.Shuffle(len(corruptions), func(i, j int) { corruptions[i], corruptions[j] = corruptions[j], corruptions[i] })
		corruptions = corruptions[:min(sample, len(corruptions))]
	}
	noticed, wrong := 0, 0
	for _, h := range corruptions {
		for _, whileOpen := range []bool{false, true} {
			v := sp.trial(t, h, whileOpen, random)
			if v.sawDamage {
				noticed++
			}
			if v.wrong != nil {
				wrong++
				t.Errorf("%x at byte %d of page %d, open=%t: %v",
					h.bytes, h.offset%os.Getpagesize(), h.offset/os.Getpagesize(), whileOpen, v.wrong)
			}
		}
	}
	t.Logf("%d trials: %d met damage, and %d went wrong", 2*len(corruptions), noticed, wrong)
	if noticed < len(corruptions)/4 {
		t.Error("too few trials hit anything")
	}
}

func TestAnUnharmedFileIsNeverTakenForDamaged(t *testing.T) {
	sp := newSpecimen(t)
	random := rand.New(rand.NewPCG(3, 3))
	for range 10 {
		if v := sp.trial(t, corruption{}, true, random); v.sawDamage || v.wrong != nil {
			t.Fatalf("got %+v", v)
		}
	}
}

func TestAFlippedCountIsNeverReadAsAbsence(t *testing.T) {
	sp := newSpecimen(t)
	var corruptions []corruption
	for _, offset := range sp.structure {
		if offset%os.Getpagesize() == 10 {
			corruptions = append(corruptions, sp.flip(offset, 0), sp.flip(offset, 1), sp.flip(offset, 2))
		}
	}
	sp.tryAll(t, corruptions, 20)
}

func TestAFlippedHeaderNeverTakesTheStateBack(t *testing.T) {
	sp := newSpecimen(t)
	var corruptions []corruption
	for offset := 16; offset < 80; offset++ {
		corruptions = append(corruptions, sp.flip(offset, 1), sp.flip(os.Getpagesize()+offset, 1))
	}
	sp.tryAll(t, corruptions, 12)
}

func TestAFlippedBitOfStructureGivesNoWrongAnswer(t *testing.T) {
	sp := newSpecimen(t)
	var corruptions []corruption
	for _, offset := range sp.structure {
		for bit := range 8 {
			corruptions = append(corruptions, sp.flip(offset, bit))
		}
	}
	sp.tryAll(t, corruptions, 80)
}

func TestAFlippedBitAnywhereGivesNoWrongAnswer(t *testing.T) {
	sp := newSpecimen(t)
	random := rand.New(rand.NewPCG(4, 4))
	var corruptions []corruption
	for range 2000 {
		corruptions = append(corruptions, sp.flip(random.IntN(len(sp.bytes)), random.IntN(8)))
	}
	sp.tryAll(t, corruptions, 20)
}

// A flipped bit seldom leads a pointer to a page that could pass for the right one, so this picks such pages.
func TestAPointerToALookalikePageGivesNoWrongAnswer(t *testing.T) {
	sp := newSpecimen(t)
	var corruptions []corruption
	for _, offset := range sp.pointers {
		right := sp.number(offset, 8)
		for id := range len(sp.bytes) / os.Getpagesize() {
			if id != right && (*everyBit || sp.firstKey(id) == sp.firstKey(right)) {
				corruptions = append(corruptions, corruption{offset, binary.LittleEndian.AppendUint64(nil, uint64(id))})
			}
		}
	}
	sp.tryAll(t, corruptions, 50)
}

// firstKey is the first bytes of a node's first key, or nothing for another kind of page.
func (sp *specimen) firstKey(id int) string {
	offset := id * os.Getpagesize()
	if sp.number(offset, 8) != id || sp.number(offset+8, 2) > 2 {
		return ""
	}
	return string(sp.bytes[offset+16+16*sp.number(offset+10, 2):][:8])
}

func TestAPageInUseIsNeverHandedOutAgain(t *testing.T) {
	sp := newSpecimen(t)
	var corruptions []corruption
	for i, offset := range sp.freeIDs[:len(sp.freeIDs)-1] {
		// These ids are in use, and leave the list in order.
		for id := sp.number(offset, 8) + 1; id < sp.number(sp.freeIDs[i+1], 8); id++ {
			corruptions = append(corruptions, corruption{offset, binary.LittleEndian.AppendUint64(nil, uint64(id))})
		}
	}
	for _, h := range corruptions {
		must(t, os.WriteFile(sp.path, sp.bytes, 0o600))
		h.writeTo(t, sp.path)
		s, err := Open(sp.path)
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("with page %x on the freelist, Open gave %v", h.bytes, err)
			must(t, s.Close())
		}
	}
	sp.tryAll(t, corruptions, 10)
}
