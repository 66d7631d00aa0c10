package fsmtest

import (
	"errors"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

var _ = declare("deposit", deposit)

// deposit COURIER AMOUNT [reference=]
func deposit(s *script, w words) raftfsm.Request {
	cmd := &command.RecordDeposit{Courier: partyNamed("courier:" + w.args[0]), Amount: s.number(w.args[1]), Reference: w.take("reference")}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

func TestALeaderOfVersion1TakesNoCash(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	var err error
	s.View(func(v *state.View) { err = command.CheckVersionAllows(v, &command.Place{MethodID: order.CashMethod}) })
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.CashNotTaken {
		t.Errorf("the leader answers %v", err)
	}
	// A leader of the first release logs it all the same.
	s.runAll("place A cafe/chai card=cash")
	if o := s.state().Order(s.ids["A"]); o.IsCash() || !o.HasCall() {
		t.Errorf("it is not applied as a card: %+v", o.Payments)
	}
}
