package store

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	bolt "go.etcd.io/bbolt"

	"tiffin/raftfsm/store/pages"
)

func matchesItsFingerprints(s *Store) (matches bool) {
	s.view(func(file pages.File) { matches = checkFingerprints(file) })
	return matches
}

// A table that did not match would be read through at each flush and each start.
func TestEveryFlushLeavesTheRightFingerprints(t *testing.T) {
	sp := newSpecimen(t)
	s, err := Open(sp.path)
	must(t, err)
	defer s.Close()
	s.db.NoSync = true
	random := rand.New(rand.NewPCG(5, 5))
	for round := range 100 {
		if round%25 == 24 {
			for at := range sp.contents {
				s.Delete(at.table, at.key)
			}
		} else {
			sp.contents.change(s, random)
		}
		s.Put(Meta, "round", new(text(strconv.Itoa(round))))
		flush(t, s)
		if !matchesItsFingerprints(s) {
			t.Fatalf("flush %d left a wrong one", round)
		}
	}
}

// releasedFile returns the path of a copy of a state file that the first release wrote.
func releasedFile(t *testing.T) string {
	t.Helper()
	archive, err := zip.OpenReader("../../cmd/internal/lab/apitest/testdata/formats/1.zip")
	must(t, err)
	defer archive.Close()
	released, err := fs.ReadFile(archive, "data/state.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "state.db")
	must(t, os.WriteFile(path, released, 0o600))
	return path
}

func TestAFileOfTheFirstReleaseGetsALaterTableAndNoticesItsLoss(t *testing.T) {
	path := releasedFile(t)
	s, err := Open(path)
	must(t, err)
	if found := Get[text](s, Sales, "key"); found != nil {
		t.Errorf("a table that the file does not have holds %q", *found)
	}
	s.Put(Sales, "key", new(text("sold")))
	flush(t, s)
	must(t, s.Close())

	s, err = OpenReadOnly(path)
	must(t, err)
	if found := Get[text](s, Sales, "key"); found == nil || *found != "sold" {
		t.Errorf("got %v", found)
	}
	must(t, errors.Join(s.Scrub(), s.Close()))

	db, err := bolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("sales")) }))
	must(t, db.Close())
	if _, err := Open(path); !errors.Is(err, ErrDamaged) {
		t.Errorf("without the table, opening gives %v", err)
	}
}

func TestAFileOfTheFirstReleaseGetsFingerprints(t *testing.T) {
	path := releasedFile(t)
	s, err := OpenReadOnly(path)
	must(t, err)
	if matchesItsFingerprints(s) {
		t.Error("it had them already")
	}
	must(t, s.Close())
	s, err = Open(path)
	must(t, err)
	if !matchesItsFingerprints(s) {
		t.Error("it got none")
	}
	must(t, errors.Join(s.Scrub(), s.Close()))
}

func TestAFileThatTheFirstReleaseHasWrittenSinceIsReadRightly(t *testing.T) {
	sp := newSpecimen(t)
	want := maps.Clone(sp.contents)
	added := place{Keys, shapes[0].key(2*shapes[0].records + 1)}
	want[added] = "added"

	// That release keeps checksums and tallies, but no fingerprints.
	db, err := bolt.Open(sp.path, 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error {
		encoded, _ := new(want[added]).MarshalMsg(nil)
		sealed := binary.BigEndian.AppendUint32(encoded, checksum([]byte(added.key), encoded))
		keys := tx.Bucket([]byte("keys"))
		return errors.Join(keys.Put([]byte(added.key), sealed), keys.SetSequence(keys.Sequence()+tallyOf(sealed)))
	}))
	must(t, db.Close())

	s, err := Open(sp.path)
	must(t, err)
	defer s.Close()
	var v verdict
	v.readAll(s, want)
	if v.sawDamage || v.wrong != nil || !matchesItsFingerprints(s) {
		t.Errorf("got %+v", v)
	}
}
