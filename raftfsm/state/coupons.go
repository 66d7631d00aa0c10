package state

import (
	"iter"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// coupons holds the coupons, and how often each has been used.
type coupons struct {
	*shared
}

func usesKey(code, customerID string) string { return code + "\x00" + customerID }

// Coupon returns a coupon, however its code is typed, or nil.
func (c *coupons) Coupon(code string) *Coupon {
	return store.Get[Coupon](c.store, store.Coupons, catalog.CouponCode(code))
}

// CouponsFrom yields the coupons in the order of their codes, from a code on.
func (c *coupons) CouponsFrom(code string) iter.Seq[*Coupon] {
	return func(yield func(*Coupon) bool) {
		for _, value := range c.store.Scan(store.Coupons, code) {
			if !yield(store.Decode[Coupon](value)) {
				return
			}
		}
	}
}

// CouponUsesBy returns how often a customer has used a coupon.
func (c *coupons) CouponUsesBy(code, customerID string) int64 {
	if count := store.Get[couponUses](c.store, store.CouponUses, usesKey(code, customerID)); count != nil {
		return int64(*count)
	}
	return 0
}

// returnIfUnused gives back the use of a coupon whose order has just come to nothing.
func (c *coupons) returnIfUnused(change *order.Change) {
	o := change.Order
	if o.Quote.Plan.Coupon == "" || change.Before == nil {
		return
	}
	if !change.Before.CouponUnused() && o.CouponUnused() {
		c.countUse(o, -1)
	}
}

func (c *coupons) countUse(o *order.Order, by int64) {
	coupon := *c.Coupon(o.Quote.Plan.Coupon)
	coupon.Uses += by
	c.store.Put(store.Coupons, coupon.Code, &coupon)
	if c.countsUseBy(o) {
		c.countCustomersUse(o, by)
	}
}

func (c *coupons) countCustomersUse(o *order.Order, by int64) {
	code, customerID := catalog.CouponCode(o.Quote.Plan.Coupon), o.Quote.CustomerID
	// The recount passes over an order that is set aside, which may give its use back later.
	uses := couponUses(max(c.CouponUsesBy(code, customerID)+by, 0))
	c.store.Put(store.CouponUses, usesKey(code, customerID), &uses)
}

// PutCoupon adds or replaces a coupon.
func (t *Txn) PutCoupon(coupon *Coupon) {
	t.OnCommit(func() { t.store.Put(store.Coupons, coupon.Code, coupon) })
}

// CountCouponUse counts one use of the coupon of an order that is being placed.
func (t *Txn) CountCouponUse(o *order.Order) {
	t.OnCommit(func() { t.coupons.countUse(o, +1) })
}
