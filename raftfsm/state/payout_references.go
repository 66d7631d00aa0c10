package state

import (
	"strings"
	"unicode"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// referenceKey is where a payee's payouts, or deposits, with one reference are added up.
func referenceKey(kind ledger.Kind, party order.Actor, reference string) string {
	return party.String() + "\x00" + kind.String() + "\x00" + plainReference(reference)
}

// plainReference drops the spaces around a reference, and the case of its Latin, Greek and Cyrillic letters.
// It leaves later letters alone, since a release of Go may add to them, and replicas would then differ.
func plainReference(reference string) string {
	const endOfCyrillic = 0x52F
	lower := func(r rune) rune {
		if r <= endOfCyrillic {
			return unicode.ToLower(r)
		}
		return r
	}
	return strings.Map(lower, strings.Trim(reference, " \t\r\n"))
}

// PaidUnder returns what a payee's payouts and corrections with one reference add up to, and whether there are any.
func (a *accounts) PaidUnder(party order.Actor, reference string) (sum int64, isUsed bool) {
	return a.sumAt(referenceKey(ledger.Payout, party, reference))
}

// DepositedUnder adds up a courier's deposits that have a reference, which may be empty, less their corrections.
func (a *accounts) DepositedUnder(courier order.Actor, reference string) int64 {
	paidToThem, _ := a.sumAt(referenceKey(ledger.Deposit, courier, reference))
	return -paidToThem
}

func (a *accounts) sumAt(key string) (sum int64, isUsed bool) {
	stored := store.Get[referenceUse](a.store, store.PayoutReferences, key)
	if stored == nil {
		return 0, false
	}
	return int64(*stored), true
}

// fileReference counts an entry under its reference, if it is a payout or a deposit.
func (a *accounts) fileReference(entry *ledger.Entry) {
	if entry.Kind != ledger.Payout && entry.Kind != ledger.Deposit {
		return
	}
	var party order.Actor
	var amount int64
	for _, posting := range entry.Postings {
		if payee, isPayee := payeeOf(posting.Account); isPayee {
			party = payee
			amount += posting.Amount
		}
	}
	key := referenceKey(entry.Kind, party, entry.Reference)
	earlier, _ := a.sumAt(key)
	a.store.Put(store.PayoutReferences, key, new(referenceUse(earlier+amount)))
}
