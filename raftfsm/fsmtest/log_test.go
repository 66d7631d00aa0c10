package fsmtest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/raft"
	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

// damagedLength is a menu that claims 2³² − 1 items.
const damagedLength = "\x01\x00\x05\x81\xa12\xdd\xff\xff\xff\xff"

func TestAnEntryThatCannotBeReadHaltsAndSkipsNothing(t *testing.T) {
	known, err := raftfsm.Encode(raftfsm.Request{Command: &command.PutCourier{ID: "blr.new", Name: "New"}})
	must(t, err)
	patch, err := raftfsm.Encode(raftfsm.Request{Command: &command.PatchRules{Patch: []byte(`{"deliveryFee":1}`)}})
	must(t, err)
	unknownRule := bytes.Replace(patch, []byte("Fee"), []byte("Tax"), 1)
	for want, data := range map[string][]byte{
		"a rule that this release does not know":        raftfsm.Pack(founded+1, [][]byte{known, unknownRule}),
		"does not know command 9999; upgrade this node": raftfsm.Pack(founded+1, [][]byte{known, msgp.AppendInt(nil, 9999)}),
		"its format is not 1":                           append([]byte{2}, raftfsm.Pack(founded+1, [][]byte{known})[1:]...),
		"it is damaged":                                 raftfsm.Pack(founded+1, [][]byte{known, known[:len(known)/2]}),
		"it is damaged: msgp":                           []byte(damagedLength),
	} {
		t.Run(want, func(t *testing.T) {
			c := newCity(t, onDisk(t))
			must(t, c.Flush())
			before := c.hash()
			unreadable := c.nextEntry(data)
			sound := &raft.Log{Index: unreadable.Index + 1, Data: raftfsm.Pack(founded+2, [][]byte{known})}

			answers := c.ApplyBatch([]*raft.Log{unreadable, sound})
			answers = append(answers, c.Apply(sound))
			for _, answer := range answers {
				if answer != nil {
					t.Errorf("an entry was answered with %v", answer)
				}
			}
			got := fmt.Sprint(c.halts)
			namesTheEntry := strings.Contains(got, fmt.Sprint("log entry ", unreadable.Index))
			if len(c.halts) != 1 || !strings.Contains(got, want) || !namesTheEntry {
				t.Errorf("halted with %s", got)
			}
			if c.Flush() == nil || c.hash() != before {
				t.Error("the node went on")
			}
			c.restart()
			if c.hash() != before {
				t.Error("the file changed")
			}
		})
	}
}

func TestRequestsOfOneEntrySucceedOrFailIndependently(t *testing.T) {
	s := newScript(t, inMemory)
	s.run("quote A cafe/chai")
	take := s.encode(raftfsm.Request{Actor: asha, Command: &command.Place{QuoteID: s.ids["A"], MethodID: "card"}})
	withoutCard := s.encode(raftfsm.Request{Actor: asha, Command: &command.Place{QuoteID: s.ids["A"]}})

	results := s.commit(withoutCard, take, take)
	for i, want := range []string{"invalid_request: paymentMethodId", "<nil>", "quote_used"} {
		if got := fmt.Sprint(results[i].Err); !strings.HasPrefix(got, want) {
			t.Errorf("request %d: got %s, want %s", i, got, want)
		}
	}
}

// Limits are for check alone, so that a release may tighten one and still replay its log.
func TestALoggedRuleIsAppliedWhateverTheLimitsAreNow(t *testing.T) {
	c := newCity(t, inMemory)
	patch := c.encode(raftfsm.Request{Command: &command.PatchRules{Patch: []byte(`{"maxChildren":10}`)}})
	must(t, c.commit(bytes.Replace(patch, []byte(":10}"), []byte(":99}"), 1))[0].Err)
	if got := c.state().Rules().MaxChildren; got != 99 {
		t.Errorf("maxChildren is %d", got)
	}
}

// A leader that retries its first command after a freeze logs it twice in one entry.
func TestAnOutageIsMadeUpForOnce(t *testing.T) {
	s := newScript(t, inMemory)
	s.run("place A cafe/chai")
	s.run("wait 1h")
	again := s.encode(raftfsm.Request{Command: lead()})
	s.commit(again, again)
	if got, want := s.state().Order(s.ids["A"]).NextAlarm(), s.now.Plus(300); got != want {
		t.Errorf("the deadline is %s, want %s", got, want)
	}
}

// A customer's id becomes a key, and a key that the file refuses would halt every node.
func TestAnOverlongCallerNeverEntersTheLog(t *testing.T) {
	s := newScript(t, onDisk(t))
	caller := order.Actor{Role: order.Customer, ID: strings.Repeat("a", 40_000)}
	if err := s.run("place A cafe/chai as=" + caller.String()).Err; !strings.HasPrefix(fmt.Sprint(err), "invalid_request: sub:") {
		t.Errorf("got %v", err)
	}
	must(t, s.Flush())
}
