// Package pricing splits and prices a cart on the leader, before its command enters the log.
//
// [Read] takes what pricing needs from the state, and [Inputs.Price] does the work once the state's lock is free.
// The result travels in the command's survey. No apply calls this package, so a change here needs no new version
// of the cell. The arithmetic is in order.NewPlan.
package pricing

import (
	"cmp"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// Inputs is all that a price depends on, as it stood at one moment.
type Inputs struct {
	// Cart is nil if the command has none to price.
	Cart *order.Cart

	now          logtime.Time
	cityID       string
	rules        *rules.Rules // nil if the leader is not to price the cart
	rulesVersion int
	sellers      []order.Seller // those of the cart's restaurants that exist
	coupon       *catalog.Coupon
	group        *state.Group // if the cart is the whole of one
	subtotalOnly bool
}

// Read gathers the inputs of a command that has passed command.Check. They stay valid after the view is gone.
func Read(v *state.View, c command.Command, now logtime.Time) *Inputs {
	in := &Inputs{now: now}
	in.readCart(v, c)
	if in.Cart == nil || v.Version() == state.Version1 { // a cell of version 1 prices in the apply
		return in
	}
	in.cityID = v.City().ID
	in.rules = v.Rules()
	in.rulesVersion = v.RulesVersion()
	in.coupon = v.CouponTerms(in.Cart.Coupon)
	ids := in.Cart.RestaurantIDs()
	// A menu may have to be read from the disk, so none is read for a cart that names too many.
	needsMenus := int64(len(ids)) <= in.rules.MaxChildren
	for _, id := range ids {
		restaurant := v.Restaurant(id)
		if restaurant == nil {
			continue
		}
		seller := order.Seller{Restaurant: restaurant}
		if needsMenus {
			seller.Menu = v.Menu(id, restaurant.MenuVersion)
			seller.BusySeconds = v.BusySeconds(restaurant, now)
		}
		in.sellers = append(in.sellers, seller)
	}
	return in
}

// readCart takes a group that does not exist for an empty one, and leaves it to the apply to refuse.
func (in *Inputs) readCart(v *state.View, c command.Command) {
	switch c := c.(type) {
	case *command.MakeQuote:
		in.Cart = &c.Cart
	case *command.Place:
		in.Cart = c.Cart
	case *command.PutGroupItems:
		group := cmp.Or(v.Group(c.ID), &state.Group{})
		in.Cart = &order.Cart{Lines: c.Lines, Address: group.Address, DeliverAt: group.DeliverAt}
		in.subtotalOnly = true
	case *command.QuoteGroup:
		in.group = cmp.Or(v.Group(c.ID), &state.Group{})
		in.Cart = c.CartOf(in.group)
	}
}
