package state

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// A payee's bank account has numbered versions. A run notes the version that it paid, and never copies the details.
// Its file therefore stays as it was when the account changes, and an erasure has only one place to clear.

func bankAccountKey(party order.Actor, version uint64) string {
	return party.String() + "\x00" + numberKey(version)
}

func (a *accounts) bankAccountHeadOf(party order.Actor) bankAccountHead {
	if stored := store.Get[bankAccountHead](a.store, store.BankAccounts, party.String()); stored != nil {
		return *stored
	}
	return bankAccountHead{}
}

// BankAccountVersion returns the version of a payee's present bank account, or 0 if they have none.
func (a *accounts) BankAccountVersion(party order.Actor) uint64 {
	return a.bankAccountHeadOf(party).Current
}

// BankAccount returns a version of a payee's bank account. It is nil for version 0, and for one that has been erased.
func (a *accounts) BankAccount(party order.Actor, version uint64) *BankAccount {
	if version == 0 {
		return nil
	}
	return store.Get[BankAccount](a.store, store.BankAccounts, bankAccountKey(party, version))
}

// PutBankAccount gives a payee a new version of their bank account.
func (t *Txn) PutBankAccount(party order.Actor, account *BankAccount) {
	version := t.bankAccountHeadOf(party).Last + 1
	t.OnCommit(func() {
		t.store.Put(store.BankAccounts, bankAccountKey(party, version), account)
		t.store.Put(store.BankAccounts, party.String(), &bankAccountHead{Last: version, Current: version})
	})
}

// RemoveBankAccount leaves a payee without a bank account. Earlier runs keep the versions that they paid.
func (t *Txn) RemoveBankAccount(party order.Actor) {
	head := t.bankAccountHeadOf(party)
	if head.Current != 0 {
		t.OnCommit(func() { t.store.Put(store.BankAccounts, party.String(), &bankAccountHead{Last: head.Last}) })
	}
}

// LastBankAccountVersion returns how many bank accounts a payee has had.
func (a *accounts) LastBankAccountVersion(party order.Actor) uint64 {
	return a.bankAccountHeadOf(party).Last
}

// EraseBankAccounts removes a payee's bank account with every earlier version, and returns how many versions there were.
func (t *Txn) EraseBankAccounts(party order.Actor) (erased int) {
	return t.EraseBankAccountsThrough(party, t.LastBankAccountVersion(party))
}

// EraseBankAccountsThrough is EraseBankAccounts for the versions up to one.
func (t *Txn) EraseBankAccountsThrough(party order.Actor, last uint64) (erased int) {
	head := t.bankAccountHeadOf(party)
	if head.Current <= last {
		t.RemoveBankAccount(party)
	}
	// An erasure takes the oldest versions, so those that are left have no gap.
	for version := min(last, head.Last); t.BankAccount(party, version) != nil; version-- {
		t.OnCommit(func() { t.store.Delete(store.BankAccounts, bankAccountKey(party, version)) })
		erased++
	}
	return erased
}
