package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Erase removes the personal data from a batch of a customer's settled orders, and forgets their cards.
type Erase struct {
	CustomerID string   `msg:"1"`
	From       order.ID `msg:"2,omitempty"`
}

var _ = register[Erase](40)

func (c *Erase) check() error {
	var checker refusal.Checker
	checker.Name("customerId", c.CustomerID, MaxActorBytes)
	return checker.Err()
}

func (c *Erase) apply(t *txn) error {
	list := state.OrdersOf(order.Actor{Role: order.Customer, ID: c.CustomerID})
	found, next := t.Find(state.Search{Lists: []state.List{list}}, c.From, OrdersPerBatch)
	batch := &Batch{Next: next}
	for _, o := range found {
		var done, left bool
		completed := t.applyPart(func(t *txn) { done, left = t.eraseFrom(o.ID(), c.CustomerID) })
		if left || !completed {
			batch.Left++
		} else if done {
			batch.Done++
		}
	}
	t.DeleteWallet(c.CustomerID)
	t.outcome.Batch = batch
	return nil
}

// eraseFrom erases a customer from one order. It tells whether it has changed the order, or has had to leave it for later.
func (t *txn) eraseFrom(id order.ID, customerID string) (done, left bool) {
	t.NoteWorkingOn(id)
	o := t.StoredOrder(id)
	if t.IsSetAside(id) || !o.Settled() {
		return false, true
	}
	_, changed := o.WithoutPersonalData(customerID)
	if changed {
		t.EditOrder(id).Erase(customerID, t.Actor)
		t.eraseAddressFromCouriers(o, customerID)
	}
	return changed, false
}

// eraseAddressFromCouriers covers a courier who has had no job since, and so is still expected at the customer's door.
func (t *txn) eraseAddressFromCouriers(o *order.Order, customerID string) {
	for _, child := range o.All {
		courier := t.Courier(child.CourierID)
		if courier != nil && o.Quote.CustomerID == customerID && courier.Next.Location == o.Quote.Address.Location {
			t.EditCourier(courier.ID).Next = state.NextFree{}
		}
	}
}
