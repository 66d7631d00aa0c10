package fsmtest

import (
	"testing"

	"tiffin/raftfsm/state"
)

func TestVersion1ErasesACouriersWordsEvenIfTheyAreALaterReason(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	reason := func() string { return s.state().Order(s.ids["A"]).Child(1).Reason }
	s.runAll("place A dosa/masala", "provider A", "accept A", "provider A", "reassign A-1 to=kiran", "collect A-1")
	s.runAll("undeliverable A-1 reason=refused_at_door")
	if reason() != "refused_at_door" {
		t.Fatalf("the courier's words are stored as %q", reason())
	}
	s.runAll("erase asha")
	if reason() != "nobody_at_door" {
		t.Errorf("the reason is %q, and the first release leaves nobody_at_door", reason())
	}
}
