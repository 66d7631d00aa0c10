package raftfsm

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// Erase removes what is personal from some of a customer's orders that have ended, and forgets their cards.
type Erase struct {
	CustomerID string   `msg:"1"`
	From       order.ID `msg:"2,omitempty"`
}

func (c *Erase) check() error {
	var checker refusal.Checker
	checker.Name("customerId", c.CustomerID, maxActorBytes)
	return checker.Err()
}

func (c *Erase) apply(t *txn) error {
	theirs, next := t.Find(Search{Lists: []List{OrdersOf(order.Actor{Role: order.Customer, ID: c.CustomerID})}}, c.From, OrdersPerBatch)
	batch := &Batch{Next: next}
	for _, o := range theirs {
		if !o.Settled() {
			batch.Left++
		} else if _, changed := o.Without(c.CustomerID); changed {
			batch.Done++
			t.edit(o.ID()).Erase(c.CustomerID, t.Actor)
			t.forgetDoor(o, c.CustomerID)
		}
	}
	t.later(func() { t.store.Delete(store.Wallets, c.CustomerID) })
	t.outcome.Batch = batch
	return nil
}

// forgetDoor is for a courier who has had no job since, and so is still expected there.
func (t *txn) forgetDoor(o *order.Order, customerID string) {
	for _, child := range o.All {
		if courier := t.Courier(child.CourierID); courier != nil && o.Quote.CustomerID == customerID && courier.Next.Location == o.Quote.Address.Location {
			t.editCourier(courier.ID).Next = Whereabouts{}
		}
	}
}
