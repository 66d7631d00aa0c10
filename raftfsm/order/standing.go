package order

import (
	"slices"

	"tiffin/raftfsm/ledger"
)

// Manual is what staff have recorded about a payment, in total.
type Manual struct {
	Settled     int64 `msg:"1,omitempty"` // debt paid in some other way
	WrittenOff  int64 `msg:"2,omitempty"`
	Repaid      int64 `msg:"3,omitempty"` // given back in some other way
	ChargedBack int64 `msg:"4,omitempty"` // the provider's own figure, once it has shown a dispute
}

// Standing breaks down what a customer owes by where that money is. Once no call is due,
//
//	owed = AtProvider + CashTaken + Settled - Repaid + Disputed + WrittenOff + Debt + Waived - RefundDue
//
// It is worked out afresh at each change, and the ledger is given the difference.
type Standing struct {
	AtProvider int64 `msg:"1,omitempty"` // captured, less refunds and chargebacks
	Settled    int64 `msg:"2,omitempty"`
	Repaid     int64 `msg:"3,omitempty"`
	Disputed   int64 `msg:"4,omitempty"` // owed, and taken back by the customer's bank
	WrittenOff int64 `msg:"5,omitempty"`
	Debt       int64 `msg:"6,omitempty"`
	Waived     int64 `msg:"7,omitempty"` // what the provider could not take, or gave back beyond what was due
	RefundDue  int64 `msg:"8,omitempty"` // what cannot go back to the card
}

func (p *Payment) atProvider() int64 {
	return p.Intent.Captured - p.Refunded() - p.Manual.ChargedBack
}

// excess is how much more the customer has paid than they owe; below 0 if less.
func (p *Payment) excess(owed int64) int64 {
	return p.atProvider() + p.CashTaken + p.Manual.Settled - p.Manual.Repaid - owed
}

// refundableToCard is how much of the customer's excess a refund call can return. It leaves out what the card
// will not take: refunds that have failed, and any part of the provider's Step that a chargeback has left over.
func (p *Payment) refundableToCard(owed int64, terms Terms) int64 {
	due := p.excess(owed) - p.FailedRefunds
	available := terms.roundDown(p.atProvider() - p.FailedRefunds)
	return max(min(due, available), 0)
}

// standing works out a payment's Standing. Money that is missing counts first as a loss (disputed or written off),
// and last as debt. A refund therefore shrinks the debt first, and moves cash only once no loss is left.
func (p *Payment) standing(owed int64, terms Terms) Standing {
	s := Standing{AtProvider: p.atProvider(), Settled: p.Manual.Settled, Repaid: p.Manual.Repaid}
	missing := -p.excess(owed)
	if missing < 0 {
		s.RefundDue = -missing - p.refundableToCard(owed, terms)
		return s
	}
	s.Disputed = min(missing, p.Manual.ChargedBack)
	s.WrittenOff = min(missing-s.Disputed, p.Manual.WrittenOff)
	missing -= s.Disputed + s.WrittenOff
	if p.InCash {
		s.Debt = missing
	} else if p.CaptureRefused {
		// What was captured and then given back at the provider was a gift, not a debt.
		s.Debt = min(missing, max(owed-p.Intent.Captured-p.Manual.Settled-s.WrittenOff, 0))
	}
	if p.CaptureRefused || p.Intent.Hold == HoldClosed {
		s.Waived = missing - s.Debt
	}
	return s
}

// updateStanding brings the standing of the payment at an index up to date, and posts the difference to the ledger.
func (c *Change) updateStanding(index int) {
	p := &c.Order.Payments[index]
	owed := c.Order.OwedOn(p)
	// A bounced refund that was never due, such as a gift, must not hold back a later refund.
	// A chargeback is left out, since it may yet be won.
	p.FailedRefunds = max(min(p.FailedRefunds, p.excess(owed)+p.Manual.ChargedBack), 0)
	was, is := p.Standing, c.standingOf(p)
	p.Standing = is
	if is == was {
		return
	}
	customer := c.Order.Quote.Member(p.Payer).CustomerID
	entry := c.entry(ledger.Payment, 0)
	entry.Payer = p.Payer
	if p.IsForDebt() {
		entry.DebtPayment = index
	}
	entry.Debit(ledger.Provider, "", 0, is.AtProvider-was.AtProvider)
	entry.Debit(ledger.Settled, "", 0, is.Settled-was.Settled)
	entry.Credit(ledger.Bank, "", 0, is.Repaid-was.Repaid)
	entry.Debit(ledger.Chargebacks, "", 0, is.Disputed-was.Disputed)
	entry.Debit(ledger.WrittenOff, "", 0, is.WrittenOff-was.WrittenOff)
	entry.Debit(ledger.Debt, customer, 0, is.Debt-was.Debt)
	entry.Debit(ledger.Waived, "", 0, is.Waived-was.Waived)
	entry.Credit(ledger.FailedRefunds, customer, 0, is.RefundDue-was.RefundDue)
	entry.BalanceWith(ledger.Customer, customer)
	c.post(entry)
	if is.Debt > was.Debt {
		c.recordFor(p, Event{Kind: EventDebtRecorded, Amount: is.Debt - was.Debt})
	}
}

// Standing adds up the standings of the order's payments.
func (o *Order) Standing() (sum Standing) {
	for i := range o.Payments {
		s := &o.Payments[i].Standing
		sum.AtProvider += s.AtProvider
		sum.Settled += s.Settled
		sum.Repaid += s.Repaid
		sum.Disputed += s.Disputed
		sum.WrittenOff += s.WrittenOff
		sum.Debt += s.Debt
		sum.Waived += s.Waived
		sum.RefundDue += s.RefundDue
	}
	return sum
}

// HasBalanceDue tells whether the customer or the platform owes money that no card will move.
func (o *Order) HasBalanceDue() bool {
	standing := o.Standing()
	return standing.Debt > 0 || standing.RefundDue > 0
}

// DebtOf is what a customer owes for the order.
func (o *Order) DebtOf(customerID string) int64 {
	if first := o.firstPaymentBy(customerID); first != nil {
		return first.Standing.Debt
	}
	return 0
}

// firstPaymentBy returns the payment that a customer placed the order with, or nil if they had nothing to pay.
func (o *Order) firstPaymentBy(customerID string) *Payment {
	member, isMember := o.Quote.MemberOf(customerID)
	if !isMember {
		return nil
	}
	return o.firstPaymentOf(member.Number)
}

func (o *Order) firstPaymentOf(payer int) *Payment {
	i := slices.IndexFunc(o.Payments, func(p Payment) bool { return p.Payer == payer })
	if i < 0 {
		return nil
	}
	return &o.Payments[i]
}
