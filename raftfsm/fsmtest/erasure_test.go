package fsmtest

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func personalScript(t *testing.T, path string, version int) *script {
	s := newScriptOfVersion(t, path, version)
	s.personal = true
	return s
}

func (s *script) erasures() []state.Erasure { return s.state().Erasures(0, 1000) }

// restoreAndEraseAgain makes the script's city a restored one, and repeats the erasures of the city that went on from it.
func (s *script) restoreAndEraseAgain(lost *script) (repeated int) {
	must(s.t, s.Revive("second", lost.now, true))
	repeated, err := s.EraseAgain(append(lost.erasures(), lost.erasures()...))
	must(s.t, err)
	s.restart()
	return repeated
}

func TestErasureCoversWhatOthersWrote(t *testing.T) {
	s := personalScript(t, onDisk(t), state.LatestVersion)
	s.runAll("place A cafe/chai", "provider A", "accept A", "provider A", "reassign A-1 to=kiran", "collect A-1")
	s.mustSubmit(&command.AdjustBalance{Party: kiran, Amount: 50, Reason: secretOf("asha"), About: s.id("A")})
	s.runAll("deliver A", "refund A-1 10", "provider A", "note A rang", "wait 5s", "tick")
	s.wantTraces("asha", "couriers", "ended_orders", "ledger")
	s.wantBatch("erase asha", command.Batch{Done: 1})
	s.wantTraces("asha")
	if card := s.state().Order(s.ids["A"]).Payments[0].Card; card != (order.Card{}) {
		t.Errorf("the order still has the card %+v", card)
	}

	// An adjustment is all that a later erasure has to find.
	s.mustSubmit(&command.AdjustBalance{Party: kiran, Amount: 50, Reason: secretOf("asha"), About: s.id("A")})
	s.wantBatch("erase asha", command.Batch{Done: 1})
	s.wantTraces("asha")
	s.wantBatch("erase asha", command.Batch{})
	s.mustPassAudit()
}

func TestErasingAGuestLeavesTheGroupToTheOthers(t *testing.T) {
	s := personalScript(t, onDisk(t), state.LatestVersion)
	s.runAll("group G", "join G ravi", "join G tara", "items G asha cafe/chai", "items G ravi cafe/chai", "quote-group A G key=a")
	must(t, s.Flush())
	s.restart()
	s.runAll("erase ravi", "erase tara")
	s.wantTraces("ravi")
	s.wantTraces("tara")
	s.wantRefused("place A", "quote_expired")
	s.runAll("quote-group B G", "place B")
	s.wantBatch("erase asha", command.Batch{Left: 1})
	s.wantTraces("asha", "groups", "live_orders")
	s.runAll("cancel B", "provider B", "provider B", "wait 5s", "tick")
	s.wantBatch("erase asha", command.Batch{Done: 1})
	s.wantTraces("asha")
}

func TestARepeatedQuoteHasItsNotesForAsLongAsTheQuoteLasts(t *testing.T) {
	s := personalScript(t, inMemory, state.LatestVersion)
	note := func() string { return s.run("quote Q cafe/chai key=q").Outcome.Quote.Plan.Parts[0].Lines[0].Note }
	if first, again := note(), note(); first != secretOf("asha") || again != first {
		t.Errorf("the note is %q, and then %q", first, again)
	}
	s.runAll("wait 1h", "tick")
	if late := note(); late != "" {
		t.Errorf("the stored answer has the note %q", late)
	}
}

func TestTheFirstErasureClearsTheAnswersThatVersion1Stored(t *testing.T) {
	s := personalScript(t, onDisk(t), state.Version1)
	s.runAll("quote Q cafe/chai key=q", "quote R cafe/chai request=r", "erase asha")
	s.wantTraces("asha", "keys", "quotes", "requests")
	if len(s.erasures()) > 0 {
		t.Error("version 1 has recorded an erasure")
	}
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.wantBatch("erase asha", command.Batch{})
	s.wantTraces("asha")
	s.runAll("quote Q cafe/chai key=q")
}

func TestACustomerIsStillKnownOnceErasedOrArchived(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("quote Q cafe/chai as=customer:ravi", "erase ravi", "erase rvai", "place A cafe/water", "reject A", "wait 5s", "tick")
	s.wantBatch("archive A", command.Batch{Done: 1})
	for id, want := range map[string]bool{"ravi": true, "asha": true, "rvai": false} {
		if s.state().KnowsCustomer(id) != want {
			t.Errorf("want knowing %s to be %t", id, want)
		}
	}
}

