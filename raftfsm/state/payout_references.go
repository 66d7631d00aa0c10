package state

import (
	"strings"
	"unicode"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// referencePrefix starts the keys of a payee's entries under one reference.
func referencePrefix(party order.Actor, reference string) string {
	return party.String() + "\x00" + plainReference(reference) + "\x00"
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
	prefix := referencePrefix(party, reference)
	for key, value := range a.store.Scan(store.PayoutReferences, prefix) {
		if !strings.HasPrefix(key, prefix) {
			break
		}
		sum += int64(*store.Decode[referenceUse](value))
		isUsed = true
	}
	return sum, isUsed
}

// fileReference has PaidUnder count the ledger's entry with a number, if it is a payout.
func (a *accounts) fileReference(number uint64, entry *ledger.Entry) {
	if entry.Kind != ledger.Payout {
		return
	}
	var party order.Actor
	var amount referenceUse
	for _, posting := range entry.Postings {
		if payee, isPayee := payeeOf(posting.Account); isPayee {
			party = payee
			amount += referenceUse(posting.Amount)
		}
	}
	a.store.Put(store.PayoutReferences, referencePrefix(party, entry.Reference)+numberKey(number), &amount)
}
