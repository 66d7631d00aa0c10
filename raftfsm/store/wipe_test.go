package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const secret = "14 Hidden Lane"

func fileHasSecret(t *testing.T, path string) bool {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return bytes.Contains(content, []byte(secret))
}

// putMany flushes a page's worth of text under each of some keys, or deletes them if the text is empty.
func putMany(t *testing.T, s *Store, count int, words string) {
	for i := range count {
		if words == "" {
			s.Delete(Quotes, fmt.Sprint(i))
		} else {
			s.Put(Quotes, fmt.Sprint(i), new(text(strings.Repeat(words, 4000/len(words)))))
		}
	}
	flush(t, s)
}

func wantMany(t *testing.T, s *Store, count int, words string) {
	t.Helper()
	must(t, s.Scrub())
	for i := range count {
		if got := Get[text](s, Quotes, fmt.Sprint(i)); got == nil || !strings.HasPrefix(string(*got), words) {
			t.Fatalf("record %d is not %q", i, words)
		}
	}
}

func storeWithDeletedSecrets(t *testing.T) (s *Store, path string, oldFork *Store) {
	path = filepath.Join(t.TempDir(), "state.db")
	s, err := Open(path)
	must(t, err)
	putMany(t, s, 2*wipeStepPages, secret)
	oldFork, err = s.Fork()
	must(t, err)
	putMany(t, s, 2*wipeStepPages, "")
	if !fileHasSecret(t, path) {
		t.Fatal("there is nothing to wipe")
	}
	return s, path, oldFork
}

func TestAWipeWaitsForAnOlderForkAndSparesALaterOne(t *testing.T) {
	s, path, oldFork := storeWithDeletedSecrets(t)
	must(t, s.BeginWipe())
	if _, err := s.WipeSome(); !errors.Is(err, ErrOlderFork) {
		t.Fatalf("WipeSome = %v while an older fork is open", err)
	}
	wantMany(t, oldFork, 2*wipeStepPages, secret)
	must(t, oldFork.Close())

	// These pages were free when the wipe began, and are free again when it reaches them, but a fork has them.
	putMany(t, s, 300, "first")
	laterFork, err := s.Fork()
	must(t, err)
	for done := false; !done; {
		putMany(t, s, 300, "second")
		done, err = s.WipeSome()
		must(t, err)
	}
	wantMany(t, laterFork, 300, "first")
	must(t, laterFork.Close())
	if fileHasSecret(t, path) {
		t.Error("the file still has the secret")
	}

	// The next wipe must not take a page for blank that has been used since.
	putMany(t, s, 300, secret)
	putMany(t, s, 300, "third")
	must(t, s.Wipe())
	must(t, s.Close())
	if fileHasSecret(t, path) {
		t.Error("the file has the secret after a second wipe")
	}
	s, err = Open(path)
	must(t, err)
	wantMany(t, s, 300, "third")
	must(t, s.Close())
}

func TestAWipeReachesWhatACrashLeftBeyondTheLastCommit(t *testing.T) {
	s, path, oldFork := storeWithDeletedSecrets(t)
	must(t, oldFork.Close())
	commit := s.commit.Load()
	_, err := s.file.WriteAt(append([]byte(secret), make([]byte, commit.PageSize-len(secret))...), int64(commit.Size()))
	must(t, err)
	must(t, s.Wipe())
	must(t, s.Close())
	if fileHasSecret(t, path) {
		t.Error("the file still has the secret")
	}
}
