package state

import (
	"github.com/tidwall/btree"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// MemberOf returns a customer's place in the group, or nil if they are not a member.
func (g *Group) MemberOf(customerID string) *GroupMember {
	for i := range g.Members {
		if g.Members[i].Member.CustomerID == customerID {
			return &g.Members[i]
		}
	}
	return nil
}

// Cart returns everybody's lines together.
func (g *Group) Cart() *order.Cart {
	cart := &order.Cart{Address: g.Address, DeliverAt: g.DeliverAt}
	for i := range g.Members {
		cart.Lines = append(cart.Lines, g.Members[i].Lines...)
	}
	return cart
}

// hostID returns "" for a broken record, which must not keep a node from starting or hold up the sweeps.
func (g *Group) hostID() string {
	if len(g.Members) == 0 {
		return ""
	}
	return g.Members[0].Member.CustomerID
}

// NoGroup is the refusal both for a group that does not exist and for other people's.
func NoGroup(id string) error {
	return refusal.New(refusal.NotFound, "id: there is no group %.40q; it may have expired, or have a new invitation", id)
}

// carts holds what has not become an order yet: quotes and groups. Both are swept after they expire.
type carts struct {
	*shared
	cartsByCustomer
	expiries *btree.BTreeG[Deadline]
	hosted   counter // groups, by their host
}

func newCarts(common *shared) carts {
	return carts{shared: common, cartsByCustomer: newCartsByCustomer(), expiries: newTree(Deadline.before), hosted: counter{}}
}

func (c *carts) load() {
	for _, value := range c.store.Scan(store.Quotes, "") {
		c.indexQuote(store.Decode[order.Quote](value))
	}
	for _, value := range c.store.Scan(store.Groups, "") {
		c.indexGroup(store.Decode[Group](value))
	}
}

func expiryOfQuote(quote *order.Quote) Deadline { return Deadline{At: quote.ExpiresAt, ID: quote.ID} }

func expiryOfGroup(group *Group) Deadline { return Deadline{At: group.ExpiresAt, ID: group.ID} }

// Quote returns a quote that has been neither used nor swept, or nil.
func (c *carts) Quote(id order.ID) *order.Quote {
	return store.Get[order.Quote](c.store, store.Quotes, numberKey(id))
}

// MayHaveBeenSwept tells whether an id is this city's, and no newer than the last quote that was swept.
// Ids are in time order, so a swept quote needs no record of its own.
func (c *carts) MayHaveBeenSwept(id order.ID) bool {
	return id.CityNumber() == c.meta.City.Number && id >= c.meta.FirstID && id <= c.meta.SweptID
}

// Group returns a group that has not been swept, or nil.
func (c *carts) Group(id order.ID) *Group {
	return store.Get[Group](c.store, store.Groups, numberKey(id))
}

// GroupsHostedBy returns how many groups a customer is the host of.
func (c *carts) GroupsHostedBy(customerID string) int64 { return c.hosted[customerID] }

func (c *carts) indexQuote(quote *order.Quote) {
	c.expiries.Set(expiryOfQuote(quote))
	c.noteQuote(quote)
}

func (c *carts) unindexQuote(expiry Deadline) {
	c.expiries.Delete(expiry)
	c.forgetQuote(expiry.ID)
}

func (c *carts) indexGroup(group *Group) {
	c.noteMembers(group)
	_, wasIndexed := c.expiries.Set(expiryOfGroup(group))
	if !wasIndexed {
		c.hosted.add(group.hostID(), 1)
	}
}

func (c *carts) unindexGroup(group *Group) {
	c.forgetMembers(group.ID)
	_, wasIndexed := c.expiries.Delete(expiryOfGroup(group))
	if wasIndexed {
		c.hosted.add(group.hostID(), -1)
	}
}

func (c *carts) deleteGroup(group *Group) {
	c.store.Delete(store.Groups, numberKey(group.ID))
	c.unindexGroup(group)
}

// sweep needs nothing of a record but its id and expiry, so that a broken record cannot hold it up.
func (c *carts) sweep(limit int) {
	for _, expired := range dueIn(c.expiries, 0, c.meta.Now, limit) {
		if group := c.Group(expired.ID); group != nil {
			c.deleteGroup(group)
		} else {
			c.sweepQuote(expired)
		}
	}
}

func (c *carts) sweepQuote(expiry Deadline) {
	c.unindexQuote(expiry)
	c.store.Delete(store.Quotes, numberKey(expiry.ID))
	c.meta.SweptID = max(c.meta.SweptID, expiry.ID)
}

func (c *carts) undoQuote(write store.Write) {
	if undone, wasPut := write.Record.(*order.Quote); wasPut {
		c.unindexQuote(expiryOfQuote(undone))
	}
	if quote := store.Get[order.Quote](c.store, store.Quotes, write.Key); quote != nil {
		c.indexQuote(quote)
	}
}

func (c *carts) undoGroup(write store.Write) {
	if undone, wasPut := write.Record.(*Group); wasPut {
		c.unindexGroup(undone)
	}
	if group := store.Get[Group](c.store, store.Groups, write.Key); group != nil {
		c.indexGroup(group)
	}
}

// TakeID returns a new id for a quote or a group. A transaction may take one at most.
func (t *Txn) TakeID() order.ID {
	id := order.NextID(t.meta.LastID, t.meta.Now, t.meta.City.Number)
	t.OnCommit(func() {
		t.meta.LastID = id
		if t.meta.FirstID == 0 {
			t.meta.FirstID = id
		}
	})
	return id
}

// AddQuote stores a new quote until it is used or swept.
func (t *Txn) AddQuote(quote *order.Quote) {
	t.OnCommit(func() {
		t.store.Put(store.Quotes, numberKey(quote.ID), quote)
		t.carts.indexQuote(quote)
	})
}

// DeleteQuote removes a quote that has been used.
func (t *Txn) DeleteQuote(quote *order.Quote) {
	t.OnCommit(func() {
		t.store.Delete(store.Quotes, numberKey(quote.ID))
		t.carts.unindexQuote(expiryOfQuote(quote))
	})
}

// ExpireQuote removes a quote before its time, as if it had been swept.
func (t *Txn) ExpireQuote(quote *order.Quote) {
	t.OnCommit(func() { t.carts.sweepQuote(expiryOfQuote(quote)) })
}

// PutGroup adds or replaces a group. Its host and its expiry must not have changed, since they are indexed.
func (t *Txn) PutGroup(group *Group) {
	t.OnCommit(func() {
		t.store.Put(store.Groups, numberKey(group.ID), group)
		t.carts.indexGroup(group)
	})
}

// DeleteGroup removes a group.
func (t *Txn) DeleteGroup(group *Group) {
	t.OnCommit(func() { t.carts.deleteGroup(group) })
}

// SweepCarts removes up to limit quotes and groups that have expired.
func (t *Txn) SweepCarts(limit int) {
	t.OnCommit(func() { t.carts.sweep(limit) })
}
