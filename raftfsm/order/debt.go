package order

import (
	"cmp"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// A debt belongs to the payment that its payer placed the order with. Each try at paying it is one more Payment, a
// "debt payment", which is authorised, captured, looked up and refunded like any other. Only what it is owed differs:
// that is its Due, which starts as the debt and falls with it. So if support settles the debt meanwhile, or the order
// is refunded later, the usual rules void the hold or send the excess back to that card.

// DebtStatus is how far a debt payment has come. It is 0 for any other payment. The numbers are stored.
type DebtStatus uint8

// The states of a debt payment.
const (
	DebtPending DebtStatus = iota + 1
	DebtPaid
	DebtFailed
)

var debtStatusNames = []string{"", "pending", "paid", "failed"}

func (s DebtStatus) String() string { return debtStatusNames[s] }

// maxDebtPayments bounds one payer's tries, and with them an order's size and its use for testing stolen cards.
const maxDebtPayments = 20

// Why a debt payment failed, where the provider has not said.
const (
	debtTimedOut     = "payment_timeout"
	debtReplaced     = "replaced"
	debtNoLongerOwed = "no_longer_owed"
	debtHoldLapsed   = "hold_lapsed"
)

// IsForDebt tells whether it is a debt payment.
func (p *Payment) IsForDebt() bool { return p.DebtStatus != 0 }

// OwedOn is what one payment has to cover as things stand.
func (o *Order) OwedOn(p *Payment) int64 {
	switch {
	case p.IsForDebt():
		return p.Due
	case p.InCash:
		return o.dueInCash()
	default:
		return o.OwedBy(p.Payer)
	}
}

// AbandonedAt is since when a payment's authorisation has not been wanted, or 0 while it is.
func (o *Order) AbandonedAt(p *Payment) logtime.Time {
	if p.IsForDebt() {
		return p.FailedAt
	}
	return o.EndedAt
}

// debtPayments returns a payer's tries, oldest first.
func (o *Order) debtPayments(payer int) (tries []*Payment) {
	for i := range o.Payments {
		if p := &o.Payments[i]; p.IsForDebt() && p.Payer == payer {
			tries = append(tries, p)
		}
	}
	return tries
}

// standingOf works out a payment's standing, in which what debt payments have paid is no longer a debt.
func (c *Change) standingOf(p *Payment) Standing {
	against := c.setOffOf(p)
	standing := p.standing(c.Order.OwedOn(p)+against.refund, c.Terms)
	standing.Disputed -= against.loss
	if standing.Debt == 0 {
		return standing
	}
	for _, try := range c.Order.debtPayments(p.Payer) {
		if try.DebtStatus == DebtPaid {
			standing.Debt = max(standing.Debt-try.Due, 0)
		}
	}
	return standing
}

// PayDebt starts to charge a customer's whole debt to a card, and returns the debt.
func (c *Change) PayDebt(by Actor, card Card) (int64, error) {
	c.Expire()
	o := c.Order
	first := o.firstPaymentBy(by.ID)
	var debt int64
	if first != nil {
		c.followDebt(first)
		debt = c.standingOf(first).Debt
	}
	if debt == 0 {
		return 0, refusal.New(refusal.WrongState, "id: you have no debt on order %s", o.ID())
	}
	if c.Terms.Chargeable(debt) == 0 {
		return 0, refusal.New(refusal.BelowMinimum, "id: a debt of %d is too small to charge to a card, and does not stop you ordering",
			refusal.Amount(debt))
	}
	if err := c.makeWayForDebtPayment(first.Payer, card); err != nil {
		return 0, err
	}
	c.addDebtPayment(Payment{Card: card, Payer: first.Payer, Due: debt, RevivalSeen: c.RevivedAt}, by)
	return debt, nil
}

// makeWayForDebtPayment allows a payer one try at a time. Only one that waits for the customer gives way to another card.
func (c *Change) makeWayForDebtPayment(payer int, card Card) error {
	tries := c.Order.debtPayments(payer)
	for _, try := range tries {
		if try.DebtStatus != DebtPending {
			continue
		}
		if try.Intent.Hold != HoldNeedsAction || try.Card.MethodID == card.MethodID {
			return refusal.New(refusal.WrongState, "id: a payment of the debt on order %s is already under way", c.Order.ID())
		}
		c.failDebtPayment(try, debtReplaced)
	}
	if len(tries) >= maxDebtPayments {
		return refusal.New(refusal.WrongState, "id: %d cards have been tried for order %s; ask support to settle its debt",
			maxDebtPayments, c.Order.ID())
	}
	return nil
}

func (c *Change) addDebtPayment(try Payment, by Actor) {
	try.DebtStatus = DebtPending
	try.AuthoriseBy = c.Now.Plus(c.Rules.PaymentWindowSeconds)
	c.Order.Payments = append(c.Order.Payments, try)
	c.recordFor(&try, Event{Kind: EventDebtPaymentStarted, Actor: by, Amount: try.Due})
}

// failDebtPayment gives a try up. It is then owed nothing, so whatever it holds or has taken goes back.
func (c *Change) failDebtPayment(try *Payment, code string) {
	c.recordFor(try, Event{Kind: EventDebtPaymentFailed, Amount: try.Due, Code: code})
	try.DebtStatus = DebtFailed
	try.Due = 0
	try.AuthoriseBy = 0
	try.FailedAt = c.Now
}

// expireDebtPayments gives up the tries that have not been authorised in time.
func (c *Change) expireDebtPayments() {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.AuthoriseBy != 0 && p.AuthoriseBy <= c.Now {
			c.failDebtPayment(p, debtTimedOut)
		}
	}
}

