package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// eraseInVersion1 is the first release's Erase. It leaves carts, receipts and the ledger alone, and records no erasure.
func (c *Erase) eraseInVersion1(t *txn) {
	found, next := t.Find(c.search(), c.From, OrdersPerBatch)
	batch := &Batch{Next: next}
	for _, o := range found {
		t.NoteWorkingOn(o.ID())
		if !o.Settled() {
			batch.Left++
		} else if t.eraseFromInVersion1(t.StoredOrder(o.ID()), c.CustomerID) {
			batch.Done++
		}
	}
	t.DeleteWallet(c.CustomerID)
	t.outcome.Batch = batch
}

func (t *txn) eraseFromInVersion1(o *order.Order, customerID string) (changed bool) {
	_, changed = o.WithoutWhatVersion1Erases(customerID)
	if changed {
		t.EditOrder(o.ID()).Erase(customerID, t.Actor)
		t.eraseAddressFromCouriers(o, customerID)
	}
	return changed
}

// receiptsPerErase keeps an apply short, although a busy city leaves version 1 with millions of receipts.
const receiptsPerErase = 10_000

// stripVersion1Receipts takes the notes and names out of some more receipts, and tells whether none is left.
func (t *txn) stripVersion1Receipts(limit int) (done bool) {
	return state.RewriteVersion1Receipts(&t.Txn, limit, func(stored *Receipt) *Receipt {
		bare := *stored
		if !bare.dropPersonalWords() {
			return nil
		}
		return &bare
	})
}
