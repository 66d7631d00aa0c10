package fsmtest

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// readLedger takes in the entries that are new, and checks that they balance.
func (a *auditor) readLedger() {
	readBefore := a.entries
	for a.state().Entry(a.entries+1) != nil {
		a.entries++
		entry := a.state().Entry(a.entries)
		switch entry.Kind {
		case ledger.Payout:
			a.checkPayout(entry)
		case ledger.Deposit:
			a.checkDeposit(entry)
		case ledger.Adjustment:
			a.checkAdjustment(entry)
		default:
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
	if a.entries > readBefore {
		a.checkRunLeftNothing()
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
	if entry.Kind == ledger.Payment && entry.Child != 0 {
		a.noteCashTaken(entry)
		return
	}
	ours := a.orders[order.ID(entry.Order)]
	for _, posting := range entry.Postings {
		book := posting.Account.Book
		owner := posting.Account.Owner
		toPayee := book == ledger.Restaurant || book == ledger.Tax || book == ledger.Courier
		toPayer := book == ledger.Customer || book == ledger.Debt || book == ledger.FailedRefunds
		payer := ours.payer(owner)
		if entry.Kind == ledger.Payment {
			payer = ours.payer(a.state().Order(order.ID(entry.Order)).Quote.Member(entry.Payer).CustomerID)
		}
		wrongOwner := !toPayer && owner != ""
		wrongPayer := toPayer && (payer < 0 || owner != ours.payers[payer].payer)
		switch {
		case toPayee && entry.Kind == ledger.Ending:
			ours.children[entry.Child-1].ending = append(ours.children[entry.Child-1].ending, posting)
		case toPayee && entry.Kind == ledger.Refund && book != ledger.Courier && owner == ours.children[entry.Child-1].restaurant:
			ours.children[entry.Child-1].chargedRefunds.note(posting)
		case toPayee || wrongPayer || wrongOwner:
			a.t.Fatalf("entry %d of %s posts to %+v", a.entries, order.ID(entry.Order), posting.Account)
		case book != ledger.Platform:
			ours.payers[payer].books[book] += posting.Amount
			if book == ledger.Customer && entry.Child != 0 {
				ours.children[entry.Child-1].shares[payer].charged += posting.Amount
			}
		}
	}
}

func (a *auditor) checkStatement(party order.Actor, books ...ledger.Book) {
	var want, running int64
	for _, book := range books {
		want -= a.accounts[ledger.Account{Book: book, Owner: party.ID}]
	}
	for _, line := range a.state().Statement(party, 0, 0, int(a.entries)) {
		running += line.Amount
		if line.Balance != running {
			a.t.Fatalf("%s: entry %d leaves %d, want %d", party, line.Number, line.Balance, running)
		}
	}
	if owed := a.state().Owed(party); owed != want || running != want {
		a.t.Fatalf("%s is owed %d, its statement ends at %d, and the ledger has %d", party, owed, running, want)
	}
}
