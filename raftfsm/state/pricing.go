package state

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

// The leader prices a cart from these, and the apply reads them again, so both must read them alike.

// CouponTerms returns the terms of a cart's coupon, or nil if the code is blank or there is no such coupon.
func (c *coupons) CouponTerms(code string) *catalog.Coupon {
	if catalog.CouponCode(code) == "" {
		return nil
	}
	coupon := c.Coupon(code)
	if coupon == nil {
		return nil
	}
	return &coupon.Terms
}

// AtQuote returns the group as a quote keeps it: the host, and the guests who have put something in the cart.
func (g *Group) AtQuote() *order.GroupAtQuote {
	party := &order.GroupAtQuote{GroupID: g.ID, Version: g.Version}
	for i := range g.Members {
		member := &g.Members[i]
		isHost := i == 0
		if isHost || len(member.Lines) > 0 {
			party.Members = append(party.Members, member.Member)
		}
	}
	return party
}
