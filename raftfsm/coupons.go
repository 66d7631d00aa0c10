package raftfsm

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// Coupon is a coupon with the number of orders that hold a use of it.
type Coupon struct {
	Code  string         `msg:"1"`
	Terms catalog.Coupon `msg:"2"`
	Uses  int64          `msg:"3,omitempty"`
}

// uses is one customer's count of one coupon.
type uses int64

// Coupon returns a coupon however its code is typed, or nil.
func (s *State) Coupon(code string) *Coupon {
	return store.Get[Coupon](s.store, store.Coupons, catalog.CouponCode(code))
}

func usesKey(code, customerID string) string { return code + "\x00" + customerID }

func (s *State) usesBy(code, customerID string) int64 {
	if count := store.Get[uses](s.store, store.CouponUses, usesKey(code, customerID)); count != nil {
		return int64(*count)
	}
	return 0
}

// PutCoupon adds a coupon, or replaces its terms. Its uses so far still count.
type PutCoupon struct {
	Code  string         `msg:"1"`
	Terms catalog.Coupon `msg:"2"`
}

func (c *PutCoupon) check() error {
	var checker refusal.Checker
	checker.Slug("code", c.Code)
	c.Terms.Check(&checker)
	return checker.Err()
}

func (c *PutCoupon) apply(t *txn) error {
	if id := c.Terms.RestaurantID; id != "" && t.Restaurant(id) == nil {
		return NoRestaurant("restaurantId", id)
	}
	next := &Coupon{Code: catalog.CouponCode(c.Code), Terms: c.Terms}
	if current := t.Coupon(c.Code); current != nil {
		next.Uses = current.Uses
	}
	t.later(func() { t.store.Put(store.Coupons, next.Code, next) })
	t.outcome.Coupon = next
	return nil
}

// usableCoupon returns the coupon if the actor may use it now.
func (t *txn) usableCoupon(code string) (*Coupon, error) {
	coupon := t.Coupon(code)
	if coupon == nil {
		return nil, refusal.New(refusal.CouponInvalid, "coupon: there is no coupon %q", code)
	}
	switch terms := &coupon.Terms; {
	case terms.ExpiresAt != 0 && t.now >= terms.ExpiresAt:
		return nil, refusal.New(refusal.CouponInvalid, "coupon: %s expired at %s", coupon.Code, terms.ExpiresAt)
	case terms.MaxUses != 0 && coupon.Uses >= terms.MaxUses:
		return nil, refusal.New(refusal.CouponExhausted, "coupon: %s has been used up", coupon.Code)
	case terms.MaxUsesPerCustomer != 0 && t.usesBy(coupon.Code, t.Actor.ID) >= terms.MaxUsesPerCustomer:
		return nil, refusal.New(refusal.CouponExhausted, "coupon: you have used %s as often as it allows", coupon.Code)
	}
	return coupon, nil
}

// couponFor returns the terms of a cart's coupon, or nil if it has none.
func (t *txn) couponFor(cart *order.Cart) (*catalog.Coupon, error) {
	if catalog.CouponCode(cart.Coupon) == "" {
		return nil, nil
	}
	coupon, err := t.usableCoupon(cart.Coupon)
	if err != nil {
		return nil, err
	}
	for i := range cart.Lines {
		if coupon.Terms.Covers(cart.Lines[i].RestaurantID) {
			return &coupon.Terms, nil
		}
	}
	return nil, refusal.New(refusal.CouponInvalid, "coupon: %s holds only at %s, and the cart has nothing from there", coupon.Code, coupon.Terms.RestaurantID)
}

// useCoupon counts a use for an order that is being placed.
func (t *txn) useCoupon(o *order.Order) error {
	if o.Quote.Plan.Coupon == "" {
		return nil
	}
	coupon, err := t.usableCoupon(o.Quote.Plan.Coupon)
	if err != nil {
		return err
	}
	// A count for each customer has a random key, so it is kept only where it is needed.
	o.CouponCounted = coupon.Terms.MaxUsesPerCustomer != 0
	t.later(func() { t.countUse(o, +1) })
	return nil
}

// returnCoupon gives back the use of an order that has just come to nothing.
func (s *State) returnCoupon(change *order.Change) {
	if o := change.Order; o.Quote.Plan.Coupon != "" && change.Before != nil && !change.Before.CouponUnused() && o.CouponUnused() {
		s.countUse(o, -1)
	}
}

func (s *State) countUse(o *order.Order, by int64) {
	coupon := *s.Coupon(o.Quote.Plan.Coupon)
	coupon.Uses += by
	s.store.Put(store.Coupons, coupon.Code, &coupon)
	if customer := o.Quote.CustomerID; o.CouponCounted {
		s.store.Put(store.CouponUses, usesKey(coupon.Code, customer), new(uses(s.usesBy(coupon.Code, customer)+by)))
	}
}
