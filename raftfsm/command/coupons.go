package command

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// PutCoupon adds a coupon, or replaces its terms. Its uses so far still count.
type PutCoupon struct {
	Code  string         `msg:"1"`
	Terms catalog.Coupon `msg:"2"`
}

var _ = register[PutCoupon](15)

func (c *PutCoupon) check() error {
	var checker refusal.Checker
	catalog.CheckCouponCode(&checker, c.Code)
	c.Terms.Check(&checker)
	return checker.Err()
}

func (c *PutCoupon) apply(t *txn) error {
	if id := c.Terms.RestaurantID; id != "" && t.Restaurant(id) == nil {
		return state.NoRestaurant("restaurantId", id)
	}
	next := &state.Coupon{Code: catalog.CouponCode(c.Code), Terms: c.Terms}
	if current := t.Coupon(c.Code); current != nil {
		next.Uses = current.Uses
	}
	t.PutCoupon(next)
	t.outcome.Coupon = next
	return nil
}

// usableCoupon returns a coupon, unless it has expired or the actor may not use it again.
func (t *txn) usableCoupon(code string) (*state.Coupon, error) {
	coupon := t.Coupon(code)
	if coupon == nil {
		return nil, refusal.New(refusal.CouponInvalid, "coupon: there is no coupon %q", code)
	}
	switch terms := &coupon.Terms; {
	case coupon.Retired:
		return nil, refusal.New(refusal.CouponInvalid, "coupon: %s has been withdrawn", coupon.Code)
	case terms.ExpiresAt != 0 && t.Now() >= terms.ExpiresAt:
		return nil, refusal.New(refusal.CouponInvalid, "coupon: %s expired at %s", coupon.Code, terms.ExpiresAt)
	case terms.MaxUses != 0 && coupon.Uses >= terms.MaxUses:
		return nil, refusal.New(refusal.CouponExhausted, "coupon: %s has been used up", coupon.Code)
	case terms.MaxUsesPerCustomer != 0 && t.CouponUsesBy(coupon.Code, t.Actor.ID) >= terms.MaxUsesPerCustomer:
		return nil, refusal.New(refusal.CouponExhausted, "coupon: you have used %s as often as it allows", coupon.Code)
	}
	return coupon, nil
}

// checkCoupon refuses a cart that names a coupon which the actor cannot use.
func (t *txn) checkCoupon(cart *order.Cart) error {
	if catalog.CouponCode(cart.Coupon) == "" {
		return nil
	}
	_, err := t.usableCoupon(cart.Coupon)
	return err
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
	o.CouponCounted = t.Version() != state.Version1 || coupon.Terms.MaxUsesPerCustomer != 0
	t.CountCouponUse(o)
	return nil
}
