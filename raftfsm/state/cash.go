package state

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// CashOrdersBy returns how many of a customer's cash orders have yet to end.
func (s *orders) CashOrdersBy(customerID string) int64 { return s.inCash[customerID] }

// CashOwedBy returns what a courier owes the platform. What they have earned is set against the cash that they have taken.
func (a *accounts) CashOwedBy(courierID string) int64 {
	return max(-a.Owed(courierActor(courierID)), 0)
}

// MayHandIn returns the most that a payee may hand in: all the cash that they have taken or, if that is more, what they owe.
func (a *accounts) MayHandIn(party order.Actor) int64 {
	held := a.balanceOf(party)
	return max(held.Cash, -held.Owed, 0)
}

// depositKey cannot be a payout's key in the same table, since those start with a role's number.
func depositKey(courierID, reference string) string {
	return "deposit:" + courierID + "\x00" + plainReference(reference)
}

// DepositedUnder adds up a courier's deposits that have a reference, which may be empty, less their corrections.
func (a *accounts) DepositedUnder(courierID, reference string) int64 {
	stored := store.Get[referenceUse](a.store, store.PayoutReferences, depositKey(courierID, reference))
	if stored == nil {
		return 0
	}
	return int64(*stored)
}

// PostDeposit adds the entry of a courier's deposit to the ledger, and counts it under its reference.
func (t *Txn) PostDeposit(courier order.Actor, amount int64, entry *ledger.Entry) {
	earlier := t.DepositedUnder(courier.ID, entry.Reference)
	t.OnCommit(func() {
		t.accounts.post(entry, nil)
		t.store.Put(store.PayoutReferences, depositKey(courier.ID, entry.Reference), new(referenceUse(earlier+amount)))
	})
}
