package command

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	maxMembers    = 50
	maxMemberName = 100
)

// Membership is where a command left a group and its caller.
type Membership struct {
	GroupID    order.ID     `msg:"1"`
	Version    int          `msg:"2"`
	Member     int          `msg:"3"`
	ExpiresAt  logtime.Time `msg:"4"`
	Invitation string       `msg:"5,omitempty"` // only for the host
	PaidBy     int          `msg:"6,omitempty"`
}

func membershipOf(group *state.Group, member order.Member) *Membership {
	membership := &Membership{
		GroupID:   group.ID,
		Version:   group.Version,
		Member:    member.Number,
		PaidBy:    member.PaidBy,
		ExpiresAt: group.ExpiresAt,
	}
	if member.Number == order.Host {
		membership.Invitation = group.Invitation
	}
	return membership
}

func addMember(group *state.Group, customerID, name string) {
	group.LastNumber++
	member := order.Member{Number: group.LastNumber, CustomerID: customerID, Name: name, PaidBy: order.Host}
	group.Members = append(group.Members, state.GroupMember{Member: member})
}

// copyOfGroup returns a copy of a group to change and pass to PutGroup. It refuses a group that
// can change no more, and an actor who is not a member and does not have the invitation.
func (t *txn) copyOfGroup(id order.ID, invitation string) (*state.Group, error) {
	stored := t.Group(id)
	switch {
	case stored == nil || t.Now() >= stored.ExpiresAt:
		return nil, state.NoGroup(id.String())
	case stored.MemberOf(t.Actor.ID) == nil && invitation != stored.Invitation:
		return nil, state.NoGroup(id.String())
	case stored.OrderID != 0 && !t.Order(stored.OrderID).EndedUnpaid():
		refused := refusal.New(refusal.QuoteUsed, "id: the group has already become order %s", stored.OrderID)
		refused.OrderID = stored.OrderID.String()
		return nil, refused
	}
	group := *stored
	group.Members = slices.Clone(group.Members)
	// A group whose order ended unpaid opens again, since one declined card must not cost everybody their cart.
	if group.OrderID != 0 {
		group.OrderID = 0
		group.Version++
	}
	return &group, nil
}

// OpenGroup starts a group, with the actor as its host.
type OpenGroup struct {
	Address   order.Address `msg:"1"`
	DeliverAt logtime.Time  `msg:"2,omitempty"`
	Name      string        `msg:"3,omitempty"`
}

var _ = register[OpenGroup](23)

func (c *OpenGroup) check() error {
	var checker refusal.Checker
	c.Address.Check(&checker)
	checker.Text("name", c.Name, maxMemberName)
	return checker.Err()
}

func (c *OpenGroup) apply(t *txn) error {
	if err := t.checkMayOrder(t.Actor.ID, false); err != nil {
		return err
	}
	if err := t.checkInCity(); err != nil {
		return err
	}
	if err := t.checkDeliverAt(c.DeliverAt); err != nil {
		return err
	}
	if most := t.Rules().MaxPlansPerCustomer; t.GroupsHostedBy(t.Actor.ID) >= most {
		return refusal.New(refusal.AtCapacity, "a customer may host %d groups at a time; close one, or let it expire", most)
	}
	group := &state.Group{
		ID:         t.TakeID(),
		Version:    1,
		Invitation: t.Survey.Invitation,
		ExpiresAt:  max(t.Now().Plus(t.Rules().GroupSeconds), c.DeliverAt),
		Address:    c.Address,
		DeliverAt:  c.DeliverAt,
	}
	addMember(group, t.Actor.ID, c.Name)
	t.PutGroup(group)
	t.outcome.Membership = membershipOf(group, group.Members[0].Member)
	return nil
}

// JoinGroup takes up an invitation. For somebody who is a member already, it changes nothing.
type JoinGroup struct {
	ID         order.ID `msg:"1"`
	Invitation string   `msg:"2"`
	Name       string   `msg:"3,omitempty"`
}

var _ = register[JoinGroup](24)

func (c *JoinGroup) check() error {
	var checker refusal.Checker
	checker.Name("invitation", c.Invitation, 100)
	checker.Text("name", c.Name, maxMemberName)
	return checker.Err()
}

func (c *JoinGroup) apply(t *txn) error {
	group, err := t.copyOfGroup(c.ID, c.Invitation)
	if err != nil {
		return err
	}
	if group.MemberOf(t.Actor.ID) == nil {
		if len(group.Members) == maxMembers {
			return refusal.New(refusal.TooLarge, "id: a group has at most %d members", maxMembers)
		}
		if err := t.checkMayJoinGroup(); err != nil {
			return err
		}
		// The version stays, so that somebody who joins and orders nothing does not make a quote stale.
		addMember(group, t.Actor.ID, c.Name)
		t.PutGroup(group)
	}
	t.outcome.Membership = membershipOf(group, group.MemberOf(t.Actor.ID).Member)
	return nil
}

// RemoveMember is a guest leaving, or the host removing one, which also changes the
// invitation. A host who leaves closes the group.
type RemoveMember struct {
	ID     order.ID `msg:"1"`
	Member int      `msg:"2"`
}

var _ = register[RemoveMember](25)

func (*RemoveMember) check() error { return nil }

func (c *RemoveMember) apply(t *txn) error {
	group, err := t.copyOfGroup(c.ID, "")
	if err != nil {
		return err
	}
	caller := group.MemberOf(t.Actor.ID).Member
	i := slices.IndexFunc(group.Members, func(m state.GroupMember) bool { return m.Member.Number == c.Member })
	if i < 0 {
		return refusal.New(refusal.NotFound, "member: the group has no such member")
	}
	if caller.Number != c.Member && caller.Number != order.Host {
		return refusal.New(refusal.Forbidden, "member: only the host may remove somebody else")
	}
	group.Version++
	if c.Member == order.Host {
		group.Invitation = ""
		t.DeleteGroup(group)
	} else {
		group.Members = slices.Delete(group.Members, i, i+1)
		if caller.Number == order.Host {
			group.Invitation = t.Survey.Invitation
		}
		t.PutGroup(group)
	}
	t.outcome.Membership = membershipOf(group, caller)
	return nil
}
