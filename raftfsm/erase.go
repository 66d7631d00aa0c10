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
	checker.Name("customerId", c.CustomerID, maxActorBytes/4)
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
		}
	}
	t.later(func() { t.store.Delete(store.Wallets, c.CustomerID) })
	t.outcome.Batch = batch
	return nil
}
