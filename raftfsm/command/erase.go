package command

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Erase removes the personal data from a batch of a customer's settled orders, and forgets their cards and carts.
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

func (c *Erase) customer() order.Actor { return order.Actor{Role: order.Customer, ID: c.CustomerID} }

func (c *Erase) search() state.Search {
	return state.Search{Lists: []state.List{state.OrdersOf(c.customer())}}
}

// apply records an erasure even if it finds nothing. The log, free pages and backups may
// still have an address from a quote that has expired, or from a request that was refused.
func (c *Erase) apply(t *txn) error {
	if t.Version() == state.Version1 {
		c.eraseInVersion1(t)
		return nil
	}
	from := min(cmp.Or(c.From, t.LastOrderID()), t.LastOrderID())
	if !t.stripVersion1Receipts(receiptsPerErase) {
		t.outcome.Batch = &Batch{Next: from}
		return nil
	}
	found, next := t.Find(c.search(), from, OrdersPerBatch)
	batch := &Batch{Next: next}
	erasure := &state.Erasure{Party: c.customer(), At: t.Now(), After: next, Through: from}
	for _, o := range found {
		var done, left bool
		completed := t.applyPart(func(t *txn) { done, left = t.eraseFrom(o.ID(), c.CustomerID) })
		if left || !completed {
			erasure.Left = append(erasure.Left, o.ID())
		} else if done {
			batch.Done++
		}
	}
	batch.Left = len(erasure.Left)
	if len(found) > 0 {
		t.NoteFormerCustomer(c.CustomerID)
	}
	t.eraseOutsideOrders(erasure)
	t.AddErasure(erasure)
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
	hadReasons := t.EraseReasonsOfEntries(o)
	if !changed && !hadReasons {
		return false, false
	}
	t.EditOrder(id).Erase(customerID, t.Actor)
	t.eraseAddressFromCouriers(o, customerID)
	return true, false
}

// eraseOutsideOrders removes a customer's cards and open quotes, and takes them out of their groups.
func (t *txn) eraseOutsideOrders(erasure *state.Erasure) {
	customerID := erasure.Party.ID
	if t.KnowsCustomer(customerID) {
		t.NoteFormerCustomer(customerID)
	}
	t.DeleteWallet(customerID)
	for _, id := range t.QuotesWith(customerID) {
		t.ExpireQuote(t.Quote(id))
	}
	for _, id := range t.GroupsWith(customerID) {
		if group := t.Group(id); !t.waitsWithItsOrder(group, erasure) {
			t.eraseFromGroup(group, customerID)
		}
	}
}

// waitsWithItsOrder tells whether a group has become one of the customer's orders that are left for later.
func (t *txn) waitsWithItsOrder(group *state.Group, erasure *state.Erasure) bool {
	if !t.IsActive(group.OrderID) || erasure.Covers(group.OrderID) {
		return false
	}
	_, isTheirs := t.StoredOrder(group.OrderID).Quote.MemberOf(erasure.Party.ID)
	return isTheirs
}

// eraseFromGroup does what leaving would. A host's leaving closes the group, which is at their address.
func (t *txn) eraseFromGroup(stored *state.Group, customerID string) {
	leaving := stored.MemberOf(customerID)
	if leaving.Member.Number == order.Host {
		t.DeleteGroup(stored)
		return
	}
	group := *stored
	isLeaving := func(member state.GroupMember) bool { return member.Member.CustomerID == customerID }
	group.Members = slices.DeleteFunc(slices.Clone(stored.Members), isLeaving)
	if len(leaving.Lines) > 0 {
		group.Version++
	}
	t.PutGroup(&group)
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
