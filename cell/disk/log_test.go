package disk

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	bolt "go.etcd.io/bbolt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(path string) (*Log, error) {
	return OpenLog(LogOptions{Path: path, BeforeWrite: func() error { return nil }})
}

func newLog(t *testing.T) *Log {
	log, err := openAt(filepath.Join(t.TempDir(), "raft.db"))
	must(t, err)
	return log
}

// model says what a log should hold, and makes each write to both.
type model struct {
	terms  map[uint64]uint64 // by index
	values map[string]string
}

func newModel() model { return model{terms: map[uint64]uint64{}, values: map[string]string{}} }

func (m model) clone() model { return model{terms: maps.Clone(m.terms), values: maps.Clone(m.values)} }

// entryOf makes every seventh entry overflow its page.
func entryOf(index, term uint64) *raft.Log {
	size := 500
	if index%7 == 0 {
		size = 5000
	}
	return &raft.Log{Index: index, Term: term, Data: bytes.Repeat([]byte{byte(index + term)}, size)}
}

func (m model) ends() (first, last uint64) {
	if len(m.terms) == 0 {
		return 0, 0
	}
	indexes := slices.Sorted(maps.Keys(m.terms))
	return indexes[0], indexes[len(indexes)-1]
}

func (m model) store(log raft.LogStore, first, count, term uint64) error {
	var entries []*raft.Log
	for index := first; index < first+count; index++ {
		entries = append(entries, entryOf(index, term))
		m.terms[index] = term
	}
	return log.StoreLogs(entries)
}

func (m model) delete(log raft.LogStore, from, to uint64) error {
	maps.DeleteFunc(m.terms, func(index, _ uint64) bool { return from <= index && index <= to })
	return log.DeleteRange(from, to)
}

func (m model) set(log raft.StableStore, key, value string) error {
	m.values[key] = value
	return log.Set([]byte(key), []byte(value))
}

// writeSomething makes one write of those that Raft makes.
func (m model) writeSomething(log *Log, random *rand.Rand) error {
	first, last := m.ends()
	switch random.IntN(6) {
	case 0:
		return m.delete(log, first, first+random.Uint64N(9))
	case 1:
		return m.delete(log, last-min(last, random.Uint64N(9)), last)
	case 2:
		return m.set(log, "LastVoteCand", fmt.Sprint("node-", random.IntN(1000)))
	default:
		return m.store(log, last+1, 1+random.Uint64N(6), m.terms[last]+random.Uint64N(2))
	}
}

// compare returns the first wrong answer, and whether any read met damage.
func (m model) compare(log *Log) (sawDamage bool, wrong error) {
	first, last := m.ends()
	gotFirst, _ := log.FirstIndex()
	gotLast, _ := log.LastIndex()
	if gotFirst != first || gotLast != last {
		return false, fmt.Errorf("the log goes from %d to %d, want %d to %d", gotFirst, gotLast, first, last)
	}
	for key, want := range m.values {
		if got, err := log.Get([]byte(key)); string(got) != want {
			return false, fmt.Errorf("%s is %q (%w), want %q", key, got, err, want)
		}
	}
	for index := range last + 3 {
		var got raft.Log
		term, exists := m.terms[index]
		switch err := log.GetLog(index, &got); {
		case errors.Is(err, errDamaged):
			sawDamage = true
		case !exists && errors.Is(err, raft.ErrLogNotFound):
		case !exists || err != nil || got.Term != term || !bytes.Equal(got.Data, entryOf(index, term).Data):
			return sawDamage, fmt.Errorf("entry %d is wrong: %w", index, err)
		}
	}
	return sawDamage, nil
}

func (m model) mustMatch(t *testing.T, log *Log) {
	t.Helper()
	if sawDamage, wrong := m.compare(log); sawDamage || wrong != nil {
		t.Fatalf("damage: %t, wrong answer: %v", sawDamage, wrong)
	}
}

func TestTheLogKeepsWhatItIsGivenWhileItIsRead(t *testing.T) {
	log, m, random := newLog(t), newModel(), rand.New(rand.NewPCG(1, 1))
	for range 10 {
		stop := make(chan struct{})
		var reader sync.WaitGroup
		reader.Go(func() { readEndsUntil(t, log, stop) })
		for range 15 {
			if err := m.writeSomething(log, random); err != nil {
				t.Error(err)
			}
		}
		close(stop)
		reader.Wait()
		m.mustMatch(t, log)

		must(t, log.Close())
		var err error
		log, err = openAt(log.Path)
		must(t, err)
		m.mustMatch(t, log)
	}
	must(t, log.Close())
}

func readEndsUntil(t *testing.T, log *Log, stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		default:
		}
		first, _ := log.FirstIndex()
		last, _ := log.LastIndex()
		for _, index := range []uint64{first, last} {
			if err := log.GetLog(index, new(raft.Log)); err != nil && !errors.Is(err, raft.ErrLogNotFound) {
				t.Error(err)
				return
			}
		}
	}
}

// openAsFirstRelease opens a log as a release does that writes no notes.
func openAsFirstRelease(t *testing.T, path string) *raftboltdb.BoltStore {
	options := raftboltdb.Options{Path: path, BoltOptions: &bolt.Options{NoFreelistSync: true}, MsgpackUseNewTimeFormat: true}
	store, err := raftboltdb.New(options)
	must(t, err)
	return store
}

func TestALogThatTheFirstReleaseHasWrittenSinceIsAccepted(t *testing.T) {
	for writes := range 3 {
		log, m := newLog(t), newModel()
		must(t, errors.Join(m.store(log, 1, 20, 1), log.Close()))

		earlier := openAsFirstRelease(t, log.Path)
		for i := range uint64(writes) {
			must(t, m.delete(earlier, 20-i, 20))
		}
		must(t, earlier.Close())

		log, err := openAt(log.Path)
		must(t, err)
		m.mustMatch(t, log)
		must(t, log.Close())
	}
}

func TestAWriteThatACrashCutShortIsNoDamage(t *testing.T) {
	for _, rolledBack := range []bool{false, true} {
		log, m := newLog(t), newModel()
		must(t, m.store(log, 1, 20, 1))
		before, err := os.ReadFile(log.Path)
		must(t, err)
		must(t, errors.Join(log.StoreLog(entryOf(21, 1)), log.Close()))

		// All of the write has reached the disk but its header, which comes last.
		page := int(log.file.last.TxID%2) * os.Getpagesize()
		overwrite(t, log.Path, page, before[page:][:os.Getpagesize()])
		if rolledBack {
			must(t, openAsFirstRelease(t, log.Path).Close())
		}

		log, err = openAt(log.Path)
		must(t, err)
		m.mustMatch(t, log)
		must(t, log.Close())
	}
}

func overwrite(t *testing.T, path string, offset int, data []byte) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(data, int64(offset))
	must(t, errors.Join(err, file.Close()))
}

func TestACompactedLogIsProtected(t *testing.T) {
	log, m := newLog(t), newModel()
	must(t, errors.Join(m.store(log, 1, 20, 1), m.set(log, "LastVoteCand", "node-1"), log.Close()))
	_, _, err := Compact(log.Path, func(compacted string) error {
		return errors.Join(Protect(compacted), os.Rename(compacted, log.Path))
	})
	must(t, errors.Join(err, CheckLog(log.Path)))

	sound, err := os.ReadFile(log.Path)
	must(t, err)
	overwrite(t, log.Path, 0, bytes.ReplaceAll(sound, []byte("node-1"), []byte("node-3")))
	if err := CheckLog(log.Path); !errors.Is(err, errDamaged) {
		t.Errorf("a changed vote gave %v", err)
	}
}
