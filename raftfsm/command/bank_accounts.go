package command

import (
	"regexp"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// PutBankAccount says where a restaurant or courier is paid.
type PutBankAccount struct {
	Party   order.Actor       `msg:"1"`
	Account state.BankAccount `msg:"2"`
}

var _ = register[PutBankAccount](46)

// bankNumber fits an IBAN, a local account number, a branch's code or a UPI address.
// A spreadsheet takes none of these for a formula, so the bank's file can have them as they are.
var bankNumber = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 ./@_-]{0,63}$`)

func (c *PutBankAccount) check() error {
	// The refusals do not quote a number, since they may be logged.
	const form = "must have up to 64 ASCII letters, digits, spaces and . / @ _ -, and start with a letter or digit"
	var checker refusal.Checker
	checker.Name("holder", c.Account.Holder, 140)
	if c.Account.Number == "" {
		checker.Fail("account", "is required")
	}
	if !bankNumber.MatchString(c.Account.Number) {
		checker.Fail("account", form)
	}
	if c.Account.BankCode != "" && !bankNumber.MatchString(c.Account.BankCode) {
		checker.Fail("bankCode", form)
	}
	return checker.Err()
}

func (c *PutBankAccount) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	present := t.BankAccount(c.Party, t.BankAccountVersion(c.Party))
	if present == nil || *present != c.Account {
		t.PutBankAccount(c.Party, &c.Account)
	}
	return nil
}

// RemoveBankAccount leaves a restaurant or courier without a bank account in later runs.
type RemoveBankAccount struct {
	Party order.Actor `msg:"1"`
}

var _ = register[RemoveBankAccount](47)

func (*RemoveBankAccount) check() error { return nil }

func (c *RemoveBankAccount) apply(t *txn) error {
	if err := t.CheckParty(c.Party); err != nil {
		return err
	}
	t.RemoveBankAccount(c.Party)
	return nil
}

// EraseBankAccounts forgets every bank account that a restaurant or courier has had, in earlier runs too.
type EraseBankAccounts struct {
	Party order.Actor `msg:"1"`
}

var _ = register[EraseBankAccounts](48)

func (*EraseBankAccounts) check() error { return nil }

func (c *EraseBankAccounts) apply(t *txn) error {
	if t.CheckParty(c.Party) != nil {
		return refusal.New(refusal.NotFound, "%[1]sId: there is no %[1]s %.100[2]q", c.Party.Role, c.Party.ID)
	}
	t.outcome.Batch = &Batch{Done: t.EraseBankAccounts(c.Party)}
	t.AddErasure(&state.Erasure{Party: c.Party, At: t.Now(), Accounts: t.LastBankAccountVersion(c.Party)})
	return nil
}
