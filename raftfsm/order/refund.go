package order

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// RefundID names a child's latest refund: <childId>-r<number>.
func (o *Order) RefundID(seq int) string {
	return fmt.Sprintf("%s-r%d", o.ChildID(seq), o.Child(seq).Refunds)
}

// reduceOwed refunds a child: it lowers what is owed for each share by that share's amount. Every refund goes
// through here. No cash moves yet, since planPayments works that out from what is then owed.
// event is the REFUNDED event to record, with its actor and payer if it has any.
func (c *Change) reduceOwed(seq int, amounts []int64, event Event) {
	child := c.Order.Child(seq)
	for _, amount := range amounts {
		event.Amount += amount
	}
	if event.Amount == 0 {
		return
	}
	if len(amounts) > 1 {
		totals := slices.Clone(amounts)
		for i, earlier := range child.RefundedTo {
			totals[i] += earlier
		}
		child.RefundedTo = totals
	}
	child.Refunded += event.Amount
	// To the customer, a child that was never paid for has nothing to refund.
	if child.Paid {
		child.Refunds++
		c.Order.LastRefunded = seq
		event.Kind = EventRefunded
		c.record(event, seq)
	}
}

// payerFor is the member who pays for a customer.
func (o *Order) payerFor(customerID string) (int, error) {
	member, isMember := o.Quote.MemberOf(customerID)
	if !isMember {
		return 0, refusal.New(refusal.InvalidRequest, "customerId: %q has no part in order %s", customerID, o.ID())
	}
	return member.PaidBy, nil
}

// Refund is support's refund of part of a child, at the platform's cost unless ChargeRefund follows. It goes to whoever paid
// for the named customer or, if none is named, to all payers in proportion to what they still owe. It returns the child's seq.
func (c *Change) Refund(id ChildID, amount int64, customerID string, by Actor, reason string) (int, error) {
	c.Expire()
	seq, err := c.onlyChild(id, by)
	if err != nil {
		return 0, err
	}
	o := c.Order
	event := Event{Actor: by}
	shares := o.Part(seq).Shares()
	owed := o.owedShares(seq)
	left := o.OwedFor(seq) // the most that can be refunded
	if customerID != "" {
		event.Payer, err = o.payerFor(customerID)
		if err != nil {
			return 0, err
		}
		for i := range shares {
			if shares[i].Payer != event.Payer {
				left -= owed[i]
				owed[i] = 0
			}
		}
	}
	switch {
	case amount > left && left < o.OwedFor(seq):
		return 0, refusal.New(refusal.RefundExceedsAllocation,
			"amount: %d is more than the %d left of member %d's share of %s",
			refusal.Amount(amount), refusal.Amount(left), event.Payer, o.ChildID(seq))
	case amount > left:
		return 0, refusal.New(refusal.RefundExceedsAllocation,
			"amount: %d is more than the %d left of %s", refusal.Amount(amount), refusal.Amount(left), o.ChildID(seq))
	case !o.Child(seq).Paid:
		return 0, refusal.New(refusal.WrongState, "id: %s has not been paid for; cancel it instead", o.ChildID(seq))
	}
	amounts := money.SpreadWithin(amount, owed)
	c.reduceOwed(seq, amounts, event)
	c.note(reason)
	// A live child needs no ledger entry: it has not been charged yet, and its ending charges only what is left.
	if !o.Child(seq).State.Live() {
		entry := c.entry(ledger.Refund, seq)
		for i, share := range shares {
			entry.Credit(ledger.Customer, o.Quote.Member(share.Payer).CustomerID, 0, amounts[i])
		}
		entry.BalanceWith(ledger.Platform, "")
		c.post(entry)
	}
	return seq, nil
}
