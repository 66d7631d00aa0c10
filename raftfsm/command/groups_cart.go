package command

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// PutGroupItems replaces the actor's lines in a group's cart. A guest who names a card pays
// for their own lines, and the host pays for a guest who does not.
type PutGroupItems struct {
	ID       order.ID         `msg:"1"`
	Lines    []order.CartLine `msg:"2"`
	MethodID string           `msg:"3,omitempty"`
	SaveCard bool             `msg:"4,omitempty"`
	SameCard bool             `msg:"5,omitempty"` // they pay as they said before
}

var _ = register[PutGroupItems](26)

func (c *PutGroupItems) check() error {
	if c.MethodID == order.CashMethod {
		return refusal.New(refusal.CashNotTaken, "paymentMethodId: only the host can pay in cash, and says so when placing the order")
	}
	var checker refusal.Checker
	order.CheckLines(&checker, c.Lines)
	checker.Text("paymentMethodId", c.MethodID, maxProviderID)
	return checker.Err()
}

func (c *PutGroupItems) apply(t *txn) error {
	group, err := t.copyOfGroup(c.ID, "")
	if err != nil {
		return err
	}
	caller := group.MemberOf(t.Actor.ID)
	number := caller.Member.Number
	if number == order.Host && c.MethodID != "" {
		return refusal.New(refusal.InvalidRequest, "paymentMethodId: the host gives theirs when placing the order")
	}
	if !c.SameCard {
		caller.MethodID = c.MethodID
		caller.SaveCard = c.SaveCard
	}
	caller.Member.PaidBy = order.Host
	if caller.MethodID != "" {
		caller.Member.PaidBy = number
	}
	if len(c.Lines) > 0 {
		if err := t.checkMayOrder(t.Actor.ID, caller.MethodID != ""); err != nil {
			return err
		}
	}
	caller.Lines = slices.Clone(c.Lines)
	for i := range caller.Lines {
		caller.Lines[i].Member = number
	}
	caller.Subtotal, err = t.subtotalOf(caller.Lines)
	if err != nil {
		return err
	}
	whole := group.Cart()
	if len(whole.Lines) > order.MaxCartLines {
		return refusal.New(refusal.TooLarge, "items: the group's cart would have %d lines, and the limit is %d",
			len(whole.Lines), order.MaxCartLines)
	}
	if err := whole.CheckRestaurantCount(t.Rules().MaxChildren); err != nil {
		return err
	}
	if err := t.checkGroupSize(group); err != nil {
		return err
	}
	group.Version++
	t.PutGroup(group)
	t.outcome.Membership = membershipOf(group, caller.Member)
	return nil
}

// subtotalOf returns the price of one member's lines. They are priced and checked
// now, so that a mistake is refused to whoever made it, and not later to the host.
func (t *txn) subtotalOf(lines []order.CartLine) (int64, error) {
	if len(lines) == 0 {
		return 0, nil
	}
	cart := &order.Cart{Lines: lines}
	startAt := max(t.Survey.StartAt, t.Now())
	if t.Version() == state.Version1 {
		return t.subtotalInVersion1(cart, startAt)
	}
	priced, err := t.currentPricing(cart, nil)
	if err != nil {
		return 0, err
	}
	for i := range lines {
		restaurant := t.Restaurant(lines[i].RestaurantID)
		if err := cmp.Or(t.checkOpen(restaurant, startAt), checkInStock(restaurant, lines[i].ItemID, startAt)); err != nil {
			return 0, err
		}
	}
	return priced.Subtotal, nil
}

// QuoteGroup is the host asking for a quote for a group's cart.
type QuoteGroup struct {
	ID           order.ID `msg:"1"`
	Coupon       string   `msg:"2,omitempty"`
	Tip          int64    `msg:"3,omitempty"`
	AllOrNothing bool     `msg:"4,omitempty"`
}

var _ = register[QuoteGroup](27)

func (c *QuoteGroup) check() error {
	var checker refusal.Checker
	order.CheckExtras(&checker, c.Coupon, c.Tip)
	return checker.Err()
}

// CartOf returns the cart that the command asks a price for.
func (c *QuoteGroup) CartOf(group *state.Group) *order.Cart {
	cart := group.Cart()
	cart.Coupon = c.Coupon
	cart.Tip = c.Tip
	cart.AllOrNothing = c.AllOrNothing
	return cart
}

func (c *QuoteGroup) apply(t *txn) error {
	group, err := t.copyOfGroup(c.ID, "")
	if err != nil {
		return err
	}
	cart := c.CartOf(group)
	switch {
	case group.MemberOf(t.Actor.ID).Member.Number != order.Host:
		return refusal.New(refusal.Forbidden, "id: only the group's host may check out")
	case len(cart.Lines) == 0:
		return refusal.New(refusal.WrongState, "id: nobody has put anything in the group's cart yet")
	}
	if err := t.keepQuote(cart, group.AtQuote()); err != nil {
		return err
	}
	group.QuoteID = t.outcome.Quote.ID
	t.PutGroup(group)
	return nil
}

// closeGroup makes a quote its group's order, unless the cart has changed since.
// For a quote that is not a group's, it returns an empty group.
func (t *txn) closeGroup(quote *order.Quote) (*state.Group, error) {
	if quote.Party == nil {
		return &state.Group{}, nil
	}
	if stored := t.Group(quote.Party.GroupID); stored == nil || t.Now() >= stored.ExpiresAt {
		return nil, refusal.New(refusal.QuoteExpired, "quoteId: its group has expired, or was closed")
	}
	group, err := t.copyOfGroup(quote.Party.GroupID, "")
	if err != nil {
		return nil, err
	}
	if group.Version != quote.Party.Version {
		return nil, refusal.New(refusal.WrongState, "quoteId: the group's cart has changed since this quote; ask for a new one")
	}
	group.OrderID = quote.ID
	t.PutGroup(group)
	return group, nil
}
