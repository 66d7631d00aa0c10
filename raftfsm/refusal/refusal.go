// Package refusal names the ways in which a request can be turned down.
// A refusal is an answer, not a fault: it changes nothing, except that a wrong hand-over code is counted.
package refusal

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

//go:generate go tool msgp -io=false -tests=false -o codec_gen.go
//msgp:ignore Checker

// Code is the stable name that apps act on.
type Code string

// The codes. docs/api.md says when each is given.
const (
	InvalidRequest          Code = "invalid_request"
	Unauthenticated         Code = "unauthenticated"
	Forbidden               Code = "forbidden"
	NotFound                Code = "not_found"
	UnknownCustomer         Code = "unknown_customer"
	WrongMethod             Code = "method_not_allowed"
	RequestTimeout          Code = "request_timeout"
	StaleMenu               Code = "stale_menu"
	ItemUnavailable         Code = "item_unavailable"
	Closed                  Code = "closed"
	AtCapacity              Code = "at_capacity"
	QuoteUsed               Code = "quote_used"
	AlreadyDecided          Code = "already_decided"
	WrongState              Code = "wrong_state"
	QuoteExpired            Code = "quote_expired"
	WindowClosed            Code = "window_closed"
	OfferExpired            Code = "offer_expired"
	TooLarge                Code = "too_large"
	RateLimited             Code = "rate_limited"
	KeyReused               Code = "key_reused"
	OutOfZone               Code = "out_of_zone"
	UnknownItem             Code = "unknown_item"
	InvalidOptions          Code = "invalid_options"
	InvalidMenu             Code = "invalid_menu"
	TooManyChildren         Code = "too_many_children"
	CouponInvalid           Code = "coupon_invalid"
	CouponExhausted         Code = "coupon_exhausted"
	BelowMinimum            Code = "below_minimum"
	RefundExceedsAllocation Code = "refund_exceeds_allocation"
	ExceedsBalance          Code = "exceeds_balance"
	DebtOutstanding         Code = "debt_outstanding"
	CashNotTaken            Code = "cash_not_taken"
	DuplicateReference      Code = "duplicate_reference"
	WrongCode               Code = "wrong_code"
	Internal                Code = "internal"
	Unavailable             Code = "unavailable"
	OutcomeUnknown          Code = "outcome_unknown"
)

// Error is a refusal. Detail names the field and the cause.
type Error struct {
	Code    Code      `msg:"1"`
	Detail  string    `msg:"2"`
	OrderID string    `msg:"3,omitempty"` // with QuoteUsed and DebtOutstanding
	Menus   []MenuRef `msg:"4"`           // with StaleMenu: the current menus
	Debt    int64     `msg:"5,omitempty"` // with DebtOutstanding
	// AmountSpans says where Detail has amounts of money.
	AmountSpans []Span `msg:"6,omitempty"`

	// Overloaded says that trying again at once would only add to the trouble.
	Overloaded bool `msg:"-"`
}

// Span is a part of a detail. Its start is counted back from the end, so that a field's name can be put in front.
type Span struct {
	FromEnd int `msg:"1"`
	Length  int `msg:"2"`
}

// MenuRef names one version of a menu.
type MenuRef struct {
	RestaurantID string `msg:"1"`
	Version      int    `msg:"2"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Detail }

// Overload refuses a request because the city is overloaded. Nothing was applied.
func Overload(format string, args ...any) *Error {
	return Shed("city: is overloaded: "+format, args...)
}

// Shed refuses a request that every other node would refuse too, so a router passes the refusal on
// without retrying. Nothing was applied.
func Shed(format string, args ...any) *Error {
	refused := New(Unavailable, format, args...)
	refused.Overloaded = true
	return refused
}

// New makes a refusal whose detail is formatted like fmt.Sprintf.
func New(code Code, format string, args ...any) *Error {
	detail := fmt.Sprintf(format, args...)
	return &Error{Code: code, Detail: detail, AmountSpans: findAmounts(detail, format, args)}
}

// Checker keeps the first failure of a series of checks, so that they read as a list.
type Checker struct {
	// Code is given to failures; InvalidRequest if empty.
	Code  Code
	first *Error
}

// Err is the first failure, or nil.
func (c *Checker) Err() error {
	if c.first == nil {
		return nil
	}
	return c.first
}

// Fail records a failure of field.
func (c *Checker) Fail(field, format string, args ...any) {
	if c.first == nil {
		c.first = New(cmp.Or(c.Code, InvalidRequest), format, args...)
		c.first.Detail = field + ": " + c.first.Detail
	}
}

// Each checks the n elements of a list that holds at most limit. Inside check,
// fields are named relative to the element.
func (c *Checker) Each(field string, n, limit int, check func(i int)) {
	if n > limit && c.first == nil {
		c.first = TooManyEntries(field, n, limit)
	}
	for i := 0; i < n && c.first == nil; i++ {
		check(i)
		if c.first != nil {
			separator := "."
			if strings.HasPrefix(c.first.Detail, ":") || strings.HasPrefix(c.first.Detail, "[") {
				separator = ""
			}
			c.first.Detail = fmt.Sprintf("%s[%d]%s%s", field, i, separator, c.first.Detail)
		}
	}
}

// Range checks that a whole number lies from low to high.
func (c *Checker) Range(field string, value, low, high int64) {
	if value < low || value > high {
		c.Fail(field, "must be from %d to %d, not %d", low, high, value)
	}
}

// Text checks optional free text of at most limit characters.
func (c *Checker) Text(field, value string, limit int) {
	if n := utf8.RuneCountInString(value); n > limit {
		c.Fail(field, "has %d characters, and the limit is %d", n, limit)
	}
	if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		c.Fail(field, "must not contain control characters")
	}
}

// Name checks required text of at most limit characters.
func (c *Checker) Name(field, value string, limit int) {
	if strings.TrimSpace(value) == "" {
		c.Fail(field, "is required")
	}
	c.Text(field, value, limit)
}

// Slug checks an id that must be usable in a URL's path without escaping.
func (c *Checker) Slug(field, value string) {
	const limit = 100
	forbidden := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	switch {
	case value == "":
		c.Fail(field, "is required")
	case len(value) > limit:
		c.Fail(field, "has more than %d characters", limit)
	case strings.ContainsFunc(value, forbidden) || value[0] == '.':
		c.Fail(field, "%q may only have ASCII letters, digits, '-', '_' and, after the first, '.'", value)
	}
}
