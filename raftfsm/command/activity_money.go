package command

import (
	"strconv"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/order"
)

// describePosting describes a command that posts one entry to a restaurant's or courier's account.
func (t *txn) describePosting(action string, party order.Actor, amount int64, detail activity.Field) *description {
	return &description{
		action:  action,
		subject: party.ID,
		read:    func() activity.Values { return activity.Of(activity.Number("balance", t.Owed(party))) },
		details: []activity.Field{activity.Number("amount", amount), detail},
	}
}

func (c *RecordPayout) describe(t *txn) *description {
	described := t.describePosting("payout.record", c.Party, c.Amount, activity.Text("reference", c.Reference))
	if c.Advance {
		described.details = append(described.details, activity.Bool("advance", true))
	}
	return described
}

func (c *RecordDeposit) describe(t *txn) *description {
	return t.describePosting("deposit.record", c.Courier, c.Amount, activity.Text("reference", c.Reference))
}

// describe leaves out the reason, which may speak of a customer. The payee's statement has it.
func (c *AdjustBalance) describe(t *txn) *description {
	var orderID string
	if c.About.Order != 0 {
		orderID = c.About.String()
	}
	return t.describePosting("adjustment.record", c.Party, c.Amount, activity.Text("orderId", orderID))
}

func (*StartPayoutRun) describe(t *txn) *description {
	id := t.outcome.PayoutRunID
	return &description{action: "payout_run.start", subject: strconv.FormatUint(id, 10), read: func() activity.Values {
		if t.PayoutRun(id) == nil {
			return activity.Values{}
		}
		return activity.Values{PayoutRunID: id}
	}}
}

// describeBankAccount names only the account's version, so that its details stay in the one place that an erasure clears.
func (t *txn) describeBankAccount(action string, party order.Actor) *description {
	return &description{action: action, subject: party.ID, read: func() activity.Values {
		version := t.BankAccountVersion(party)
		if version == 0 {
			return activity.Values{}
		}
		return activity.Of(activity.Number("accountVersion", version))
	}}
}

func (c *PutBankAccount) describe(t *txn) *description {
	return t.describeBankAccount("bank_account.put", c.Party)
}

func (c *RemoveBankAccount) describe(t *txn) *description {
	return t.describeBankAccount("bank_account.remove", c.Party)
}

func (c *EraseBankAccounts) describe(t *txn) *description {
	if t.outcome.Batch.Done == 0 {
		return nil
	}
	described := t.describeBankAccount("bank_account.erase", c.Party)
	described.details = []activity.Field{activity.Number("erasedVersions", t.outcome.Batch.Done)}
	return described
}
