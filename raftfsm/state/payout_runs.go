package state

import (
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Runs and their payouts share a table, each under a prefix. One run advances at a time, the oldest first.
const (
	payoutRunPrefix = "head"
	runPayoutPrefix = "line"
)

func payoutRunKey(id uint64) string { return payoutRunPrefix + numberKey(id) }

func runPayoutKey(runID, number uint64) string {
	return runPayoutPrefix + numberKey(runID) + numberKey(number)
}

// IsFinished tells whether the run has looked at every payee. It never changes after that.
func (r *PayoutRun) IsFinished() bool { return r.FinishedAt != 0 }

// PayoutRun returns a run, or nil.
func (a *accounts) PayoutRun(id uint64) *PayoutRun {
	return store.Get[PayoutRun](a.store, store.PayoutRuns, payoutRunKey(id))
}

// LastPayoutRun returns the id of the newest run, or 0. Each run names the one before it.
func (a *accounts) LastPayoutRun() uint64 { return a.meta.LastPayoutRun }

// OpenPayoutRun returns the id of the oldest run that has not finished, or 0.
func (a *accounts) OpenPayoutRun() uint64 { return a.meta.OpenPayoutRun }

// RunPayouts returns up to limit of a run's payouts, without the first few.
func (a *accounts) RunPayouts(runID, skip uint64, limit int) (payouts []*RunPayout) {
	prefix := runPayoutPrefix + numberKey(runID)
	for key, value := range a.store.Scan(store.PayoutRuns, runPayoutKey(runID, skip)+"\x00") {
		if !strings.HasPrefix(key, prefix) || len(payouts) == limit {
			break
		}
		payouts = append(payouts, store.Decode[RunPayout](value))
	}
	return payouts
}

// payoutRunAfter returns the id of the run that was started next, or 0.
func (a *accounts) payoutRunAfter(id uint64) uint64 {
	if id == a.meta.LastPayoutRun {
		return 0
	}
	for key := range a.store.Scan(store.PayoutRuns, payoutRunKey(id+1)) {
		return numberAt(strings.TrimPrefix(key, payoutRunPrefix))
	}
	return 0
}

// cutRunsShort finishes every open run where it stands, for a revival. The lost history may have finished
// them already, and going on from older balances would give the bank other rows under the same references.
func (a *accounts) cutRunsShort(now logtime.Time) {
	for a.meta.OpenPayoutRun != 0 {
		run := *a.PayoutRun(a.meta.OpenPayoutRun)
		run.FinishedAt = now
		a.store.Put(store.PayoutRuns, payoutRunKey(run.ID), &run)
		a.meta.OpenPayoutRun = a.payoutRunAfter(run.ID)
	}
}

// AddPayoutRun puts a new run behind any that are open, and returns its id.
// The id follows the time, so that a city that has been restored gives a bank no reference twice.
func (t *Txn) AddPayoutRun(by order.Actor) uint64 {
	last := t.meta.LastPayoutRun
	run := &PayoutRun{ID: max(last+1, uint64(t.Now()/logtime.Second)), Previous: last, By: by, StartedAt: t.Now()}
	t.OnCommit(func() {
		t.store.Put(store.PayoutRuns, payoutRunKey(run.ID), run)
		t.meta.LastPayoutRun = run.ID
		if t.meta.OpenPayoutRun == 0 {
			t.meta.OpenPayoutRun = run.ID
		}
	})
	return run.ID
}

// AdvancePayoutRun replaces the open run, and adds the payouts that it has just made. If it has finished, the next one opens.
func (t *Txn) AdvancePayoutRun(run *PayoutRun, payouts []*RunPayout) {
	t.OnCommit(func() {
		for _, payout := range payouts {
			t.store.Put(store.PayoutRuns, runPayoutKey(run.ID, payout.Number), payout)
		}
		t.store.Put(store.PayoutRuns, payoutRunKey(run.ID), run)
		if run.IsFinished() {
			t.meta.OpenPayoutRun = t.accounts.payoutRunAfter(run.ID)
		}
	})
}
