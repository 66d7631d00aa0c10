package command

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// RecordDeposit notes cash that a courier has handed in. An amount below 0 corrects a mistake.
type RecordDeposit struct {
	Courier   order.Actor `msg:"1"`
	Amount    int64       `msg:"2"`
	Reference string      `msg:"3,omitempty"`
}

var _ = register[RecordDeposit](51)

func (c *RecordDeposit) check() error {
	var checker refusal.Checker
	checkSignedAmount(&checker, c.Amount)
	checker.Text("reference", c.Reference, 200)
	return checker.Err()
}

func (c *RecordDeposit) apply(t *txn) error {
	if err := t.CheckParty(c.Courier); err != nil {
		return err
	}
	if err := c.refuseMistake(t); err != nil {
		return err
	}
	entry := &ledger.Entry{Kind: ledger.Deposit, At: t.Now(), Reference: c.Reference, Actor: t.Actor.String()}
	entry.Debit(ledger.Bank, "", 0, c.Amount)
	entry.Credit(ledger.Courier, c.Courier.ID, ledger.Cash, c.Amount)
	t.outcome.Payout = &Payout{Entry: t.NextEntry(), Balance: t.Owed(c.Courier) + c.Amount}
	t.Post(entry)
	return nil
}

// refuseMistake refuses what has been recorded before, is more than the courier can have, or takes back more than was recorded.
func (c *RecordDeposit) refuseMistake(t *txn) error {
	id := c.Courier.ID
	recorded := t.DepositedUnder(c.Courier, c.Reference)
	switch most := t.MayHandIn(c.Courier); {
	case c.Amount > 0 && c.Reference != "" && recorded > 0:
		return refusal.New(refusal.DuplicateReference, "reference: %q has already been recorded for %s", c.Reference, id)
	case c.Amount > most:
		return refusal.New(refusal.ExceedsBalance, "amount: %d is more than %s can have to hand in, which is %d",
			refusal.Amount(c.Amount), id, refusal.Amount(most))
	case -c.Amount > recorded:
		return refusal.New(refusal.ExceedsBalance, "amount: takes back more than is recorded with the reference %q, which is %d",
			c.Reference, refusal.Amount(recorded))
	}
	return nil
}
