package command

import (
	"fmt"

	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// PayeesPerBatch is how many balances a run looks at in one apply.
const PayeesPerBatch = 250

// StartPayoutRun begins to pay every positive balance. It pays nobody itself: the leader goes on with ContinuePayoutRun.
type StartPayoutRun struct {
	// AfterRestore is the operator's word that every payout which the last restore or recovery forgot has been recorded again.
	AfterRestore bool `msg:"1,omitempty"`
}

var _ = register[StartPayoutRun](44)

func (*StartPayoutRun) check() error { return nil }

func (c *StartPayoutRun) apply(t *txn) error {
	revival := t.Revival()
	if revival.PaymentsPaused {
		return refusal.New(refusal.WrongState,
			"city: it has been restored, and may have forgotten payouts; record those and reconcile it first")
	}
	if revival.PayoutsInDoubtSince != 0 && !c.AfterRestore {
		return refusal.New(refusal.WrongState, "afterRestore: the city was restored to %s, and would pay again whatever was paid out "+
			"after that; record each later run with \"tiffin payouts record FILE\" and any single payout, and then "+
			"send afterRestore: true, or add --after-restore", revival.PayoutsInDoubtSince)
	}
	t.TrustPayouts()
	t.outcome.PayoutRunID = t.AddPayoutRun(t.Actor)
	return nil
}

// ContinuePayoutRun pays the next batch of the oldest open run, if there is one. The run's
// place is stored with the payouts, so any leader may log this any number of times.
type ContinuePayoutRun struct{}

var _ = register[ContinuePayoutRun](45)

func (*ContinuePayoutRun) check() error { return nil }

func (*ContinuePayoutRun) apply(t *txn) error {
	if t.OpenPayoutRun() == 0 {
		return nil
	}
	run := *t.PayoutRun(t.OpenPayoutRun())
	payees := t.Payees(run.Reached, PayeesPerBatch)
	var payouts []*state.RunPayout
	for _, payee := range payees {
		run.Reached = payee.Party
		if payee.Owed > 0 {
			payouts = append(payouts, t.payInRun(&run, payee))
		}
	}
	if len(payees) < PayeesPerBatch {
		run.FinishedAt = t.Now()
	}
	t.AdvancePayoutRun(&run, payouts)
	return nil
}

// payInRun pays a payee's whole balance, and counts it in the run.
func (t *txn) payInRun(run *state.PayoutRun, payee state.Payee) *state.RunPayout {
	run.Payouts++
	run.Total += payee.Owed
	payout := &state.RunPayout{
		Number: run.Payouts,
		Party:  payee.Party,
		Name:   payee.Name,
		Amount: payee.Owed,
		// Cities may pay from one bank account, so the reference has the city's number.
		Reference: fmt.Sprintf("P%d-%d-%d", t.City().Number, run.ID, run.Payouts),
		Account:   t.BankAccountVersion(payee.Party),
	}
	if payout.Account == 0 {
		run.WithoutAccount++
	}
	t.pay(payee.Party, payout.Amount, payout.Reference, run.By)
	return payout
}
