package httpd

import (
	"cmp"
	"net/url"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.PutCoupon, putCoupon)
	handle(api.GetCoupon, getCoupon)
	handle(api.ListCoupons, listCoupons)
	handle(api.RetireCoupon, retireCoupon)
}

// couponCode reads the code in the path, which may be in any script.
func (c *call) couponCode() string {
	typed, err := url.PathUnescape(c.param("code"))
	if err != nil {
		return c.param("code") // No coupon can have it, since it has a "%".
	}
	return catalog.CouponCode(api.FoldCouponCode(typed))
}

func putCoupon(c *call, body api.CouponBody) (api.Coupon, error) {
	terms, err := body.Terms()
	if err != nil {
		return api.Coupon{}, err
	}
	outcome, err := c.submit(&command.PutCoupon{Code: c.couponCode(), Terms: terms})
	if err != nil {
		return api.Coupon{}, err
	}
	return view.Coupon(outcome.Coupon), nil
}

func getCoupon(c *call, _ api.None) (api.Coupon, error) {
	return readLatest(c, func(v view.Viewer) (api.Coupon, error) {
		coupon := v.State.Coupon(c.couponCode())
		if coupon == nil {
			return api.Coupon{}, refusal.New(refusal.NotFound, "code: there is no coupon %.100q", c.couponCode())
		}
		return view.Coupon(coupon), nil
	})
}

func listCoupons(c *call, _ api.None) (api.Coupons, error) {
	// A city may have many retired coupons, and a read holds up applies.
	const mostRead = 2000
	limit, limitErr := c.limit()
	wantsRetired, retiredErr := c.queryBool("retired")
	if err := cmp.Or(limitErr, retiredErr); err != nil {
		return api.Coupons{}, err
	}
	return readLatest(c, func(v view.Viewer) (page api.Coupons, _ error) {
		read := 0
		for coupon := range v.State.CouponsFrom(c.query("cursor")) {
			if len(page.Coupons) == limit || read == mostRead {
				page.NextCursor = &coupon.Code
				break
			}
			read++
			if coupon.Retired == wantsRetired {
				page.Coupons = append(page.Coupons, view.Coupon(coupon))
			}
		}
		return page, nil
	})
}

func retireCoupon(c *call, _ api.None) (api.None, error) {
	_, err := c.submit(&command.RetireCoupon{Code: c.couponCode()})
	return api.None{}, err
}
