package fsmtest

import (
	"cmp"
	"fmt"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

var _ = declare("payout", payout)

// payout restaurant:NAME|courier:NAME AMOUNT [reference=] [advance=true]. By default the reference is a new one.
func payout(s *script, w words) raftfsm.Request {
	cmd := &command.RecordPayout{
		Party:     partyNamed(w.args[0]),
		Amount:    s.number(w.args[1]),
		Reference: cmp.Or(w.take("reference"), fmt.Sprint("transfer-", len(s.log))),
		Advance:   w.take("advance") == "true",
	}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

var _ = declare("adjust", adjustBalance)

// adjust restaurant:NAME|courier:NAME AMOUNT [about=ORDER]
func adjustBalance(s *script, w words) raftfsm.Request {
	cmd := &command.AdjustBalance{Party: partyNamed(w.args[0]), Amount: s.number(w.args[1]), Reason: "agreed"}
	if about := w.take("about"); about != "" {
		cmd.About = s.id(about)
	}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

var _ = declare("start-run", func(_ *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: &command.StartPayoutRun{AfterRestore: w.take("afterRestore") == "true"}}
})

var _ = declare("continue-run", func(*script, words) raftfsm.Request {
	return raftfsm.Request{Command: &command.ContinuePayoutRun{}}
})

// keepBooks returns a line in which an operator pays or adjusts a balance, or the leader goes on with a run.
func (w *workload) keepBooks() string {
	party := w.oneOf("restaurant:dosa", "restaurant:mart", "courier:kiran")
	single := "payout " + party + w.oneOf(" 700", " 20", " -15", " 900 advance=true") + w.oneOf("", " reference=one", " reference=ONE")
	adjustment := "adjust " + party + w.oneOf(" 350", " -120") + w.oneOf("", " about="+w.someName())
	return w.oneOf(single, single, adjustment, adjustment, "start-run", "continue-run", "continue-run")
}
