package command

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// payoutsKept bounds how far back a correction can reverse tax.
const payoutsKept = 64

// RecordPayout notes money that was sent to a restaurant or courier outside Tiffin.
// An amount below 0 corrects a mistake.
type RecordPayout struct {
	Party     order.Actor `msg:"1"`
	Amount    int64       `msg:"2"`
	Reference string      `msg:"3"`
}

var _ = register[RecordPayout](19)

// Payout is the ledger entry that a payout became, and what its party is still owed.
type Payout struct {
	Entry   uint64 `msg:"1"`
	Balance int64  `msg:"2"`
}

func (c *RecordPayout) check() error {
	var checker refusal.Checker
	checker.Range("amount", c.Amount, -money.Max, money.Max)
	if c.Amount == 0 {
		checker.Fail("amount", "is required, and must not be 0")
	}
	checker.Name("reference", c.Reference, 200)
	return checker.Err()
}

func (c *RecordPayout) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	// A payout goes first to the tax that is owed, and the rest to the party's own book.
	payouts := t.PayoutsTo(c.Party)
	var tax int64
	if c.Amount > 0 {
		tax = max(min(c.Amount, t.TaxOwed(c.Party)), 0)
		addPayout(payouts, state.PaidOut{Amount: c.Amount, Tax: tax})
	} else {
		tax = -undoPayouts(payouts, -c.Amount)
	}
	book := ledger.Restaurant
	if c.Party.Role == order.Courier {
		book = ledger.Courier
	}
	entry := &ledger.Entry{Kind: ledger.Payout, At: t.Now(), Reference: c.Reference, Actor: t.Actor.String()}
	entry.Credit(ledger.Bank, "", 0, c.Amount)
	entry.Debit(ledger.Tax, c.Party.ID, 0, tax)
	entry.BalanceWith(book, c.Party.ID)
	number := t.PostPayout(c.Party, entry, payouts)
	t.outcome.Payout = &Payout{Entry: number, Balance: t.Owed(c.Party) - c.Amount}
	return nil
}

func addPayout(payouts *state.Payouts, paid state.PaidOut) {
	payouts.Latest = append(payouts.Latest, paid)
	dropped := max(0, len(payouts.Latest)-payoutsKept)
	payouts.Latest = payouts.Latest[dropped:]
}

// undoPayouts takes an amount off the latest payouts, and returns how much of it was tax.
// A payout goes to tax first, so its tax is the last part to be undone.
func undoPayouts(payouts *state.Payouts, amount int64) (tax int64) {
	for amount > 0 && len(payouts.Latest) > 0 {
		last := &payouts.Latest[len(payouts.Latest)-1]
		left := max(last.Amount-amount, 0)
		taxLeft := min(last.Tax, left)
		amount -= last.Amount - left
		tax += last.Tax - taxLeft
		*last = state.PaidOut{Amount: left, Tax: taxLeft}
		if left == 0 {
			payouts.Latest = payouts.Latest[:len(payouts.Latest)-1]
		}
	}
	return tax
}
