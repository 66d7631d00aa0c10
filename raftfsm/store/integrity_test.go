package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const soundRecords = 600

// soundTables has one of each packing.
var soundTables = []Table{Keys, EndedOrders, Events}

func soundValue(n int) text { return text(fmt.Sprint(n, strings.Repeat("v", n%90))) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func flush(t *testing.T, s *Store) {
	t.Helper()
	s.Freeze()
	must(t, s.Flush())
	s.Thaw()
}

// soundFile holds the even keys, so that the odd ones are misses.
func soundFile(t *testing.T) *Store {
	s, err := Open(filepath.Join(t.TempDir(), "state.db"))
	must(t, err)
	for n := 0; n < soundRecords; n += 2 {
		for _, table := range soundTables {
			s.Put(table, keyOf(n), new(soundValue(n)))
		}
	}
	flush(t, s)
	return s
}

// wrongAnswers counts the reads that neither give the right answer nor fail.
func wrongAnswers(s *Store) (wrong int) {
	for n := range soundRecords {
		for _, table := range soundTables {
			_ = guarded(func() error {
				if got := Get[text](s, table, keyOf(n)); (got == nil) != (n%2 == 1) || got != nil && *got != soundValue(n) {
					wrong++
				}
				return nil
			})
		}
	}
	return wrong
}

func TestDamageIsNeverReadAsData(t *testing.T) {
	s := soundFile(t)
	fork, err := s.Fork()
	must(t, err)
	var exported strings.Builder
	_, err = fork.Export(&exported)
	must(t, errors.Join(err, fork.Close(), s.Close()))
	sound := []byte(exported.String())
	pageBytes := os.Getpagesize()

	random := rand.New(rand.NewPCG(1, 2))
	found := 0
	for trial := range 200 {
		damaged := slices.Clone(sound)
		at := 2*pageBytes + random.IntN(len(sound)-2*pageBytes)
		switch trial % 8 {
		case 0:
			damaged = damaged[:at]
		case 1:
			clear(damaged[at:min(at+512, len(damaged))])
		case 2, 3: // among the page's offsets and sizes
			at = at - at%pageBytes + random.IntN(300)
			fallthrough
		default:
			damaged[at] ^= 1 << random.IntN(8)
		}
		path := filepath.Join(t.TempDir(), "state.db")
		must(t, os.WriteFile(path, damaged, 0o600))
		s, err := OpenReadOnly(path)
		if err == nil {
			err = s.Scrub()
			if wrongAnswers(s) > 0 {
				t.Errorf("trial %d, at byte %d: %d wrong answers, and the scrub gave %v", trial, at, wrongAnswers(s), err)
			}
			must(t, s.Close())
		}
		if errors.Is(err, ErrDamaged) {
			found++
		} else {
			must(t, err)
		}
	}
	if found < 100 {
		t.Errorf("only %d trials hit anything", found)
	}
}

func TestAForkDoesNotChangeAndIsCutShortByClose(t *testing.T) {
	s := soundFile(t)
	s.Put(Quotes, "frozen", new(text("a")))
	s.Freeze()
	s.Put(Quotes, "pending", new(text("b")))
	fork, err := s.Fork()
	must(t, err)

	must(t, s.Flush())
	s.Thaw()
	s.Delete(Events, keyOf(0))
	s.Put(Quotes, "pending", new(text("later")))
	flush(t, s)
	if wrongAnswers(fork) != 0 || *Get[text](fork, Quotes, "frozen") != "a" || *Get[text](fork, Quotes, "pending") != "b" {
		t.Error("the fork moved")
	}
	must(t, errors.Join(fork.Scrub(), s.Scrub()))

	closed := make(chan error)
	go func() { closed <- s.Close() }()
	err = nil
	for err == nil {
		err = fork.Scrub()
	}
	if !errors.Is(err, errClosing) || errors.Is(err, ErrDamaged) {
		t.Errorf("the fork's read ended with %v", err)
	}
	must(t, errors.Join(fork.Close(), <-closed))
}

func TestACallersPanicIsNotDamage(t *testing.T) {
	s := soundFile(t)
	defer func() {
		if cause := recover(); cause != "a bug" {
			t.Errorf("got %v", cause)
		}
		must(t, s.Close())
	}()
	for range s.Scan(Events, "") {
		panic("a bug")
	}
}

func TestAScrubInStepsFollowsFlushesAndFindsALostRecord(t *testing.T) {
	const records = 400
	s := soundFile(t)
	defer s.Close()
	random := rand.New(rand.NewPCG(3, 4))
	put := func(n int) { s.Put(Quotes, keyOf(n), new(text(strings.Repeat("q", 2000+random.IntN(2000))))) }
	for n := range records {
		put(n)
	}
	scrub := func() (steps int, err error) {
		for done := false; !done && err == nil; steps++ {
			for range 20 {
				put(1 + random.IntN(records))
				s.Delete(Quotes, keyOf(1+random.IntN(records)))
			}
			flush(t, s)
			done, err = s.ScrubSome()
		}
		return steps, err
	}
	if steps, err := scrub(); steps < 3 || err != nil {
		t.Fatalf("a sound file took %d steps, and gave %v", steps, err)
	}
	s.Put(Quotes, keyOf(0)+"0", new(text("between the table's ends")))
	flush(t, s)
	must(t, s.update(func(u *update) error { return u.tx.Bucket([]byte("quotes")).Delete([]byte(keyOf(0) + "0")) }))
	if _, err := scrub(); !errors.Is(err, ErrDamaged) {
		t.Errorf("a lost record gave %v", err)
	}
}
