package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// SuspendCustomer stops a customer from ordering, or lifts that. Erase leaves a suspension
// in place, as it does a debt, since asking to be forgotten must not be a way out of either.
type SuspendCustomer struct {
	CustomerID string `msg:"1"`
	Suspended  bool   `msg:"2,omitempty"`
}

var _ = register[SuspendCustomer](53)

func (c *SuspendCustomer) check() error {
	var checker refusal.Checker
	checker.Name("id", c.CustomerID, MaxActorBytes)
	return checker.Err()
}

func (c *SuspendCustomer) apply(t *txn) error {
	t.SetCustomerSuspended(c.CustomerID, c.Suspended)
	return nil
}

// checkMayOrder refuses a customer who is suspended and, if they are to pay, one who has a debt.
func (t *txn) checkMayOrder(customerID string, pays bool) error {
	if t.Version() == state.Version1 {
		return nil
	}
	if t.IsCustomerSuspended(customerID) {
		return refusal.New(refusal.Forbidden, "Authorization: your account is suspended, and cannot order; ask support")
	}
	if !pays {
		return nil
	}
	id, debt := t.PayableDebt(customerID)
	if debt == 0 {
		return nil
	}
	refused := refusal.New(refusal.DebtOutstanding, "customer: %d is still owed for order %s", refusal.Amount(debt), id)
	refused.OrderID = id.String()
	refused.Debt = debt
	return refused
}

// checkMembersMayOrder checks everybody behind a quote that the actor is placing. The
// host learns which guest is in the way, but not why, since that is the guest's own affair.
func (t *txn) checkMembersMayOrder(quote *order.Quote) error {
	if err := t.checkMayOrder(quote.CustomerID, true); err != nil {
		return err
	}
	for _, guest := range quote.Members()[1:] {
		if t.checkMayOrder(guest.CustomerID, guest.PaidBy == guest.Number) != nil {
			return refusal.New(refusal.WrongState,
				"quoteId: member %d cannot order as things stand; remove them, or have them put their items again", guest.Number)
		}
	}
	return nil
}
