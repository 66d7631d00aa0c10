package fsmtest

import (
	"errors"
	"fmt"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func TestARepeatedRefusalHasItsAmountsWhereTheFirstHad(t *testing.T) {
	inBrackets := func(minorUnits int64) string { return fmt.Sprintf("<%d>", minorUnits) }
	for version, want := range map[int]string{
		state.Version1: "amount: 99999 is more than the 1050 left of ",
		state.Version2: "amount: <99999> is more than the <1050> left of ",
	} {
		s := newScriptOfVersion(t, inMemory, version)
		s.runAll("place A dosa/masala", "provider A")
		child := order.ChildID{Order: s.ids["A"], Seq: 1}
		request := raftfsm.Request{Command: &command.Refund{ID: child, Amount: 99999, Reason: "cold"}, Actor: support, RequestID: "one"}
		for _, attempt := range []string{"first", "repeated"} {
			refused, ok := errors.AsType[*refusal.Error](s.submit(request).Err)
			if !ok {
				t.Fatal("the refund was not refused")
			}
			if got := refused.DetailWith(inBrackets); got != want+child.String() {
				t.Errorf("at version %d the %s refusal is %q", version, attempt, got)
			}
		}
	}
}
