package audit

import (
	"math"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// examinePayoutRuns checks every run, and that the leader will find those that have not finished.
func (e *examiner) examinePayoutRuns() {
	var oldestOpen uint64
	for id := e.view.LastPayoutRun(); id != 0; {
		run := e.view.PayoutRun(id)
		if run == nil || run.Previous >= id {
			e.fail(Ledger, "the payout run %d is missing or out of sequence", id)
			return
		}
		if !run.IsFinished() {
			oldestOpen = id
		}
		e.examinePayoutRun(run)
		id = run.Previous
	}
	open := e.view.OpenPayoutRun()
	e.require(open == oldestOpen, Ledger, "the open payout run is %d, and the oldest that has not finished is %d", open, oldestOpen)
}

// examinePayoutRun checks that a run pays nobody twice, that each payout is in the books, and that they add up.
func (e *examiner) examinePayoutRun(run *state.PayoutRun) {
	payouts := e.view.RunPayouts(run.ID, 0, math.MaxInt)
	paid := map[order.Actor]bool{}
	var total int64
	for _, payout := range payouts {
		_, isPosted := e.view.PaidUnder(payout.Party, payout.Reference)
		e.require(isPosted && payout.Amount > 0, Ledger, "the payout %s of %d is not in the books", payout.Reference, amount(payout.Amount))
		e.require(!paid[payout.Party], Ledger, "the payout run %d pays %s twice", run.ID, payout.Party)
		paid[payout.Party] = true
		total += payout.Amount
	}
	e.require(total == run.Total && uint64(len(payouts)) == run.Payouts, Ledger,
		"the payout run %d counts %d payouts of %d in all, and has %d of %d",
		run.ID, run.Payouts, amount(run.Total), len(payouts), amount(total))
}
