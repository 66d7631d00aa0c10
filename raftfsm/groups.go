package raftfsm

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

const (
	maxMembers    = 50
	maxMemberName = 100
)

// Group is a cart that several customers fill. It is kept until it expires, even once it
// has become an order, so that its members can find that.
type Group struct {
	ID         order.ID      `msg:"1"`
	Version    int           `msg:"2"` // of what would be ordered, and by whom
	Invitation string        `msg:"3"`
	ExpiresAt  logtime.Time  `msg:"4"`
	Address    order.Address `msg:"5"`
	DeliverAt  logtime.Time  `msg:"6,omitempty"`
	Members    []GroupMember `msg:"7"` // the host first
	LastNumber int           `msg:"8"`
	OrderID    order.ID      `msg:"9,omitempty"`
	QuoteID    order.ID      `msg:"10,omitempty"` // the latest
}

// GroupMember is a member with what they want, and how they pay.
type GroupMember struct {
	Member   order.Member     `msg:"1"`
	Lines    []order.CartLine `msg:"2"`
	Subtotal int64            `msg:"3,omitempty"`
	MethodID string           `msg:"4,omitempty"`
	SaveCard bool             `msg:"5,omitempty"`
}

// Membership is where a write left a group and its caller.
type Membership struct {
	GroupID    order.ID     `msg:"1"`
	Version    int          `msg:"2"`
	Member     int          `msg:"3"`
	ExpiresAt  logtime.Time `msg:"4"`
	Invitation string       `msg:"5,omitempty"` // for the host
	PaidBy     int          `msg:"6,omitempty"`
}

// Group returns a group that has not been swept, or nil.
func (s *State) Group(id order.ID) *Group {
	return store.Get[Group](s.store, store.Groups, numberKey(id))
}

// NoGroup is the one answer for a group that does not exist and for other people's.
func NoGroup(id string) error {
	return refusal.New(refusal.NotFound, "id: there is no group %.40q; it may have expired, or have a new invitation", id)
}

// MemberOf is nil for a stranger.
func (g *Group) MemberOf(customerID string) *GroupMember {
	if i := slices.IndexFunc(g.Members, func(m GroupMember) bool { return m.Member.CustomerID == customerID }); i >= 0 {
		return &g.Members[i]
	}
	return nil
}

// Cart is everybody's lines together.
func (g *Group) Cart() *order.Cart {
	cart := &order.Cart{Address: g.Address, DeliverAt: g.DeliverAt}
	for i := range g.Members {
		cart.Lines = append(cart.Lines, g.Members[i].Lines...)
	}
	return cart
}

func (g *Group) sweep() deadline { return deadline{at: g.ExpiresAt, order: g.ID} }

func (s *State) indexGroup(group *Group) {
	s.sweeps.Set(group.sweep())
	s.groupsOf.add(group.Members[0].Member.CustomerID, 1)
}

func (s *State) dropGroup(group *Group) {
	s.store.Delete(store.Groups, numberKey(group.ID))
	s.sweeps.Delete(group.sweep())
	s.groupsOf.add(group.Members[0].Member.CustomerID, -1)
}

func (g *Group) admit(customerID, name string) {
	g.LastNumber++
	g.Members = append(g.Members, GroupMember{Member: order.Member{Number: g.LastNumber, CustomerID: customerID, Name: name, PaidBy: order.Host}})
}

// openGroup returns a copy of a group that can still change, for a member or somebody invited.
func (t *txn) openGroup(id order.ID, invitation string) (*Group, error) {
	stored := t.Group(id)
	switch {
	case stored == nil || t.now >= stored.ExpiresAt || stored.MemberOf(t.Actor.ID) == nil && invitation != stored.Invitation:
		return nil, NoGroup(id.String())
	case stored.OrderID != 0 && !t.Order(stored.OrderID).EndedUnpaid():
		refused := refusal.New(refusal.QuoteUsed, "id: the group has already become order %s", stored.OrderID)
		refused.OrderID = stored.OrderID.String()
		return nil, refused
	}
	group := *stored
	group.Members = slices.Clone(group.Members)
	if group.OrderID != 0 { // one declined card must not cost everybody their cart
		group.OrderID, group.Version = 0, group.Version+1
	}
	return &group, nil
}

