package disk

import (
	"bytes"
	"os"
	"testing"

	"github.com/hashicorp/raft"
)

func TestAWipeLeavesNoDeletedEntryAndHarmsNoOther(t *testing.T) {
	secret := []byte("14 Hidden Lane")
	log := newLog(t)
	hasSecret := func() bool {
		content, err := os.ReadFile(log.Path)
		must(t, err)
		return bytes.Contains(content, secret)
	}
	const deleted = 2000
	var entries []*raft.Log
	for index := uint64(1); index <= deleted; index++ {
		entries = append(entries, &raft.Log{Index: index, Term: 1, Data: bytes.Repeat(secret, int(1+index%400))})
	}
	must(t, log.StoreLogs(entries))
	kept := newModel()
	must(t, kept.store(log, deleted+1, 10, 1))
	must(t, kept.set(log, "key", "value"))
	must(t, log.DeleteRange(1, deleted))
	if !hasSecret() {
		t.Fatal("there is nothing to wipe")
	}

	wipe, err := log.BeginWipe()
	must(t, err)
	for done := false; !done; {
		_, last := kept.ends()
		must(t, kept.store(log, last+1, 10, 1))
		done, err = wipe.Step()
		must(t, err)
	}
	if hasSecret() {
		t.Error("the file still has a deleted entry")
	}
	kept.mustMatch(t, log)
	must(t, log.Close())
	log, err = openAt(log.Path)
	must(t, err)
	kept.mustMatch(t, log)
	must(t, log.Close())
}
