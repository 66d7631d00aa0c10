package raftfsm

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// PutGroupItems replaces the actor's lines in a group's cart. A guest who names a card pays
// for them, and the host pays for one who does not.
type PutGroupItems struct {
	ID       order.ID         `msg:"1"`
	Lines    []order.CartLine `msg:"2"`
	MethodID string           `msg:"3,omitempty"`
	SaveCard bool             `msg:"4,omitempty"`
	SameCard bool             `msg:"5,omitempty"` // they pay as they said before
}

func (c *PutGroupItems) check() error {
	var checker refusal.Checker
	order.CheckLines(&checker, c.Lines)
	checker.Text("paymentMethodId", c.MethodID, maxProviderID)
	return checker.Err()
}

func (c *PutGroupItems) apply(t *txn) error {
	group, err := t.openGroup(c.ID, "")
	if err != nil {
		return err
	}
	mine := group.MemberOf(t.Actor.ID)
	number := mine.Member.Number
	if number == order.Host && c.MethodID != "" {
		return refusal.New(refusal.InvalidRequest, "paymentMethodId: the host gives theirs when placing the order")
	}
	if mine.Lines = slices.Clone(c.Lines); !c.SameCard {
		mine.MethodID, mine.SaveCard = c.MethodID, c.SaveCard
	}
	if mine.Member.PaidBy = order.Host; mine.MethodID != "" {
		mine.Member.PaidBy = number
	}
	for i := range mine.Lines {
		mine.Lines[i].Member = number
	}
	if mine.Subtotal, err = t.subtotalOf(mine.Lines); err != nil {
		return err
	}
	whole := group.Cart()
	if len(whole.Lines) > order.MaxCartLines {
		return refusal.New(refusal.TooLarge, "items: the group's cart would have %d lines, and the limit is %d", len(whole.Lines), order.MaxCartLines)
	}
	if err := t.checkShops(whole); err != nil {
		return err
	}
	group.Version++
	t.putGroup(group)
	t.tellMembership(group, mine.Member)
	return nil
}

// subtotalOf prices one member's lines, so that a mistake is refused to whoever made it, and not later to the host.
func (t *txn) subtotalOf(lines []order.CartLine) (int64, error) {
	if len(lines) == 0 {
		return 0, nil
	}
	cart := &order.Cart{Lines: lines}
	sellers, err := t.sellers(cart)
	if err != nil {
		return 0, err
	}
	plan, err := order.NewPlan(cart, sellers, nil, t.Rules())
	for i := 0; err == nil && i < len(plan.Parts); i++ {
		err = t.checkServing(t.Restaurant(plan.Parts[i].RestaurantID), &plan.Parts[i], max(t.Survey.StartAt, t.now))
	}
	return plan.Sums().Subtotal, err
}

// QuoteGroup is the host's quote for a group's cart.
type QuoteGroup struct {
	ID           order.ID `msg:"1"`
	Coupon       string   `msg:"2,omitempty"`
	Tip          int64    `msg:"3,omitempty"`
	AllOrNothing bool     `msg:"4,omitempty"`
}

func (c *QuoteGroup) check() error {
	var checker refusal.Checker
	order.CheckExtras(&checker, c.Coupon, c.Tip)
	return checker.Err()
}

func (c *QuoteGroup) apply(t *txn) error {
	group, err := t.openGroup(c.ID, "")
	if err != nil {
		return err
	}
	cart := group.Cart()
	cart.Coupon, cart.Tip, cart.AllOrNothing = c.Coupon, c.Tip, c.AllOrNothing
	switch {
	case group.MemberOf(t.Actor.ID).Member.Number != order.Host:
		return refusal.New(refusal.Forbidden, "id: only the group's host may check out")
	case len(cart.Lines) == 0:
		return refusal.New(refusal.WrongState, "id: nobody has put anything in the group's cart yet")
	case slices.ContainsFunc(cart.Lines, func(line order.CartLine) bool { return t.Survey.reach(line.RestaurantID) == nil }):
		return refusal.New(refusal.WrongState, "id: the group's cart changed while it was being priced; ask again")
	}
	party := &order.Party{GroupID: group.ID, Version: group.Version}
	for i := range group.Members {
		if member := &group.Members[i]; i == 0 || len(member.Lines) > 0 {
			party.Members = append(party.Members, member.Member)
		}
	}
	if err := t.keepQuote(cart, party); err != nil {
		return err
	}
	group.QuoteID = t.outcome.Quote.ID
	t.putGroup(group)
	return nil
}

// closeGroup makes a quote its group's order, unless somebody has changed their mind since.
func (t *txn) closeGroup(quote *order.Quote) (*Group, error) {
	if quote.Party == nil {
		return &Group{}, nil
	}
	if stored := t.Group(quote.Party.GroupID); stored == nil || t.now >= stored.ExpiresAt {
		return nil, refusal.New(refusal.QuoteExpired, "quoteId: its group has expired, or was closed")
	}
	group, err := t.openGroup(quote.Party.GroupID, "")
	if err != nil {
		return nil, err
	}
	if group.Version != quote.Party.Version {
		return nil, refusal.New(refusal.WrongState, "quoteId: the group's cart has changed since this quote; ask for a new one")
	}
	group.OrderID = quote.ID
	t.putGroup(group)
	return group, nil
}