func TestARestoreErasesAgainWhatItsStateHasNotSeen(t *testing.T) {
	for _, version := range []int{state.Version1, state.LatestVersion} {
		t.Run(fmt.Sprint("version=", version), func(t *testing.T) {
			lost, restored := personalScript(t, inMemory, version), personalScript(t, onDisk(t), version)
			for _, s := range []*script{lost, restored} {
				s.runAll("place A cafe/chai save=true", "quote Q cafe/chai key=q", "group G", "place R cafe/water as=customer:ravi")
				s.deliver("A")
				s.runAll("place B cafe/water", "accept B")
			}
			lost.mustSubmit(&command.RaiseVersion{To: state.LatestVersion})
			lost.runAll("reassign B-1 to=kiran", "collect B-1", "deliver B-1", "wait 5s", "tick")
			lost.wantBatch("erase asha", command.Batch{Done: 2})
			lost.wantBatch("erase ravi", command.Batch{Left: 1})

			if repeated := restored.restoreAndEraseAgain(lost); repeated != 2 {
				t.Errorf("%d erasures were repeated", repeated)
			}
			if last := restored.state().LatestActivity().Entry; last.Action != "customer.erase" || last.Subject != "ravi" {
				t.Errorf("the trail ends with %+v", last)
			}
			restored.wantTraces("asha")
			restored.wantTraces("ravi", "live_orders") // The erasure left his order, which he is still waiting for.
			if len(restored.state().Cards("asha")) > 0 || restored.state().Counts().Waiting > 0 {
				t.Error("she has a card, or a courier is sought for an order that has no address")
			}
			restored.runAll("lead", "tick")
			restored.readEverything()
			restored.mustPassAudit()
		})
	}
}

func TestARestoreCooksNothingForAnErasedCustomer(t *testing.T) {
	for outage, want := range map[string]string{"1m": "CANCELLED []", "50m": "CREATED [restored]"} {
		lost, s := newScript(t, inMemory), newScript(t, onDisk(t))
		for _, city := range []*script{lost, s} {
			city.runAll("place A dosa/masala deliverIn=3600 save=true")
		}
		lost.runAll("cancel A", "wait 5s", "tick", "erase asha", "wait "+outage)
		s.restoreAndEraseAgain(lost)
		s.now = lost.now
		s.runAll("lead")
		s.tickUntilIdle()
		s.reconcile()
		s.wantChild(want)
		if strings.Contains(want, "restored") {
			s.wantRefused("clear-flag A-1", "had ended before the restore")
		}

		s.runAll("wait 7h", "tick")
		s.reconcile()
		o := s.state().Order(s.ids["A"])
		if p := o.Payments[0]; !o.Settled() || p.Intent.Captured > 0 || p.Card != (order.Card{}) || len(s.state().Cards("asha")) > 0 {
			t.Errorf("after %s, the payment ends as %+v, and her cards are %v", outage, p, s.state().Cards("asha"))
		}
		s.mustPassAudit()
	}
}

func TestARestoreSparesWhatCameAfterTheErasure(t *testing.T) {
	account := state.BankAccount{Holder: "Kiran", Number: "1"}
	lost, sawIt, missedIt := personalScript(t, inMemory, 2), personalScript(t, onDisk(t), 2), personalScript(t, onDisk(t), 2)
	for _, s := range []*script{lost, sawIt, missedIt} {
		s.runAll("place A cafe/water", "reject A", "wait 5s", "tick")
		s.mustSubmit(&command.PutBankAccount{Party: kiran, Account: account})
		if s != missedIt {
			s.runAll("erase asha")
			s.mustSubmit(&command.EraseBankAccounts{Party: kiran})
		}
		s.runAll("wait 1m", "place B cafe/water")
		s.mustSubmit(&command.PutBankAccount{Party: kiran, Account: state.BankAccount{Holder: "Kiran", Number: "2"}})
	}
	for s, want := range map[*script]int{sawIt: 0, missedIt: 2} {
		repeated := s.restoreAndEraseAgain(lost)
		v := s.state()
		if repeated != want || !v.Order(s.ids["A"]).AddressErased || v.Order(s.ids["B"]).Quote.Address.Text == "" {
			t.Errorf("it repeated %d erasures, and has %+v and %+v", repeated, v.Order(s.ids["A"]).Quote, v.Order(s.ids["B"]).Quote)
		}
		if v.BankAccount(kiran, 1) != nil || v.BankAccount(kiran, v.BankAccountVersion(kiran)) == nil {
			t.Errorf("after %d erasures, kiran has the old account or lacks the new", repeated)
		}
	}
}
