package proposer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/clock"
	"tiffin/cell/consensus"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

// stuckLog takes entries and commits none, until its leadership ends.
type stuckLog struct {
	raft.ApplyFuture
	leadership context.Context
	entries    chan []byte
}

func (l *stuckLog) Apply(entry []byte, _ time.Duration) raft.ApplyFuture {
	l.entries <- entry
	return l
}

func (l *stuckLog) Error() error {
	<-l.leadership.Done()
	return raft.ErrLeadershipLost
}

func startOnStuckLog(leadership context.Context) (*Proposer, *stuckLog) {
	log := &stuckLog{leadership: leadership, entries: make(chan []byte, 10)}
	p := New(leadership, log, clock.NewVirtual(1), command.Lead{})
	go p.Run()
	return p, log
}

var tick = raftfsm.Request{Command: &command.Tick{}}

func TestOnlyAProposalThatReachedTheLogHasAnUnknownOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, log := startOnStuckLog(t.Context())
		for range maxEntriesUnderWay {
			if _, err := p.Propose(t.Context(), tick); !errors.Is(err, consensus.ErrOutcomeUnknown) {
				t.Errorf("a proposal in the log gave %v", err)
			}
		}
		if _, err := p.Propose(t.Context(), tick); !errors.Is(err, errOverloaded) || len(log.entries) != maxEntriesUnderWay {
			t.Errorf("one that only waited gave %v, with %d entries in the log", err, len(log.entries))
		}
	})
}

func TestProposalsThatAreHeldBackThenShareOneEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, log := startOnStuckLog(t.Context())
		holding, release := context.WithCancel(t.Context())
		defer release()
		if !p.HoldBack(holding) {
			t.Fatal("an idle log did not come to rest")
		}
		for range 3 {
			go func() { _, _ = p.Propose(t.Context(), tick) }()
		}
		synctest.Wait()
		duringHold := len(log.entries)
		release()
		synctest.Wait()
		if duringHold != 0 || len(log.entries) != 1 {
			t.Errorf("there were %d entries during the hold, and %d after it", duringHold, len(log.entries))
		}
	})
}
