package fsmtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// spell writes out the events of a party's stream.
func (s *script) spell(party order.Actor, events []*order.Event) []string {
	var lines []string
	for _, event := range events {
		lines = append(lines, s.withNames(fmt.Sprint(event.LinkFor(party.Role).Seq, " ", event.Kind, " ", event.Subject)))
	}
	return lines
}

func TestPartyStreamsResume(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place Unpaid cafe/chai", "cancel Unpaid", "place A cafe/chai dosa/masala", "provider A", "accept A-1", "accept A-2",
		"offer meena:A-1", "answer meena yes", "release A-1", "place B cafe/chai", "provider B", "reject B")
	must(t, s.Flush())
	s.restart()
	s.runAll("offer kiran:A-1 meena:A-2", "answer kiran yes", "cook A-1")

	for party, want := range map[order.Actor]struct{ all, live string }{
		cafe: {
			"1 PAID A-1, 2 ACCEPTED A-1, 3 COURIER_ASSIGNED A-1, 4 COURIER_RELEASED A-1, " +
				"5 PAID B-1, 6 REJECTED B-1, 7 COURIER_ASSIGNED A-1, 8 COOKING A-1",
			"1 PAID A-1, 2 ACCEPTED A-1, 3 COURIER_ASSIGNED A-1, 4 COURIER_RELEASED A-1, 7 COURIER_ASSIGNED A-1, 8 COOKING A-1",
		},
		kiran: {"1 OFFERED A-1, 2 COURIER_ASSIGNED A-1, 3 COOKING A-1", "2 COURIER_ASSIGNED A-1, 3 COOKING A-1"},
		meena: {"1 OFFERED A-1, 2 COURIER_ASSIGNED A-1, 3 COURIER_RELEASED A-1, 4 OFFERED A-2", "4 OFFERED A-2"},
	} {
		all := strings.Split(want.all, ", ")
		if got := s.state().LastSeq(party); got != uint64(len(all)) {
			t.Errorf("%s: the last seq is %d, want %d", party, got, len(all))
		}
		for after := range len(all) + 2 {
			events, complete := s.state().EventsAfter(party, uint64(after))
			if got := s.spell(party, events); !complete || !slices.Equal(got, all[min(after, len(all)):]) {
				t.Errorf("%s after %d: got %q, complete %t", party, after, got, complete)
			}
		}
		if got := strings.Join(s.spell(party, s.state().LiveEvents(party)), ", "); got != want.live {
			t.Errorf("%s has in hand %s, want %s", party, got, want.live)
		}
	}
}

func TestAStreamTooFarBehindCannotResume(t *testing.T) {
	const maxResume = 2000
	s := newScript(t, inMemory)
	for i := range maxResume + 1 {
		s.runAll(fmt.Sprint("place o", i, " cafe/water"))
	}
	if events, complete := s.state().EventsAfter(cafe, 1); !complete || len(events) != maxResume {
		t.Errorf("at the limit: %d events, complete %t", len(events), complete)
	}
	if _, complete := s.state().EventsAfter(cafe, 0); complete {
		t.Error("past the limit it claims to be complete")
	}
}

func TestAChangeWakesOnlyItsOwnStreams(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/chai dosa/masala", "provider A", "accept A-1", "offer kiran:A-1", "answer kiran yes")
	if want := []state.Topic{{Order: s.ids["A"]}, {Party: cafe}, {Party: kiran}}; !slices.Equal(s.topics, want) {
		t.Errorf("got %v, want %v", s.topics, want)
	}
}
