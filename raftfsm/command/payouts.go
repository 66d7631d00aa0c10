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
	Advance   bool        `msg:"4,omitempty"` // it may be more than they are owed, or take back more than they were paid
}

var _ = register[RecordPayout](19)

// Payout is the ledger entry that a payout or an adjustment became, and what its party is owed after it.
type Payout struct {
	Entry   uint64 `msg:"1"`
	Balance int64  `msg:"2"`
}

func (c *RecordPayout) check() error {
	var checker refusal.Checker
	checkSignedAmount(&checker, c.Amount)
	checker.Name("reference", c.Reference, 200)
	return checker.Err()
}

func checkSignedAmount(checker *refusal.Checker, amount int64) {
	checker.AmountRange("amount", amount, -money.Max, money.Max)
	if amount == 0 {
		checker.Fail("amount", "is required, and must not be 0")
	}
}

func (c *RecordPayout) needsVersion2() bool { return c.Advance }

func (c *RecordPayout) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	if t.Version() != state.Version1 {
		if err := c.refuseMistake(t); err != nil {
			return err
		}
	}
	t.outcome.Payout = &Payout{Entry: t.NextEntry(), Balance: t.Owed(c.Party) - c.Amount}
	t.pay(c.Party, c.Amount, c.Reference, t.Actor)
	return nil
}

// refuseMistake refuses what has been recorded before, or is more than the party is owed. A correction may name
// the reference of the payout that it corrects, and a reference whose payout has been undone may be used again.
func (c *RecordPayout) refuseMistake(t *txn) error {
	paid, isUsed := t.PaidUnder(c.Party, c.Reference)
	owed := t.Owed(c.Party)
	switch {
	case c.Amount > 0 && paid > 0:
		return refusal.New(refusal.DuplicateReference, "reference: %q has already been recorded for %s", c.Reference, c.Party.ID)
	case c.Amount < 0 && isUsed && paid <= 0:
		return refusal.New(refusal.DuplicateReference,
			"reference: a correction with %q has already been recorded for %s", c.Reference, c.Party.ID)
	case c.Amount > max(owed, 0) && !c.Advance:
		return refusal.New(refusal.ExceedsBalance, "amount: %d is more than the balance of %s, which is %d; add advance: true if you mean that",
			refusal.Amount(c.Amount), c.Party.ID, refusal.Amount(owed))
	case c.Amount < 0 && !c.Advance:
		return c.refuseExcessiveCorrection(t, paid)
	}
	return nil
}

// refuseExcessiveCorrection keeps a slip of the finger from becoming a balance that the next run would pay.
// An amount below 0 may take back what was paid, or record that the party has sent what they owe or hold.
func (c *RecordPayout) refuseExcessiveCorrection(t *txn, paidUnderReference int64) error {
	if paidUnderReference > 0 {
		if -c.Amount > paidUnderReference {
			return refusal.New(refusal.ExceedsBalance, "amount: takes back more than the %d that was paid with the reference %q",
				refusal.Amount(paidUnderReference), c.Reference)
		}
		return nil
	}
	var paidLately int64
	for _, payout := range t.PayoutsTo(c.Party).Latest {
		paidLately += payout.Amount
	}
	most := max(paidLately, t.MayHandIn(c.Party))
	if -c.Amount > most {
		return refusal.New(refusal.ExceedsBalance, "amount: takes back more than the %d that %s was paid or owes; "+
			"record an adjustment, or add advance: true if you mean that", refusal.Amount(most), c.Party.ID)
	}
	return nil
}

// pay posts a payout or, with an amount below 0, a correction. One transaction may pay each party once.
func (t *txn) pay(party order.Actor, amount int64, reference string, by order.Actor) {
	// A payout goes first to the tax that is owed, and the rest to the party's own book.
	payouts := t.PayoutsTo(party)
	var tax int64
	if amount > 0 {
		tax = max(min(amount, t.TaxOwed(party)), 0)
		addPayout(payouts, state.PaidOut{Amount: amount, Tax: tax})
	} else {
		tax = -undoPayouts(payouts, -amount)
	}
	entry := &ledger.Entry{Kind: ledger.Payout, At: t.Now(), Reference: reference, Actor: by.String()}
	entry.Credit(ledger.Bank, "", 0, amount)
	entry.Debit(ledger.Tax, party.ID, 0, tax)
	entry.BalanceWith(bookOf(party), party.ID)
	t.PostPayout(party, entry, payouts)
}

// bookOf returns the book that has a restaurant's or courier's own account.
func bookOf(party order.Actor) ledger.Book {
	if party.Role == order.Courier {
		return ledger.Courier
	}
	return ledger.Restaurant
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