// concludeDebtCall acts on the provider's answer about a debt payment. followDebt deals with a success.
func (c *Change) concludeDebtCall(try *Payment, call *Call, before Hold, refused string) {
	intent := &try.Intent
	if intent.Authorised > 0 {
		try.AuthoriseBy = 0
	}
	declined := refused != "" && (call.Kind == Capture || intent.Authorised == 0)
	takesNoMore := declined || intent.Hold == HoldClosed
	switch {
	case try.DebtStatus == DebtFailed:
	case takesNoMore && intent.Captured == 0:
		c.failDebtPayment(try, cmp.Or(refused, debtHoldLapsed))
	case takesNoMore && intent.Captured < c.Terms.roundDown(try.Due):
		try.Due = intent.Captured // somebody captured a part at the provider, and the rest is still a debt
	case before == HoldNotAsked && intent.Hold == HoldNeedsAction:
		c.recordFor(try, Event{Kind: EventDebtActionRequired, Amount: try.Due})
	}
}

// followDebt brings a payer's debt payments in line with the debt on their first payment.
// Those stand after it in the order's list, so planPayments comes to them afterwards.
func (c *Change) followDebt(first *Payment) {
	tries := c.Order.debtPayments(first.Payer)
	if len(tries) > 0 && !first.IsForDebt() {
		c.shareDebt(first.standing(c.Order.OwedOn(first), c.Terms).Debt, tries)
	}
}

// shareDebt divides a debt among a payer's tries, in the order in which their money came, so that none of it is paid twice.
func (c *Change) shareDebt(left int64, tries []*Payment) {
	for _, try := range tries {
		if try.DebtStatus == DebtPaid {
			try.Due = min(try.Due, left)
			left -= try.Due
		}
	}
	for _, try := range tries {
		if try.DebtStatus == DebtPending && try.Intent.Captured > 0 && left > 0 {
			try.DebtStatus = DebtPaid
			try.Due = min(try.Due, left)
			left -= try.Due
			c.recordFor(try, Event{Kind: EventDebtPaid, Amount: min(try.Due, try.Intent.Captured)})
		}
	}
	for _, try := range tries {
		if try.DebtStatus != DebtPending {
			continue
		}
		// A capture that is on its way may still pay a remainder that could not be charged by itself.
		isCapturing := try.Call != nil && try.Call.Kind == Capture
		try.Due = min(try.Due, left)
		if try.Due == 0 || c.Terms.Chargeable(try.Due) == 0 && !isCapturing {
			c.failDebtPayment(try, debtNoLongerOwed)
		}
	}
}
