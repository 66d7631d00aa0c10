package state

import (
	"slices"
	"strings"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// accounts holds the ledger, which is one append-only table of entries numbered from 1. An order lists its
// entries. Each restaurant and courier has a balance, and a statement that indexes their entries.
type accounts struct {
	*shared
}

// payeeOf returns the restaurant or courier whose account it is, if it is one's.
func payeeOf(account ledger.Account) (party order.Actor, isPayee bool) {
	switch account.Book {
	case ledger.Restaurant, ledger.Tax:
		return restaurantActor(account.Owner), true
	case ledger.Courier:
		return courierActor(account.Owner), true
	default:
		return order.Actor{}, false
	}
}

func statementPrefix(party order.Actor) string { return string(rune(party.Role)) + party.ID + "\x00" }

func statementKey(party order.Actor, at logtime.Time, entry uint64) string {
	return statementPrefix(party) + numberKey(at) + numberKey(entry)
}

func payoutsKey(party order.Actor) string { return "payouts:" + party.String() }

// Entry returns an entry of the ledger, or nil.
func (a *accounts) Entry(number uint64) *ledger.Entry {
	return store.Get[ledger.Entry](a.store, store.Ledger, numberKey(number))
}

// Ledger yields every entry that has not been archived. The loop's body must not read the state.
func (a *accounts) Ledger(yield func(number uint64, entry *ledger.Entry) bool) {
	for key, value := range a.store.Scan(store.Ledger, "") {
		if !yield(numberAt(key), store.Decode[ledger.Entry](value)) {
			return
		}
	}
}

// Total returns a book's debits less its credits.
func (a *accounts) Total(book ledger.Book) int64 {
	if int(book) >= len(a.meta.Totals) {
		return 0
	}
	return a.meta.Totals[book]
}

func (a *accounts) balanceOf(party order.Actor) balance {
	if stored := store.Get[balance](a.store, store.Balances, party.String()); stored != nil {
		return *stored
	}
	return balance{}
}

// Owed returns what the platform owes a restaurant or courier.
func (a *accounts) Owed(party order.Actor) int64 { return a.balanceOf(party).Owed }

// TaxOwed returns the part of Owed that is tax.
func (a *accounts) TaxOwed(party order.Actor) int64 { return a.balanceOf(party).Tax }

// ArchivedOwed returns the part of Owed that comes from archived orders.
func (a *accounts) ArchivedOwed(party order.Actor) int64 { return a.balanceOf(party).Archived }

// PayoutsTo returns a copy of a restaurant's or courier's latest payouts.
func (a *accounts) PayoutsTo(party order.Actor) *Payouts {
	payouts := new(Payouts)
	if stored := store.Get[Payouts](a.store, store.Balances, payoutsKey(party)); stored != nil {
		payouts.Latest = slices.Clone(stored.Latest)
	}
	return payouts
}

// StatementLine is one entry as a restaurant or courier sees it.
type StatementLine struct {
	Number   uint64
	Entry    *ledger.Entry
	Postings []ledger.Posting // only those to their own accounts
	Amount   int64            // how much more they are owed for this entry
	Balance  int64            // how much they are owed in all after it
}

// Statement returns up to limit of a party's lines, from a time and an entry's number on.
func (a *accounts) Statement(party order.Actor, from logtime.Time, number uint64, limit int) (lines []StatementLine) {
	prefix := statementPrefix(party)
	for key, value := range a.store.Scan(store.Statements, statementKey(party, from, number)) {
		timeAndNumber, isTheirs := strings.CutPrefix(key, prefix)
		if !isTheirs || len(lines) == limit {
			break
		}
		lines = append(lines, StatementLine{
			Number:  numberAt(timeAndNumber[numberKeyBytes:]),
			Balance: store.Decode[balance](value).Owed,
		})
	}
	// The entries are read afterwards, since the store must not be used during a scan.
	for i := range lines {
		line := &lines[i]
		line.Entry = a.Entry(line.Number)
		line.Postings = slices.DeleteFunc(slices.Clone(line.Entry.Postings), func(posting ledger.Posting) bool {
			payee, _ := payeeOf(posting.Account)
			return payee != party
		})
		for _, posting := range line.Postings {
			line.Amount -= posting.Amount
		}
	}
	return lines
}

// copyOfTotals returns totals that may be changed. The present ones may be on their way to the file.
func copyOfTotals(totals []int64) []int64 {
	copied := make([]int64, ledger.Books())
	copy(copied, totals)
	return copied
}

// post adds an entry to the ledger, and returns its number. o is the order whose change made the entry, or nil.
func (a *accounts) post(entry *ledger.Entry, o *order.Order) uint64 {
	a.meta.LastEntry++
	number := a.meta.LastEntry
	a.store.Put(store.Ledger, numberKey(number), entry)
	totals := copyOfTotals(a.meta.Totals)
	for _, posting := range entry.Postings {
		totals[posting.Account.Book] += posting.Amount
		party, isPayee := payeeOf(posting.Account)
		if !isPayee {
			continue
		}
		next := a.balanceOf(party)
		next.Owed -= posting.Amount
		if posting.Account.Book == ledger.Tax {
			next.Tax -= posting.Amount
		}
		if posting.Purpose == ledger.Cash {
			next.Cash += posting.Amount
		}
		if entry.Kind == ledger.Payout && posting.Amount < 0 { // it may have been used to record cash that was handed in
			next.Cash = max(next.Cash+posting.Amount, 0)
		}
		a.store.Put(store.Balances, party.String(), &next)
		a.store.Put(store.Statements, statementKey(party, entry.At, number), &balance{Owed: next.Owed})
	}
	a.meta.Totals = totals
	if a.Version() != Version1 {
		a.countSales(number, entry, o)
		a.fileReference(entry)
	}
	return number
}

// remove deletes an entry of an order that has been archived, and carries its sums forward.
func (a *accounts) remove(number uint64) {
	entry := a.Entry(number)
	archived := &a.meta.Archived
	totals := copyOfTotals(archived.Totals)
	for _, posting := range entry.Postings {
		totals[posting.Account.Book] += posting.Amount
		party, isPayee := payeeOf(posting.Account)
		if !isPayee {
			continue
		}
		next := a.balanceOf(party)
		next.Archived -= posting.Amount
		a.store.Put(store.Balances, party.String(), &next)
		a.store.Delete(store.Statements, statementKey(party, entry.At, number))
	}
	archived.Totals = totals
	archived.Until = max(archived.Until, entry.At+1)
	a.store.Delete(store.Ledger, numberKey(number))
}

// NextEntry returns the number that the first entry which this transaction posts will get.
func (t *Txn) NextEntry() uint64 { return t.meta.LastEntry + 1 }

// Post adds an entry that belongs to no order to the ledger.
func (t *Txn) Post(entry *ledger.Entry) {
	t.OnCommit(func() { t.accounts.post(entry, nil) })
}

// PostPayout adds a payout's entry to the ledger, and replaces the party's latest payouts.
func (t *Txn) PostPayout(party order.Actor, entry *ledger.Entry, latest *Payouts) {
	t.OnCommit(func() {
		t.accounts.post(entry, nil)
		t.store.Put(store.Balances, payoutsKey(party), latest)
	})
}
