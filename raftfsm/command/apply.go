package command

import (
	"log/slog"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// txn is what a command's apply is given: the state's transaction, the request's envelope, and the outcome to fill in.
type txn struct {
	state.Txn
	*Envelope
	log      *slog.Logger
	previous logtime.Time // the time of the request before this one
	outcome  Outcome
	// countedRefusal is the answer to a request that is refused, and whose writes take effect all the same.
	countedRefusal error
}

// Apply answers one request, at the state's present time. previous is the time of the request before it.
// The store's journal must be open. Apply panics only if this replica cannot go on.
func Apply(s *state.State, c Command, envelope *Envelope, previous logtime.Time, log *slog.Logger) Result {
	t := &txn{Txn: s.Begin(), Envelope: envelope, log: log, previous: previous}
	if t.Version() == state.Version1 {
		return t.answerInVersion1(c)
	}
	return t.answer(c)
}

var errPanicked = refusal.New(refusal.Internal, "the request could not be applied, and changed nothing")

// answer gives a repeat its first answer again, and otherwise applies the command and keeps a receipt.
func (t *txn) answer(c Command) Result {
	var result Result
	var isNew bool
	completed := t.isolate(func(t *txn) {
		var repeated bool
		result, repeated = t.answerFromReceipt()
		if repeated {
			return
		}
		isNew = true
		result = t.runAndRecord(c)
		// A command and its receipt are rolled back together, or a repeat could take effect twice.
		t.keepReceipt(result)
	})
	if completed {
		return result
	}
	result = Result{Err: errPanicked}
	if isNew {
		t.isolate(func(t *txn) { t.keepReceipt(result) })
	}
	return result
}

// beginAnother returns a transaction for the same request, with nothing staged.
func (t *txn) beginAnother() *txn {
	return &txn{Txn: t.BeginAnother(), Envelope: t.Envelope, log: t.log, previous: t.previous}
}

// run stages some work, and commits it unless it is refused.
func (t *txn) run(work func(*txn) error) Result {
	if err := t.stage(work); err != nil {
		return Result{Err: err}
	}
	t.Commit()
	return Result{Outcome: t.outcome, Err: t.countedRefusal}
}

// stage stages some work, and then what follows from any change to an order, whichever command made it.
func (t *txn) stage(work func(*txn) error) error {
	if err := work(t); err != nil {
		return err
	}
	t.updateCouriers()
	t.updateBundles()
	for _, change := range t.StagedOrders() {
		t.NoteWorkingOn(change.Order.ID())
		change.Finish()
	}
	return nil
}

// applyPart applies one part of a command that has many, and tells whether it took effect. The part commits or
// fails by itself, in a transaction of its own. In version 1 it is only staged, and the command fails as a whole.
func (t *txn) applyPart(part func(*txn)) bool {
	if t.Version() == state.Version1 {
		part(t)
		return true
	}
	return t.beginAnother().isolate(func(t *txn) {
		t.run(func(t *txn) error {
			part(t)
			return nil
		})
	})
}

// isolate runs work, and tells whether it completed. If work panics, isolate rolls it back, sets the order
// that it was working on aside, and tries again for as long as there is another order to set aside. The
// faulty order may only share a courier with the one that the work is about, which can then go ahead.
//
// A panic is a function of the state and the command, so every replica meets it at the same point and does the same.
func (t *txn) isolate(work func(*txn)) bool {
	for {
		start := t.Savepoint()
		bug := state.Guard(func() { work(t) })
		if bug == nil {
			return true
		}
		t.RollBackTo(&start)
		faulty := t.OrderToSetAside()
		t.log.Error("an apply panicked and was taken back",
			"request", t.Trace, "order", faulty, "cause", bug.Cause, "stack", bug.Stack)
		if faulty == 0 {
			return false
		}
		t.setAside(faulty)
		t = t.beginAnother()
	}
}
