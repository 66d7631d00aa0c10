package fsmtest

import (
	"tiffin/raftfsm"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

func (a *auditor) readLedger() {
	for entry := a.state().Entry(a.entries + 1); entry != nil; entry = a.state().Entry(a.entries + 1) {
		a.entries++
		if entry.Kind == ledger.Payout {
			a.checkPayout(entry)
		} else {
			a.noteEntry(entry)
		}
		var sum int64
		for _, posting := range entry.Postings {
			sum += posting.Amount
			a.accounts[posting.Account] += posting.Amount
		}
		if sum != 0 || len(entry.Postings) < 2 {
			a.t.Fatalf("entry %d does not balance: %+v", a.entries, entry)
		}
	}
	var sum int64
	for book := range ledger.Books() {
		sum += a.state().Total(ledger.Book(book))
	}
	if sum != 0 {
		a.t.Fatalf("the books add up to %d", sum)
	}
}

// noteEntry leaves the postings to a restaurant or courier for checkEnding, and allows them nowhere else.
func (a *auditor) noteEntry(entry *ledger.Entry) {
	of := a.orders[order.ID(entry.Order)]
	for _, posting := range entry.Postings {
		book, owner := posting.Account.Book, posting.Account.Owner
		toPayee := book == ledger.Restaurant || book == ledger.Tax || book == ledger.Courier
		toPayer := book == ledger.Customer || book == ledger.Debt || book == ledger.FailedRefunds
		payer := of.payer(owner)
		if entry.Kind == ledger.Payment {
			payer = of.payer(a.state().Order(order.ID(entry.Order)).Quote.Member(entry.Payer).CustomerID)
		}
		switch {
		case toPayee && entry.Kind == ledger.Ending:
			of.children[entry.Child-1].ending = append(of.children[entry.Child-1].ending, posting)
		case toPayee || toPayer && (payer < 0 || owner != of.payers[payer].payer) || !toPayer && owner != "":
			a.t.Fatalf("entry %d of %s posts to %+v", a.entries, order.ID(entry.Order), posting.Account)
		case book != ledger.Platform:
			if of.payers[payer].books[book] += posting.Amount; book == ledger.Customer && entry.Child != 0 {
				of.children[entry.Child-1].shares[payer].charged += posting.Amount
			}
		}
	}
}

// checkPayout takes a correction's tax on trust, as long as it is a part of the correction.
func (a *auditor) checkPayout(entry *ledger.Entry) {
	paid := a.last.Command.(*raftfsm.RecordPayout)
	own, taxes := ledger.Account{Book: ledger.Restaurant, Owner: paid.Party.ID}, ledger.Account{Book: ledger.Tax, Owner: paid.Party.ID}
	if paid.Party.Role == order.Courier {
		own.Book = ledger.Courier
	}
	got := map[ledger.Account]int64{}
	for _, posting := range entry.Postings {
		got[posting.Account] += posting.Amount
	}
	tax := min(paid.Amount, -a.accounts[taxes])
	if paid.Amount < 0 {
		tax = min(max(got[taxes], paid.Amount), 0)
	}
	if got[ledger.Account{Book: ledger.Bank}] != -paid.Amount || got[taxes] != tax || got[own] != paid.Amount-tax {
		a.t.Fatalf("%+v is posted as %v, want %d of tax", paid, got, tax)
	}
}

func (a *auditor) checkStatement(party order.Actor, books ...ledger.Book) {
	var want, running int64
	for _, book := range books {
		want -= a.accounts[ledger.Account{Book: book, Owner: party.ID}]
	}
	for _, line := range a.state().Statement(party, 0, 0, int(a.entries)) {
		if running += line.Amount; line.Balance != running {
			a.t.Fatalf("%s: entry %d leaves %d, want %d", party, line.Number, line.Balance, running)
		}
	}
	if owed := a.state().Owed(party); owed != want || running != want {
		a.t.Fatalf("%s is owed %d, its statement ends at %d, and the ledger has %d", party, owed, running, want)
	}
}