func (t *txn) putGroup(group *Group) {
	t.later(func() { t.store.Put(store.Groups, numberKey(group.ID), group) })
}

func (t *txn) tellMembership(group *Group, member order.Member) {
	t.outcome.Membership = &Membership{GroupID: group.ID, Version: group.Version, Member: member.Number, PaidBy: member.PaidBy, ExpiresAt: group.ExpiresAt}
	if member.Number == order.Host {
		t.outcome.Membership.Invitation = group.Invitation
	}
}

// OpenGroup starts a group, with the actor as its host.
type OpenGroup struct {
	Address   order.Address `msg:"1"`
	DeliverAt logtime.Time  `msg:"2,omitempty"`
	Name      string        `msg:"3,omitempty"`
}

func (c *OpenGroup) check() error {
	var checker refusal.Checker
	c.Address.Check(&checker)
	checker.Text("name", c.Name, maxMemberName)
	return checker.Err()
}

func (c *OpenGroup) apply(t *txn) error {
	if err := t.checkInCity(); err != nil {
		return err
	}
	if err := t.checkDeliverAt(c.DeliverAt); err != nil {
		return err
	}
	if most := t.Rules().MaxPlansPerCustomer; t.groupsOf[t.Actor.ID] >= most {
		return refusal.New(refusal.AtCapacity, "a customer may host %d groups at a time; close one, or let it expire", most)
	}
	group := &Group{ID: t.nextID(), Version: 1, Invitation: t.Survey.Invitation, Address: c.Address, DeliverAt: c.DeliverAt}
	group.ExpiresAt = max(t.now.Plus(t.Rules().GroupSeconds), c.DeliverAt)
	group.admit(t.Actor.ID, c.Name)
	t.later(func() { t.indexGroup(group) })
	t.putGroup(group)
	t.tellMembership(group, group.Members[0].Member)
	return nil
}

// JoinGroup takes up an invitation. For a member it changes nothing.
type JoinGroup struct {
	ID         order.ID `msg:"1"`
	Invitation string   `msg:"2"`
	Name       string   `msg:"3,omitempty"`
}

func (c *JoinGroup) check() error {
	var checker refusal.Checker
	checker.Name("invitation", c.Invitation, 100)
	checker.Text("name", c.Name, maxMemberName)
	return checker.Err()
}

func (c *JoinGroup) apply(t *txn) error {
	group, err := t.openGroup(c.ID, c.Invitation)
	if err != nil {
		return err
	}
	if group.MemberOf(t.Actor.ID) == nil {
		if len(group.Members) == maxMembers {
			return refusal.New(refusal.TooLarge, "id: a group has at most %d members", maxMembers)
		}
		// The version stays, so that somebody who only looks in spoils no quote.
		group.admit(t.Actor.ID, c.Name)
		t.putGroup(group)
	}
	t.tellMembership(group, group.MemberOf(t.Actor.ID).Member)
	return nil
}

// RemoveMember is a guest leaving, or the host showing one out, which also changes the
// invitation. A host who leaves closes the group.
type RemoveMember struct {
	ID     order.ID `msg:"1"`
	Member int      `msg:"2"`
}

func (*RemoveMember) check() error { return nil }

func (c *RemoveMember) apply(t *txn) error {
	group, err := t.openGroup(c.ID, "")
	if err != nil {
		return err
	}
	caller := group.MemberOf(t.Actor.ID).Member
	i := slices.IndexFunc(group.Members, func(m GroupMember) bool { return m.Member.Number == c.Member })
	switch {
	case i < 0:
		return refusal.New(refusal.NotFound, "member: the group has no such member")
	case caller.Number != c.Member && caller.Number != order.Host:
		return refusal.New(refusal.Forbidden, "member: only the host may remove somebody else")
	case c.Member == order.Host:
		t.later(func() { t.dropGroup(group) })
		group.Invitation = ""
	default:
		if group.Members = slices.Delete(group.Members, i, i+1); caller.Number == order.Host {
			group.Invitation = t.Survey.Invitation
		}
		t.putGroup(group)
	}
	group.Version++
	t.tellMembership(group, caller)
	return nil
}
