package disk

import (
	"encoding/binary"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"
)

var everyBit = flag.Bool("every-bit", false, "flip every bit of every header, element, key and stored value")

// specimen is a small log whose tail has been replaced, so that freed pages hold shorter logs and other entries.
type specimen struct {
	path  string
	bytes []byte
	model model

	// These are offsets in the file.
	headers, counts, elements, values []int
	pointers                          []int
}

func newSpecimen(t *testing.T) *specimen {
	log, m := newLog(t), newModel()
	must(t, m.set(log, "CurrentTerm", "\x00\x00\x00\x00\x00\x00\x00\x02"))
	must(t, m.set(log, "LastVoteTerm", "\x00\x00\x00\x00\x00\x00\x00\x02"))
	must(t, m.set(log, "LastVoteCand", "node-2"))
	must(t, errors.Join(m.store(log, 1, 40, 1), m.delete(log, 1, 4), m.delete(log, 22, 40)))
	must(t, errors.Join(m.store(log, 22, 10, 2), m.store(log, 32, 1, 2), m.store(log, 33, 1, 2), log.Close()))

	sp := &specimen{path: log.Path, model: m}
	whole, err := os.ReadFile(log.Path)
	must(t, err)
	db, err := bolt.Open(log.Path, 0o600, &bolt.Options{ReadOnly: true})
	must(t, err)
	must(t, db.View(func(tx *bolt.Tx) error {
		sp.bytes = slices.Clone(whole[:tx.Size()])
		sp.surveyNode(int(tx.Cursor().Bucket().Root()) * os.Getpagesize())
		return nil
	}))
	must(t, db.Close())
	for page := range 2 {
		sp.headers = appendOffsets(sp.headers, page*os.Getpagesize(), 80)
		sp.headers = appendOffsets(sp.headers, page*os.Getpagesize()+512, 36)
	}
	return sp
}

func appendOffsets(offsets []int, first, count int) []int {
	for i := range count {
		offsets = append(offsets, first+i)
	}
	return offsets
}

func (sp *specimen) number(offset int) int { return int(binary.LittleEndian.Uint32(sp.bytes[offset:])) }

func (sp *specimen) surveyNode(offset int) {
	isBranch, count := sp.bytes[offset+8] == 1, int(sp.bytes[offset+10])
	sp.counts = append(sp.counts, offset+10)
	sp.elements = appendOffsets(sp.elements, offset, 16+16*count)
	for i := range count {
		element := offset + 16 + 16*i
		if isBranch {
			sp.elements = appendOffsets(sp.elements, element+sp.number(element), 8)
			sp.surveyPointer(element + 8)
			continue
		}
		key := element + sp.number(element+4)
		keyBytes, valueBytes := sp.number(element+8), sp.number(element+12)
		value := key + keyBytes
		isBucket := sp.number(element) == 1
		switch {
		case isBucket && sp.number(value) == 0:
			sp.values = appendOffsets(sp.values, key, keyBytes+valueBytes)
			sp.counts = append(sp.counts, value+16+10)
		case isBucket:
			sp.elements = appendOffsets(sp.elements, key, keyBytes+valueBytes)
			sp.surveyPointer(value)
		default:
			sp.elements = appendOffsets(sp.elements, key, keyBytes)
		}
	}
}

func (sp *specimen) surveyPointer(offset int) {
	sp.pointers = append(sp.pointers, offset)
	sp.surveyNode(sp.number(offset) * os.Getpagesize())
}

// corruption changes one byte of the file.
type corruption struct {
	offset int
	value  byte
}

func (sp *specimen) flips(offsets []int) (corruptions []corruption) {
	for _, offset := range offsets {
		for bit := range 8 {
			corruptions = append(corruptions, corruption{offset, sp.bytes[offset] ^ 1<<bit})
		}
	}
	return corruptions
}

// trial corrupts the file, while it is closed or open, and then reads, writes and reopens it.
func (sp *specimen) trial(t *testing.T, h corruption, whileOpen bool, random *rand.Rand) (sawDamage bool, wrong error) {
	must(t, os.WriteFile(sp.path, sp.bytes, 0o600))
	if !whileOpen {
		overwrite(t, sp.path, h.offset, []byte{h.value})
	}
	log, err := openAt(sp.path)
	if err != nil {
		return true, unlessDamage(err)
	}
	if whileOpen {
		current, err := os.ReadFile(sp.path)
		must(t, err)
		// Opening has rewritten a header.
		overwrite(t, sp.path, h.offset, []byte{current[h.offset] ^ sp.bytes[h.offset] ^ h.value})
	}
	written := sp.model
	sawDamage, wrong = written.compare(log)
	for writes := 0; writes < 2 && wrong == nil && err == nil; writes++ {
		next := written.clone()
		err = next.writeSomething(log, random)
		if err == nil {
			written = next
		}
		_, wrong = written.compare(log)
	}
	must(t, log.Close())
	if wrong != nil || err != nil {
		return true, errors.Join(wrong, unlessDamage(err))
	}

	log, err = OpenLog(LogOptions{Path: sp.path, ReadOnly: true})
	if err != nil {
		return true, unlessDamage(err)
	}
	_, wrong = written.compare(log)
	must(t, log.Close())
	return sawDamage, wrong
}

func unlessDamage(err error) error {
	if errors.Is(err, errDamaged) {
		return nil
	}
	return err
}

func TestDamageNeverChangesWhatTheLogSeemsToHold(t *testing.T) {
	sp, random := newSpecimen(t), rand.New(rand.NewPCG(2, 2))
	var anywhere []int
	for range 300 {
		anywhere = append(anywhere, random.IntN(len(sp.bytes)))
	}
	// A flipped bit seldom turns a pointer to an older copy of its page,
	// so the root's pointer and the last leaf's are also turned to every page.
	var redirections []corruption
	for _, offset := range []int{sp.pointers[0], sp.pointers[len(sp.pointers)-1]} {
		for id := range len(sp.bytes) / os.Getpagesize() {
			redirections = append(redirections, corruption{offset, byte(id)})
		}
	}
	for _, kind := range []struct {
		name        string
		corruptions []corruption
		sample      int
	}{
		{"counts", sp.flips(sp.counts), 20},
		{"headers", sp.flips(sp.headers), 20},
		{"term and vote", sp.flips(sp.values), 20},
		{"elements", sp.flips(sp.elements), 30},
		{"anywhere", sp.flips(anywhere), 15},
		{"pointers", redirections, len(redirections)},
	} {
		t.Run(kind.name, func(t *testing.T) {
			corruptions := kind.corruptions
			if !*everyBit {
				random.Shuffle(len(corruptions), func(i, j int) { corruptions[i], corruptions[j] = corruptions[j], corruptions[i] })
				corruptions = corruptions[:kind.sample]
			}
			sp.tryAll(t, corruptions, random)
		})
	}
}

func (sp *specimen) tryAll(t *testing.T, corruptions []corruption, random *rand.Rand) {
	noticed, failed := 0, 0
	for _, h := range corruptions {
		for _, whileOpen := range []bool{false, true} {
			sawDamage, wrong := sp.trial(t, h, whileOpen, random)
			if sawDamage {
				noticed++
			}
			if wrong != nil {
				failed++
				t.Errorf("%#x at byte %d of page %d, open=%t: %v",
					h.value, h.offset%os.Getpagesize(), h.offset/os.Getpagesize(), whileOpen, wrong)
			}
		}
	}
	t.Logf("%d trials: %d met damage, and %d went wrong", 2*len(corruptions), noticed, failed)
	if noticed == 0 {
		t.Error("no trial hit anything")
	}
}
