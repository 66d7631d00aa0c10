package catalog

import (
	"strings"
	"unicode"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// Coupon is a discount, and its limits. A limit of 0 is none.
type Coupon struct {
	Amount             int64        `msg:"1,omitempty"`
	Percent            int64        `msg:"2,omitempty"`
	RestaurantID       string       `msg:"3,omitempty"` // it applies only there, and that restaurant funds it
	MaxUses            int64        `msg:"4,omitempty"`
	MaxUsesPerCustomer int64        `msg:"5,omitempty"`
	ExpiresAt          logtime.Time `msg:"6,omitempty"`
}

// CouponCode normalises a code that a person has typed: it trims spaces, and puts ASCII letters in upper case.
func CouponCode(typed string) string {
	// strings.ToUpper follows Unicode's tables, which change between releases of Go. An apply must not change.
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, strings.Trim(typed, " \t\r\n\u00a0"))
}

// CheckCouponCode refuses a code that has anything but letters, digits, "-", "_" and ".". They may be of any script.
// It follows Unicode's tables, so no apply may call it.
func CheckCouponCode(c *refusal.Checker, code string) {
	asASCII := func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
			return 'A'
		}
		return r
	}
	var inASCII refusal.Checker
	inASCII.Slug("code", strings.Map(asASCII, code))
	if inASCII.Err() != nil {
		c.Fail("code", `must be 1 to 100 letters, digits, "-", "_" or ".", not %.100q`, code)
	}
}

// Check refuses a coupon that cannot be used.
func (c *Coupon) Check(checker *refusal.Checker) {
	switch {
	case (c.Amount == 0) == (c.Percent == 0):
		checker.Fail("amount", "give either amount or percent, above 0")
	case c.Amount != 0:
		checker.AmountRange("amount", c.Amount, 1, money.Max)
	default:
		checker.Range("percent", c.Percent, 1, 100)
	}
	if c.RestaurantID != "" {
		CheckID(checker, "restaurantId", c.RestaurantID)
	}
}

// Covers tells whether the coupon applies to a restaurant's items.
func (c *Coupon) Covers(restaurantID string) bool {
	return c.RestaurantID == "" || c.RestaurantID == restaurantID
}

// Off is the discount on the subtotal that the coupon applies to, and never more than it.
func (c *Coupon) Off(subtotal int64) int64 {
	return min(c.Amount+money.Percent(subtotal, c.Percent), subtotal)
}
