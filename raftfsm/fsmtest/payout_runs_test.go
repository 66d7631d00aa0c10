package fsmtest

import (
	"fmt"
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// owedCourier returns the commands that add a courier who is owed their own number.
func owedCourier(number int) []command.Command {
	party := order.Actor{Role: order.Courier, ID: fmt.Sprintf("blr.rider-%06d", number)}
	return []command.Command{
		&command.PutCourier{ID: party.ID, Name: party.ID},
		&command.AdjustBalance{Party: party, Amount: int64(number), Reason: "bonus"},
	}
}

func TestARunPaysEachPayeeOnceAcrossBatchesAndRestarts(t *testing.T) {
	s := newScript(t, onDisk(t))
	const riders = 2 * command.PayeesPerBatch
	for number := 1; number <= riders; number++ {
		for _, cmd := range owedCourier(number) {
			s.mustSubmit(cmd)
		}
	}
	s.runAll("adjust restaurant:mart 7", "adjust restaurant:dosa -9")
	first := s.run("start-run key=week").Outcome.PayoutRunID
	s.runAll("continue-run", "adjust courier:rider-000001 40")
	second := s.run("start-run").Outcome.PayoutRunID
	must(t, s.Flush())
	s.restart()
	if again := s.run("start-run key=week").Outcome.PayoutRunID; again != first || second == first {
		t.Fatalf("the runs are %d and %d, and the first one's key now gives %d", first, second, again)
	}
	// Each run takes three batches.
	for range 5 {
		if s.state().OpenPayoutRun() == 0 {
			t.Fatal("the runs took too few batches")
		}
		s.runAll("continue-run")
	}
	// What the first rider earned after the first run had passed them is left to the second.
	for id, want := range map[uint64]int64{first: riders*(riders+1)/2 + 7, second: 40} {
		if run := s.state().PayoutRun(id); !run.IsFinished() || run.Total != want {
			t.Errorf("got %+v, want a total of %d", run, want)
		}
	}
	owed := slices.DeleteFunc(s.state().Payees(order.Actor{}, math.MaxInt), func(p state.Payee) bool { return p.Owed == 0 })
	if want := (state.Payee{Party: dosa, Name: dosa.ID, Owed: -9}); len(owed) != 1 || owed[0] != want {
		t.Errorf("left over: %+v", owed)
	}
	if report := audit.Examine(s.state()); report.Violations > 0 {
		t.Error(report.Listed)
	}
}

func TestARestoredCityPaysNobodyUntilItHasBeenReconciled(t *testing.T) {
	s := newScript(t, onDisk(t))
	for _, cmd := range owedCourier(1) {
		s.mustSubmit(cmd)
	}
	s.runAll("start-run", "start-run")
	must(t, s.Revive("second", s.now, true))
	s.runAll("lead", "continue-run")
	s.mustRefuse("start-run", refusal.WrongState)
	if last := s.state().PayoutRun(s.state().LastPayoutRun()); !last.IsFinished() || s.state().Total(ledger.Bank) != 0 {
		t.Errorf("the last run is %+v, and the bank's book %d", last, s.state().Total(ledger.Bank))
	}
	s.mustSubmit(&command.ResumePayments{})
	firstLoss := s.state().Revival().StateOf
	s.runAll("wait 1h", "lead")
	must(t, s.Revive("third", s.now, false))
	s.runAll("lead")
	s.mustSubmit(&command.ResumePayments{})
	s.wantRefused("start-run", "restored to "+firstLoss.String())
	s.runAll("start-run afterRestore=true", "continue-run", "start-run")
	if s.state().Total(ledger.Bank) == 0 {
		t.Error("a run pays nobody after the forgotten payouts have been vouched for")
	}
}

func TestAReferenceFromBeforeTheUpgradeCountsOnceItIsFiled(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	// The first release has neither guard.
	s.runAll("payout courier:kiran 300 reference=old", "payout courier:kiran 300 reference=old")
	if _, isUsed := s.state().PaidUnder(kiran, "old"); isUsed {
		t.Error("a cell of version 1 has filed a reference")
	}

	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.runAll("tick")
	if sum, _ := s.state().PaidUnder(kiran, " OLD"); sum != 600 {
		t.Errorf("%d stands under the reference, want 600", sum)
	}
}

// BenchmarkPayoutRunApplies times each apply of a run over 100,000 payees, whose records are read from the file.
func BenchmarkPayoutRunApplies(b *testing.B) {
	const payees = 100_000
	fsm, err := raftfsm.Open(raftfsm.Options{Path: filepath.Join(b.TempDir(), "state.db"), Log: slog.New(slog.DiscardHandler)})
	must(b, err)
	defer fsm.Close()
	var index uint64
	apply := func(commands ...command.Command) {
		for _, cmd := range commands {
			encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd, Actor: operator})
			must(b, err)
			index++
			must(b, fsm.Apply(&raft.Log{Index: index, Data: raftfsm.Pack(founded, [][]byte{encoded})}).([]command.Result)[0].Err)
		}
	}
	apply(lead(), &command.RaiseVersion{To: state.LatestVersion})
	var applies []time.Duration
	for range b.N {
		b.StopTimer()
		for number := 1; number <= payees; number++ {
			apply(owedCourier(number)...)
		}
		must(b, fsm.Flush())
		b.StartTimer()
		apply(&command.StartPayoutRun{})
		for batch := range payees/command.PayeesPerBatch + 1 {
			began := b.Elapsed()
			apply(&command.ContinuePayoutRun{})
			applies = append(applies, b.Elapsed()-began)
			// A node flushes twice a second, beside its applies.
			if batch%40 == 0 {
				must(b, fsm.Flush())
			}
		}
	}
	slices.Sort(applies)
	b.ReportMetric(applies[len(applies)/2].Seconds()*1000, "median-apply-ms")
	b.ReportMetric(applies[len(applies)-1].Seconds()*1000, "longest-apply-ms")
}
