package command

import (
	"errors"

	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// A cell of version 1 may have members that run the first release, so an apply must leave exactly
// the records that it does. This file has what only such a cell needs. Add nothing to it.

const (
	// lastNumberInVersion1 is that of RaiseVersion. The first release does not know it,
	// but the leader asks every member before it logs one.
	lastNumberInVersion1 = 41

	// deadlinesPerTickInVersion1 is how many a Tick fires, all in one transaction.
	deadlinesPerTickInVersion1 = 2000
)

// answerInVersion1 refuses a command that panics while it is staged. Any other panic halts the node.
func (t *txn) answerInVersion1(c Command) Result {
	result, repeated := t.answerFromReceipt()
	if repeated {
		return result
	}
	result.Err = withoutAmountSpans(t.stageInVersion1(c))
	if result.Err == nil {
		t.Commit()
		result.Outcome = t.outcome
	}
	t.keepReceipt(result)
	return result
}

// withoutAmountSpans leaves a refusal as the first release stores it. The first answer goes without them too, so that
// it reads like a repeat's.
func withoutAmountSpans(err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	plain := *refused
	plain.AmountSpans = nil
	return &plain
}

func (t *txn) stageInVersion1(c Command) (err error) {
	bug := state.Guard(func() { err = t.stage(c.apply) })
	if bug != nil {
		t.log.Error("a command panicked and was refused", "request", t.Trace, "cause", bug.Cause, "stack", bug.Stack)
		return errPanicked
	}
	return err
}

// applyInterruptionInVersion1 deals with every order and offer of the city at once, and records no interruption.
func (t *txn) applyInterruptionInVersion1() {
	if silence := t.Now() - t.previous; silence > Outage {
		for due := range t.DeadlinesInVersion1 {
			if due.CourierID == "" {
				t.EditOrder(due.ID).Extend(t.previous, silence)
			} else if due.At > t.previous {
				t.EditCourier(due.CourierID).Offer.ExpiresAt += silence
			}
		}
	}
	if revival := t.Revival(); revival.NeverLed {
		for id := range t.LiveIDsInVersion1 {
			t.EditOrder(id).MarkUnverified(revival.FromBackup, t.Now())
		}
		t.FinishRevivalInVersion1()
	}
}
