package raftfsm

import (
	"slices"
	"strings"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// The ledger is one append-only table, numbered from 1. An order lists its entries, and
// each restaurant and courier has an index of theirs that carries their running balance.

//msgp:ignore StatementLine

// balance is what the platform owes a restaurant or courier.
type balance struct {
	Owed     int64 `msg:"1,omitempty"`
	Tax      int64 `msg:"2,omitempty"` // the part of it that is tax
	Archived int64 `msg:"3,omitempty"` // the part of it whose entries have been removed
}

// payeeOf is the restaurant or courier whose account it is.
func payeeOf(account ledger.Account) (party order.Actor, is bool) {
	switch account.Book {
	case ledger.Restaurant, ledger.Tax:
		return order.Actor{Role: order.Restaurant, ID: account.Owner}, true
	case ledger.Courier:
		return order.Actor{Role: order.Courier, ID: account.Owner}, true
	default:
		return party, false
	}
}

func statementPrefix(party order.Actor) string { return string(rune(party.Role)) + party.ID + "\x00" }

func statementKey(party order.Actor, at logtime.Time, entry uint64) string {
	return statementPrefix(party) + numberKey(at) + numberKey(entry)
}

func (s *State) balanceOf(party order.Actor) balance {
	if stored := store.Get[balance](s.store, store.Balances, party.String()); stored != nil {
		return *stored
	}
	return balance{}
}

// post adds an entry to the ledger, and returns its number.
func (s *State) post(entry *ledger.Entry) uint64 {
	s.meta.LastEntry++
	s.store.Put(store.Ledger, numberKey(s.meta.LastEntry), entry)
	// A copy, since the last one may be on its way to the file.
	totals := make([]int64, ledger.Books())
	copy(totals, s.meta.Totals)
	for _, posting := range entry.Postings {
		totals[posting.Account.Book] += posting.Amount
		if party, is := payeeOf(posting.Account); is {
			next := s.balanceOf(party)
			if next.Owed -= posting.Amount; posting.Account.Book == ledger.Tax {
				next.Tax -= posting.Amount
			}
			s.store.Put(store.Balances, party.String(), &next)
			s.store.Put(store.Statements, statementKey(party, entry.At, s.meta.LastEntry), &balance{Owed: next.Owed})
		}
	}
	s.meta.Totals = totals
	return s.meta.LastEntry
}

// Entry returns an entry of the ledger, or nil.
func (s *State) Entry(number uint64) *ledger.Entry {
	return store.Get[ledger.Entry](s.store, store.Ledger, numberKey(number))
}

// Ledger yields every entry that has not been archived. The loop's body must not read the state.
func (s *State) Ledger(yield func(number uint64, entry *ledger.Entry) bool) {
	for key, value := range s.store.Scan(store.Ledger, "") {
		if !yield(numberAt(key), store.Decode[ledger.Entry](value)) {
			return
		}
	}
}

// Total is a book's debits less its credits.
func (s *State) Total(book ledger.Book) int64 {
	if int(book) >= len(s.meta.Totals) {
		return 0
	}
	return s.meta.Totals[book]
}

// Owed is what the platform owes a restaurant or courier now.
func (s *State) Owed(party order.Actor) int64 { return s.balanceOf(party).Owed }

// StatementLine is one entry as a restaurant or courier sees it.
type StatementLine struct {
	Number   uint64
	Entry    *ledger.Entry
	Postings []ledger.Posting // theirs alone
	Amount   int64            // how much more they are owed for it
	Balance  int64            // and in all, after it
}

// Statement returns up to limit of a party's lines, from a time and an entry's number on.
func (s *State) Statement(party order.Actor, from logtime.Time, number uint64, limit int) (lines []StatementLine) {
	prefix := statementPrefix(party)
	for key, value := range s.store.Scan(store.Statements, statementKey(party, from, number)) {
		rest, theirs := strings.CutPrefix(key, prefix)
		if !theirs || len(lines) == limit {
			break
		}
		lines = append(lines, StatementLine{Number: numberAt(rest[8:]), Balance: store.Decode[balance](value).Owed})
	}
	for i := range lines {
		line := &lines[i]
		line.Entry = s.Entry(line.Number)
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

// RecordPayout notes money that was sent to a restaurant or courier outside Tiffin.
// An amount below 0 corrects a mistake.
type RecordPayout struct {
	Party     order.Actor `msg:"1"`
	Amount    int64       `msg:"2"`
	Reference string      `msg:"3"`
}

// Payout is what recording one did.
type Payout struct {
	Entry   uint64 `msg:"1"`
	Balance int64  `msg:"2"`
}

func (c *RecordPayout) check() error {
	var checker refusal.Checker
	if checker.Range("amount", c.Amount, -money.Max, money.Max); c.Amount == 0 {
		checker.Fail("amount", "is required, and must not be 0")
	}
	checker.Name("reference", c.Reference, 200)
	return checker.Err()
}

func (c *RecordPayout) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	owed, book := t.balanceOf(c.Party), ledger.Restaurant
	if c.Party.Role == order.Courier {
		book = ledger.Courier
	}
	var made payouts
	key := "payouts:" + c.Party.String()
	if stored := store.Get[payouts](t.store, store.Balances, key); stored != nil {
		made.Latest = slices.Clone(stored.Latest)
	}
	var tax int64
	if c.Amount > 0 {
		tax = max(min(c.Amount, owed.Tax), 0)
		made.add(c.Amount, tax)
	} else {
		tax = -made.undo(-c.Amount)
	}
	entry := &ledger.Entry{Kind: ledger.Payout, At: t.now, Reference: c.Reference, Actor: t.Actor.String()}
	entry.Credit(ledger.Bank, "", 0, c.Amount)
	entry.Debit(ledger.Tax, c.Party.ID, 0, tax)
	entry.BalanceWith(book, c.Party.ID)
	t.later(func() {
		t.post(entry)
		t.store.Put(store.Balances, key, &made)
	})
	t.outcome.Payout = &Payout{Entry: t.meta.LastEntry + 1, Balance: owed.Owed - c.Amount}
	return nil
}

// rememberedPayouts bounds how far back a correction can reverse tax.
const rememberedPayouts = 64

// payouts is what still stands of a payee's latest payouts, oldest first.
type payouts struct {
	Latest []paidOut `msg:"1"`
}

type paidOut struct {
	Amount int64 `msg:"1"`
	Tax    int64 `msg:"2,omitempty"` // the part of it that was tax
}

func (p *payouts) add(amount, tax int64) {
	p.Latest = append(p.Latest[max(0, len(p.Latest)-rememberedPayouts+1):], paidOut{Amount: amount, Tax: tax})
}

// undo takes an amount off the latest payouts, and returns how much of it was tax. A payout
// goes to tax first, so its tax is the last to be undone.
func (p *payouts) undo(amount int64) (tax int64) {
	for amount > 0 && len(p.Latest) > 0 {
		last := &p.Latest[len(p.Latest)-1]
		left := max(last.Amount-amount, 0)
		amount, tax = amount-(last.Amount-left), tax+max(last.Tax-left, 0)
		if *last = (paidOut{Amount: left, Tax: min(last.Tax, left)}); left == 0 {
			p.Latest = p.Latest[:len(p.Latest)-1]
		}
	}
	return tax
}
