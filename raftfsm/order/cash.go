package order

import "tiffin/raftfsm/ledger"

// A cash order has one payment, which never goes to the provider. Its customer pays for each child at the door,
// and that child's courier then owes the money to the platform. docs/cash.md has the rules.

// CashMethod is the payment method's id that stands for cash.
const CashMethod = "cash"

// CashPayment starts a payment in cash. It counts as secured, so the kitchens see
// the order at once, and its hold counts as closed, so no call is ever due.
func CashPayment() Payment {
	return Payment{InCash: true, Secured: true, Intent: Intent{Hold: HoldClosed}}
}

// IsCash tells whether the order is paid for at the door.
func (o *Order) IsCash() bool { return len(o.Payments) > 0 && o.Payments[0].InCash }

// CashFor is what a child's courier is to take at the door, or has taken. It is 0 for a child
// that has ended undelivered, and for any child of an order that is not paid in cash.
func (o *Order) CashFor(seq int) int64 {
	switch child := o.Child(seq); {
	case !o.IsCash():
		return 0
	case uncollected.has(child.State):
		return o.OwedFor(seq)
	case child.State == Collected || child.State == Delivered:
		return o.Payments[0].CashFixed[seq-1]
	default:
		return 0
	}
}

// CashToHaveReady is what a customer is to pay for the children that some news says are on their way or at the door.
func (o *Order) CashToHaveReady(news News) (cash int64) {
	if o.IsCash() && (news.Kind == NewsOnTheWay || news.Kind == NewsNearby || news.Kind == NewsAtDoor) {
		for _, seq := range news.Seqs {
			cash += o.Payments[0].CashFixed[seq-1]
		}
	}
	return cash
}

// followCash acts on the children of a cash payment that this change has collected or delivered.
func (c *Change) followCash(p *Payment) {
	if !p.InCash || c.Before == nil {
		return
	}
	for id, child := range c.Order.All {
		before := c.Before.Child(id.Seq)
		if before.CollectedAt == 0 && child.CollectedAt != 0 {
			c.fixCash(p, id.Seq)
		}
		if before.State != Delivered && child.State == Delivered {
			c.takeCash(p, id.Seq)
		}
	}
}

// fixCash fixes the amount to take for a child. Its courier may not look at their
// phone again, and must not come to owe more or less than they were told.
func (c *Change) fixCash(p *Payment, seq int) {
	fixed := make([]int64, len(c.Order.Children))
	copy(fixed, p.CashFixed)
	fixed[seq-1] = c.Order.OwedFor(seq)
	p.CashFixed = fixed
}

// takeCash records that the customer has paid a child's courier.
func (c *Change) takeCash(p *Payment, seq int) {
	amount := p.CashFixed[seq-1]
	p.CashTaken += amount
	entry := c.entry(ledger.Payment, seq)
	entry.Payer = p.Payer
	entry.Debit(ledger.Courier, c.Order.Child(seq).CourierID, ledger.Cash, amount)
	entry.BalanceWith(ledger.Customer, c.Order.Quote.CustomerID)
	c.post(entry)
}

// dueInCash is what the payment of a cash order has to cover. Nothing is due for a child until it has ended.
func (o *Order) dueInCash() (due int64) {
	for id, child := range o.All {
		if !child.State.Live() {
			due += o.OwedFor(id.Seq)
		}
	}
	return due
}
