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

// forgive lowers what is owed for each share of a child. Whether cash moves is for the
// payments to work out. told is the start of the event that says so.
func (c *Change) forgive(seq int, amounts []int64, told Event) {
	child := c.Order.Child(seq)
	for _, amount := range amounts {
		told.Amount += amount
	}
	if told.Amount == 0 {
		return
	}
	if len(amounts) > 1 {
		totals := slices.Clone(amounts)
		for i, earlier := range child.RefundedTo {
			totals[i] += earlier
		}
		child.RefundedTo = totals
	}
	if child.Refunded += told.Amount; child.Paid {
		child.Refunds++
		c.Order.LastRefunded, told.Kind = seq, EventRefunded
		c.record(told, seq)
	}
}

// payerFor is the member who pays for a customer.
func (o *Order) payerFor(customerID string) (int, error) {
	member, is := o.Quote.memberOf(customerID)
	if !is {
		return 0, refusal.New(refusal.InvalidRequest, "customerId: %q has no part in order %s", customerID, o.ID())
	}
	return member.PaidBy, nil
}

// Refund gives back part of a child at the platform's cost, and returns the child's seq. It goes
// to whoever paid for a customer or, with none named, to all in proportion to what they still owe.
func (c *Change) Refund(id ChildID, amount int64, customerID string, by Actor, reason string) (int, error) {
	c.Expire()
	seq, err := c.only(id, by)
	if err != nil {
		return 0, err
	}
	o, told := c.Order, Event{Actor: by}
	shares, owed, left := o.Part(seq).Shares(), o.owedShares(seq), o.OwedFor(seq)
	if customerID != "" {
		if told.Payer, err = o.payerFor(customerID); err != nil {
			return 0, err
		}
		for i := range shares {
			if shares[i].Payer != told.Payer {
				left, owed[i] = left-owed[i], 0
			}
		}
	}
	switch {
	case amount > left && left < o.OwedFor(seq):
		return 0, refusal.New(refusal.RefundExceedsAllocation, "amount: %d is more than the %d left of member %d's share of %s", amount, left, told.Payer, o.ChildID(seq))
	case amount > left:
		return 0, refusal.New(refusal.RefundExceedsAllocation, "amount: %d is more than the %d left of %s", amount, left, o.ChildID(seq))
	case !o.Child(seq).Paid:
		return 0, refusal.New(refusal.WrongState, "id: %s has not been paid for; cancel it instead", o.ChildID(seq))
	}
	amounts := money.SpreadWithin(amount, owed)
	c.forgive(seq, amounts, told)
	c.note(reason)
	// A live child has not been charged yet, and its ending charges only what is left.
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

// leaveOut takes lines out of a child that has just been accepted, and refunds their share.
func (c *Change) leaveOut(seq int, lines []int, by Actor) error {
	o, count := c.Order, len(c.Order.Part(seq).Lines)
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	switch {
	case lines[0] < 1 || lines[len(lines)-1] > count:
		return refusal.New(refusal.InvalidRequest, "unavailableLines: %s has the lines 1 to %d", o.ChildID(seq), count)
	case len(lines) == count:
		return refusal.New(refusal.InvalidRequest, "unavailableLines: that is every line; reject %s instead", o.ChildID(seq))
	case o.Quote.AllOrNothing:
		return refusal.New(refusal.WrongState, "unavailableLines: the customer wants all or nothing; accept %s whole, or reject it", o.ChildID(seq))
	}
	o.Child(seq).Unavailable = lines
	c.record(Event{Kind: EventLinesUnavailable, Actor: by}, seq)
	forgiven := o.owedShares(seq)
	for i, share := range o.Part(seq).Shares() {
		forgiven[i] = min(forgiven[i], share.Sums.Total-o.served(seq, share).Total)
	}
	c.forgive(seq, forgiven, Event{})
	return nil
}
