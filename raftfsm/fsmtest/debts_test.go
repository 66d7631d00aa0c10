package fsmtest

import (
	"fmt"
	"path/filepath"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// runUpDebt leaves asha owing 1000 for the order A.
func (s *script) runUpDebt() {
	s.runAll("place A cafe/chai*5", "provider A", "accept A", "provider A refuse=card_declined", "provider A")
}

func TestADebtFromVersion1CountsOnceTheCellIsUpgraded(t *testing.T) {
	s := newScriptOfVersion(t, filepath.Join(t.TempDir(), "state.db"), state.Version1)
	s.runUpDebt()
	s.runAll("place B cafe/chai")
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.wantRefused("place C cafe/chai", "debt_outstanding")
	must(t, s.Flush())
	s.restart()
	s.wantRefused("place C cafe/chai", "debt_outstanding")
	s.runAll("pay A", "provider A payer=asha#1", "provider A payer=asha#1", "place C cafe/chai")
	s.mustPassAudit()
}

func TestADebtorCannotTryCardsWithoutEnd(t *testing.T) {
	s := newScript(t, inMemory)
	s.runUpDebt()
	for try := 1; try <= 20; try++ {
		s.runAll("pay A", fmt.Sprint("provider A refuse=card_declined payer=asha#", try))
	}
	s.wantRefused("pay A", "wrong_state")
	s.runAll("settle A", "place B cafe/chai")
}
