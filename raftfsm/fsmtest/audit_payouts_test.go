package fsmtest

import (
	"slices"
	"strings"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

func accountsOf(party order.Actor) (own, taxes ledger.Account) {
	if party.Role == order.Courier {
		return ledger.Account{Book: ledger.Courier, Owner: party.ID}, ledger.Account{Book: ledger.Tax}
	}
	return ledger.Account{Book: ledger.Restaurant, Owner: party.ID}, ledger.Account{Book: ledger.Tax, Owner: party.ID}
}

// owedTo goes by the entries that the auditor has read.
func (a *auditor) owedTo(party order.Actor) int64 {
	own, taxes := accountsOf(party)
	return -a.accounts[own] - a.accounts[taxes]
}

// paidBy returns whom a payout's entry pays, and how much.
func paidBy(entry *ledger.Entry) (party order.Actor, amount int64) {
	for _, posting := range entry.Postings {
		switch posting.Account.Book {
		case ledger.Bank:
			amount = -posting.Amount
		case ledger.Courier:
			party = order.Actor{Role: order.Courier, ID: posting.Account.Owner}
		default:
			party = order.Actor{Role: order.Restaurant, ID: posting.Account.Owner}
		}
	}
	return party, amount
}

// checkPayout checks that a payout was allowed, and its postings. For a correction it accepts any tax up to its own amount.
func (a *auditor) checkPayout(entry *ledger.Entry) {
	paid, isSingle := a.last.Command.(*command.RecordPayout)
	if !isSingle {
		party, _ := paidBy(entry)
		paid = &command.RecordPayout{Party: party, Amount: a.owedTo(party)}
		a.seen["a run's payout"]++
	}
	if paid.Amount > 0 && paid.Amount > a.owedTo(paid.Party) && !paid.Advance || !isSingle && paid.Amount <= 0 {
		a.t.Fatalf("%+v was recorded at a balance of %d", paid, a.owedTo(paid.Party))
	}
	a.checkReferenceIsFree(paid, entry.Reference)

	own, taxes := accountsOf(paid.Party)
	got := map[ledger.Account]int64{}
	for _, posting := range entry.Postings {
		got[posting.Account] += posting.Amount
	}
	tax := min(paid.Amount, max(-a.accounts[taxes], 0))
	if paid.Amount < 0 {
		tax = min(max(got[taxes], paid.Amount), 0)
	}
	if got[ledger.Account{Book: ledger.Bank}] != -paid.Amount || got[taxes] != tax || got[own] != paid.Amount-tax {
		a.t.Fatalf("%+v is posted as %v, want %d of tax", paid, got, tax)
	}
}

// checkReferenceIsFree fails if an earlier payout with the reference still stands.
func (a *auditor) checkReferenceIsFree(paid *command.RecordPayout, reference string) {
	var stands int64
	for number := uint64(1); number < a.entries; number++ {
		earlier := a.state().Entry(number)
		if earlier == nil {
			continue // it was archived with its order
		}
		if party, amount := paidBy(earlier); party == paid.Party && strings.EqualFold(earlier.Reference, reference) {
			stands += amount
		}
	}
	if paid.Amount > 0 && stands > 0 || paid.Amount < 0 && stands < 0 {
		a.t.Fatalf("%+v repeats a reference under which %d stands", paid, stands)
	}
}

// checkRunLeftNothing relies on one batch covering all of this city's payees.
func (a *auditor) checkRunLeftNothing() {
	_, continued := a.last.Command.(*command.ContinuePayoutRun)
	if !continued {
		return
	}
	for _, payee := range a.state().Payees(order.Actor{}, command.PayeesPerBatch) {
		if owed := a.owedTo(payee.Party); owed > 0 {
			a.t.Fatalf("a run has left %s owed %d", payee.Party, owed)
		}
	}
}

func (a *auditor) checkAdjustment(entry *ledger.Entry) {
	asked := a.last.Command.(*command.AdjustBalance)
	own, _ := accountsOf(asked.Party)
	want := []ledger.Posting{
		{Account: own, Purpose: ledger.Adjusted, Amount: -asked.Amount},
		{Account: ledger.Account{Book: ledger.Platform}, Amount: asked.Amount},
	}
	if !slices.Equal(entry.Postings, want) || order.ID(entry.Order) != asked.About.Order {
		a.t.Fatalf("%+v is posted as %+v", asked, entry)
	}
	if asked.About.Order != 0 {
		a.seen["an adjustment about an order"]++
	}
}
