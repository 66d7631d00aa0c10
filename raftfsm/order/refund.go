package order

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/refusal"
)

// RefundID names a child's latest refund: <childId>-r<number>.
func (o *Order) RefundID(seq int) string {
	return fmt.Sprintf("%s-r%d", o.ChildID(seq), o.Child(seq).Refunds)
}

// forgive lowers what is owed for a child, and never raises it. Whether cash moves is
// for the payment to work out.
func (c *Change) forgive(seq int, amount int64, by Actor) {
	if amount <= 0 {
		return
	}
	child := c.Order.Child(seq)
	if child.Refunded += amount; child.Paid {
		child.Refunds++
		c.Order.LastRefunded = seq
		c.record(Event{Kind: EventRefunded, Actor: by, Amount: amount}, seq)
	}
}

// Refund gives back part of a child at the platform's cost, and returns the child's seq.
func (c *Change) Refund(id ChildID, amount int64, by Actor, reason string) (int, error) {
	c.Expire()
	seq, err := c.only(id, by)
	if err != nil {
		return 0, err
	}
	o := c.Order
	switch left := o.OwedFor(seq); {
	case amount > left:
		return 0, refusal.New(refusal.RefundExceedsAllocation, "amount: %d is more than the %d left of %s", amount, left, o.ChildID(seq))
	case !o.Child(seq).Paid:
		return 0, refusal.New(refusal.WrongState, "id: %s has not been paid for; cancel it instead", o.ChildID(seq))
	}
	c.forgive(seq, amount, by)
	c.note(reason)
	// A live child has not been charged yet, and its ending charges only what is left.
	if !o.Child(seq).State.Live() {
		entry := c.entry(ledger.Refund, seq)
		entry.Credit(ledger.Customer, o.Quote.CustomerID, 0, amount)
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
	share := o.Part(seq).Sums.Total - c.served(seq).Total
	c.forgive(seq, min(share, o.OwedFor(seq)), Actor{})
	return nil
}
