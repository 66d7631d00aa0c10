package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Quotes and groups cost a customer nothing, so this file bounds how much of the state one customer's can take.

const (
	maxOpenQuotes = 20
	// maxGroupBytes keeps a group's cart about as large as the largest that one request can carry.
	maxGroupBytes = 256 << 10
	// maxBytesInGroups bounds one customer's lines in all their groups together.
	maxBytesInGroups = 512 << 10
)

// makeRoomForQuote drops the actor's oldest quote if they have all that they may. An app
// asks for a quote at each change to a cart, so it is the latest that matter.
func (t *txn) makeRoomForQuote() {
	if t.Version() != state.Version1 && t.QuotesOf(t.Actor.ID) >= maxOpenQuotes {
		t.ExpireQuote(t.Quote(t.OldestQuoteOf(t.Actor.ID)))
	}
}

func (t *txn) checkMayJoinGroup() error {
	most := t.Rules().MaxPlansPerCustomer
	if t.Version() != state.Version1 && t.GroupsJoinedBy(t.Actor.ID) >= most {
		return refusal.New(refusal.AtCapacity, "id: a customer may be a guest in %d groups at a time; leave one, or let it expire", most)
	}
	return nil
}

// checkGroupSize refuses a change to the actor's lines that makes a group, or their part of all groups, too large.
// A member may always take something away.
func (t *txn) checkGroupSize(changed *state.Group) error {
	before := t.Group(changed.ID).MemberOf(t.Actor.ID).Lines
	growth := order.BytesOf(changed.MemberOf(t.Actor.ID).Lines) - order.BytesOf(before)
	if t.Version() == state.Version1 || growth <= 0 {
		return nil
	}
	if size := order.BytesOf(changed.Cart().Lines); size > maxGroupBytes {
		return refusal.New(refusal.TooLarge, "items: the group's cart would take %d bytes, and the limit is %d", size, maxGroupBytes)
	}
	if size := t.BytesInGroups(t.Actor.ID) + growth; size > maxBytesInGroups {
		return refusal.New(refusal.TooLarge, "items: yours would take %d bytes in all your groups, and the limit is %d", size, maxBytesInGroups)
	}
	return nil
}
