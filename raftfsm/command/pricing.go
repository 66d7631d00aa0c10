package command

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Pricing is what the leader made of a cart, in the package pricing. It has a plan, a subtotal or a refusal.
type Pricing struct {
	Basis    Basis          `msg:"1"`
	Plan     *order.Plan    `msg:"2,omitempty"`
	Subtotal int64          `msg:"3,omitempty"` // of a member's lines in a group, which need no plan yet
	Refusal  *refusal.Error `msg:"4,omitempty"`
}

// Basis is what a Pricing relied on. Any of it may change before the command is applied.
type Basis struct {
	RulesVersion int               `msg:"1"`
	Menus        []refusal.MenuRef `msg:"2"`
	Coupon       *catalog.Coupon   `msg:"3,omitempty"` // its terms, since a coupon has no version
	GroupVersion int               `msg:"4,omitempty"` // if the cart is the whole of a group's
}

// ErrStalePricing answers a command whose Pricing no longer holds. The command leaves
// nothing behind, not even a receipt, so the leader can price it and propose it again.
var ErrStalePricing = refusal.New(refusal.Unavailable, "items: their prices kept changing while they were worked out; try again")

// currentPricing returns the leader's pricing of a cart, unless that is stale or a refusal.
// party is nil unless the cart is a group's.
func (t *txn) currentPricing(cart *order.Cart, party *order.GroupAtQuote) (*Pricing, error) {
	priced := t.Survey.Pricing
	// A command has no pricing if the cell was still at version 1 when it was surveyed.
	if priced == nil || !t.stillHolds(&priced.Basis, cart, party) {
		return nil, ErrStalePricing
	}
	if err := t.checkInCity(); err != nil {
		return nil, err
	}
	if priced.Refusal != nil {
		return nil, priced.Refusal
	}
	return priced, nil
}

func (t *txn) stillHolds(basis *Basis, cart *order.Cart, party *order.GroupAtQuote) bool {
	if basis.RulesVersion != t.RulesVersion() {
		return false
	}
	if party != nil && basis.GroupVersion != t.Group(party.GroupID).Version {
		return false
	}
	for _, menu := range basis.Menus {
		restaurant := t.Restaurant(menu.RestaurantID)
		if restaurant == nil || restaurant.MenuVersion != menu.Version {
			return false
		}
	}
	coupon := t.CouponTerms(cart.Coupon)
	if coupon == nil || basis.Coupon == nil {
		return coupon == basis.Coupon
	}
	return *coupon == *basis.Coupon
}

// WithoutPricedLines returns a command as it is logged. A cart that the leader has priced loses its lines, since the
// plan has them all, and the log would hold them twice. From version 2 on, an apply must read them from the plan.
func WithoutPricedLines(c Command, survey *Survey) Command {
	if survey.Pricing == nil {
		return c
	}
	switch c := c.(type) {
	case *MakeQuote:
		logged := *c
		logged.Cart.Lines = nil
		return &logged
	case *Place:
		logged := *c
		logged.Cart = new(*c.Cart)
		logged.Cart.Lines = nil
		return &logged
	default:
		return c
	}
}
