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

// paymentFor finds the payment for a customer, who need not be named if there is only one.
func (o *Order) paymentFor(customerID string) (*Payment, error) {
	switch {
	case len(o.Payments) == 0:
		return nil, refusal.New(refusal.WrongState, "id: order %s had nothing to pay", o.ID())
	case customerID == "" && len(o.Payments) > 1:
		return nil, refusal.New(refusal.InvalidRequest, "customerId: is required, since order %s has several payers", o.ID())
	case customerID == "":
		return &o.Payments[0], nil
	}
	payer, err := o.payerFor(customerID)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(o.Payments, func(p Payment) bool { return p.Payer == payer }); i >= 0 {
		return &o.Payments[i], nil
	}
	return nil, refusal.New(refusal.WrongState, "customerId: %q had nothing to pay", customerID)
}

// Adjust records an adjustment, and returns its amount. An amount of 0 means all that is open.
func (c *Change) Adjust(kind Adjustment, amount int64, customerID string, by Actor, note string) (int64, error) {
	c.Expire()
	p, err := c.Order.paymentFor(customerID)
	if err != nil {
		return 0, err
	}
	now := p.standing(c.Order.OwedBy(p.Payer), c.Terms)
	var total *int64
	var least, most int64
	var event EventKind
	var what string
	switch kind {
	case SettleDebt:
		total, most, event, what = &p.Manual.Settled, now.Debt, EventDebtSettled, "debt"
	case WriteOffDebt:
		total, most, event, what = &p.Manual.WrittenOff, now.Debt, EventDebtWrittenOff, "debt"
	case RepayRefund:
		total, most, event, what = &p.Manual.Repaid, now.RefundDue, EventRefundRepaid, "refund due"
	case ChargeBack:
		total, most, event, what = &p.Manual.ChargedBack, p.Intent.Captured-p.Manual.ChargedBack, EventChargedBack, "captured amount"
		least = -p.Manual.ChargedBack
	}
	switch {
	case most == 0 && amount >= 0:
		return 0, refusal.New(refusal.WrongState, "id: order %s has no %s left", c.Order.ID(), what)
	case amount == 0:
		amount = most
	case amount > most:
		return 0, refusal.New(refusal.ExceedsBalance, "amount: %d is more than the %s, which is %d", amount, what, most)
	case amount < least:
		return 0, refusal.New(refusal.ExceedsBalance, "amount: %d takes back more than was recorded, which is %d", amount, -least)
	}
	if *total += amount; kind == RepayRefund {
		// What never could go to the card is repaid first, or what bounced would be sent again.
		p.Bounced = min(p.Bounced, max(p.Bounced, now.RefundDue)-amount)
	}
	c.recordFor(p, Event{Kind: event, Actor: by, Amount: amount})
	c.note(note)
	return amount, nil
}
