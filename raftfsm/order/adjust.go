package order

import (
	"slices"

	"tiffin/raftfsm/refusal"
)

// Adjustment is something that staff record about a payment. The numbers are stored: only append.
type Adjustment uint8

// The adjustments.
const (
	SettleDebt Adjustment = iota + 1
	WriteOffDebt
	RepayRefund
	ChargeBack // below 0 if the dispute was won
)

// paymentFor finds the first payment that covers a customer. The customer need not be named if the order has one payer.
func (o *Order) paymentFor(customerID string) (*Payment, error) {
	byAnother := func(p Payment) bool { return p.Payer != o.Payments[0].Payer }
	switch {
	case len(o.Payments) == 0:
		return nil, refusal.New(refusal.WrongState, "id: order %s had nothing to pay", o.ID())
	case customerID == "" && slices.ContainsFunc(o.Payments, byAnother):
		return nil, refusal.New(refusal.InvalidRequest, "customerId: is required, since order %s has several payers", o.ID())
	case customerID == "":
		return &o.Payments[0], nil
	}
	payer, err := o.payerFor(customerID)
	if err != nil {
		return nil, err
	}
	first := o.firstPaymentOf(payer)
	if first == nil {
		return nil, refusal.New(refusal.WrongState, "customerId: %q had nothing to pay", customerID)
	}
	return first, nil
}

// paymentToAdjust chooses among a payer's payments. A debt belongs to their first. A repayment or a chargeback goes
// to the latest that has room for it or, so that the refusal names the right limit, to the one with the most room.
func (c *Change) paymentToAdjust(first *Payment, kind Adjustment, amount int64) *Payment {
	if kind == SettleDebt || kind == WriteOffDebt {
		return first
	}
	roomIn := func(p *Payment) int64 {
		switch {
		case kind == RepayRefund:
			return c.standingOf(p).RefundDue
		case amount < 0:
			return p.Manual.ChargedBack
		default:
			return p.Intent.Captured - p.Manual.ChargedBack
		}
	}
	needed := max(amount, -amount, 1)
	chosen := first
	for _, try := range c.Order.debtPayments(first.Payer) {
		if roomIn(try) >= needed || roomIn(try) > roomIn(chosen) {
			chosen = try
		}
	}
	return chosen
}

// Adjust records an adjustment, and returns its amount. An amount of 0 asks for the most that is allowed.
func (c *Change) Adjust(kind Adjustment, amount int64, customerID string, by Actor, note string) (int64, error) {
	c.Expire()
	first, err := c.Order.paymentFor(customerID)
	if err != nil {
		return 0, err
	}
	c.followDebt(first)
	p := c.paymentToAdjust(first, kind, amount)
	standing := c.standingOf(p)
	var (
		total       *int64 // the running total that the amount is added to
		least, most int64
		event       EventKind
		what        string // names the upper limit in a refusal
	)
	switch kind {
	case SettleDebt:
		total, event = &p.Manual.Settled, EventDebtSettled
		most, what = standing.Debt, "debt"
	case WriteOffDebt:
		total, event = &p.Manual.WrittenOff, EventDebtWrittenOff
		most, what = standing.Debt, "debt"
	case RepayRefund:
		total, event = &p.Manual.Repaid, EventRefundRepaid
		most, what = standing.RefundDue, "refund due"
	case ChargeBack:
		total, event = &p.Manual.ChargedBack, EventChargedBack
		most, what = p.Intent.Captured-p.Manual.ChargedBack, "captured amount"
		least = -p.Manual.ChargedBack
	}
	switch {
	case kind == ChargeBack && p.Disputes != nil:
		return 0, refusal.New(refusal.WrongState,
			"id: the disputes of order %s are recorded from the provider; payment/check reads them again", c.Order.ID())
	case most == 0 && amount >= 0:
		return 0, refusal.New(refusal.WrongState, "id: order %s has no %s left", c.Order.ID(), what)
	case amount == 0:
		amount = most
	case amount > most:
		return 0, refusal.New(refusal.ExceedsBalance, "amount: %d is more than the %s, which is %d",
			refusal.Amount(amount), what, refusal.Amount(most))
	case amount < least:
		return 0, refusal.New(refusal.ExceedsBalance, "amount: %d takes back more than was recorded, which is %d",
			refusal.Amount(amount), refusal.Amount(-least))
	}
	*total += amount
	if kind == RepayRefund {
		// A repayment first covers what could never go to the card, and only then what bounced.
		// In the other order, the bounced amount would be sent to the card again.
		p.FailedRefunds = min(p.FailedRefunds, max(p.FailedRefunds, standing.RefundDue)-amount)
	}
	c.recordFor(p, Event{Kind: event, Actor: by, Amount: amount})
	c.note(note)
	return amount, nil
}
