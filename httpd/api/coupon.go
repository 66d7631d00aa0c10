package api

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// The operations on coupons.
var (
	PutCoupon = declare(Operation[CouponBody, Coupon]{
		Route: Route{
			Name:          "putCoupon",
			Method:        put,
			Path:          "/cities/{id}/coupons/{code}",
			Roles:         operators,
			City:          CityInID,
			Leader:        true,
			Parameters:    []Parameter{couponCodeInPath},
			Section:       citiesSection,
			Summary:       "Add or replace a coupon",
			Description:   "Replacing a coupon keeps its count of uses.",
			RequestSchema: couponSchema,
		},
		ExampleRequest: exampleCouponTerms,
		ExampleReply:   exampleCoupon,
	})

	GetCoupon = declare(Operation[None, Coupon]{
		Route: Route{
			Name:       "getCoupon",
			Method:     get,
			Path:       "/cities/{id}/coupons/{code}",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{couponCodeInPath, stale},
			Section:    citiesSection,
			Summary:    "Read a coupon",
		},
		ExampleReply: exampleCoupon,
	})

	ListCoupons = declare(Operation[None, Coupons]{
		Route: Route{
			Name:   "listCoupons",
			Method: get,
			Path:   "/cities/{id}/coupons",
			Roles:  operators,
			City:   CityInID,
			Parameters: []Parameter{
				query("retired", Boolean, "Lists the coupons that have been retired, in place of the others."),
				cursor,
				limit(100, 500),
				stale,
			},
			Section:     citiesSection,
			Summary:     "List coupons with their uses",
			Description: "They come in the order of their codes. A page may be short, so keep going until `nextCursor` is null.",
		},
		ExampleReply: Coupons{Coupons: []Coupon{exampleCoupon}},
	})

	RetireCoupon = declare(Operation[None, None]{
		Route: Route{
			Name:        "retireCoupon",
			Method:      del,
			Path:        "/cities/{id}/coupons/{code}",
			Roles:       operators,
			City:        CityInID,
			Leader:      true,
			Parameters:  []Parameter{couponCodeInPath},
			Section:     citiesSection,
			Summary:     "Retire a coupon",
			Description: "No new order can use it, even from an open quote. Putting it again brings it back, with its count of uses.",
		},
	})
)

// CouponBody is a discount and its limits.
type CouponBody struct {
	Amount  int64 `json:"amount,omitzero" jsonschema:"minimum=1,maximum=999999999999999"`
	Percent int64 `json:"percent,omitzero" jsonschema:"minimum=1,maximum=100"`
	// Limits the coupon to one restaurant, which then funds the discount.
	RestaurantID string `json:"restaurantId,omitempty"`
	// How often the coupon can be used in all. By default there is no limit.
	MaxUses *int64 `json:"maxUses,omitempty" jsonschema:"minimum=1,maximum=999999999999999"`
	// How often one customer can use the coupon. By default there is no limit.
	MaxUsesPerCustomer *int64       `json:"maxUsesPerCustomer,omitempty" jsonschema:"minimum=1,maximum=999999999999999"`
	ExpiresAt          logtime.Time `json:"expiresAt,omitzero"`
}

// Terms returns the coupon in the state machine's terms. It refuses a limit of 0, which could mean either no uses
// or no limit.
func (b *CouponBody) Terms() (catalog.Coupon, error) {
	var c refusal.Checker
	checkedLimit := func(field string, given *int64) int64 {
		if given == nil {
			return 0
		}
		c.AmountRange(field, *given, 1, money.Max)
		return *given
	}
	terms := catalog.Coupon{
		Amount:             b.Amount,
		Percent:            b.Percent,
		RestaurantID:       b.RestaurantID,
		ExpiresAt:          b.ExpiresAt,
		MaxUses:            checkedLimit("maxUses", b.MaxUses),
		MaxUsesPerCustomer: checkedLimit("maxUsesPerCustomer", b.MaxUsesPerCustomer),
	}
	return terms, c.Err()
}

// Coupon is a coupon's terms, and how often it has been used.
type Coupon struct {
	Code string `json:"code"`
	CouponBody
	Uses    int64 `json:"uses"`
	Retired bool  `json:"retired,omitzero"`
}

// Coupons is a page of coupons.
type Coupons struct {
	Coupons    []Coupon `json:"coupons"`
	NextCursor *string  `json:"nextCursor"`
}

var couponCodeInPath = inPath("code", Text, "The coupon's code, in any letter case, with or without accents.", exampleCouponCode)

var couponSchema = &RequestSchema{
	OneOf: []RequestSchema{
		{Name: "AmountCouponBody", Description: "Takes off a fixed amount.", Required: []string{"amount"}, Without: "percent"},
		{
			Name:        "PercentCouponBody",
			Description: "Takes off a percentage of the subtotal.",
			Required:    []string{"percent"},
			Without:     "amount",
		},
	},
}

var (
	exampleCouponTerms = CouponBody{Percent: 10, MaxUsesPerCustomer: new(int64(1)), ExpiresAt: minute(30 * 24 * 60)}
	exampleCoupon      = Coupon{Code: exampleCouponCode, CouponBody: exampleCouponTerms, Uses: 318}
)
