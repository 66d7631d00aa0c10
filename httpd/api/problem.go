package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"tiffin/raftfsm/refusal"
)

// Problem is an error reply, in the format of RFC 9457.
type Problem struct {
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Code   refusal.Code `json:"code" enum:"ProblemCode"`
	// The field at fault and the cause, in English. Any money in it is written as the city writes it.
	Detail string `json:"detail"`
	// The order that already exists, with `quote_used`, or that is still to be paid, with `debt_outstanding`.
	OrderID string `json:"orderId,omitempty"`
	// What is owed for that order, with `debt_outstanding`.
	Amount int64 `json:"amount,omitzero"`
	// The current menus, with `stale_menu`. Once they exceed 1 MiB in all, the remaining ones come without their
	// items.
	Menus []Menu `json:"menus,omitempty"`

	// True with `unavailable` if an immediate retry would not help, as under load or just after a restore.
	Overloaded bool `json:"overloaded,omitzero"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Code, p.Detail) }

// problemKind is what a refusal's code means to a caller.
type problemKind struct {
	status        int
	meaning       string // for the OpenAPI file
	exampleDetail string
}

var problemKinds = map[refusal.Code]problemKind{
	refusal.InvalidRequest: {
		http.StatusBadRequest,
		"the request is malformed, lacks a required field, or has an unknown field",
		"lat: must be from -90 to 90, not 120",
	},
	refusal.Unauthenticated: {
		http.StatusUnauthorized,
		"the token is missing, invalid, expired or revoked",
		"Authorization: a bearer token is required",
	},
	refusal.Forbidden: {
		http.StatusForbidden,
		"the caller has the wrong role or city, is suspended, or is not the group's host",
		"Authorization: the role courier may not use this route",
	},
	refusal.NotFound: {
		http.StatusNotFound,
		"the thing does not exist, or belongs to somebody else",
		`id: there is no city "xyz"`,
	},
	refusal.UnknownCustomer: {
		http.StatusNotFound,
		"the city has never seen this customer",
		`customerId: there is no customer "ahsa" in blr`,
	},
	refusal.WrongMethod: {
		http.StatusMethodNotAllowed,
		"the path exists, but not with this method",
		"method: this path does not take DELETE",
	},
	refusal.RequestTimeout: {
		http.StatusRequestTimeout,
		"the request arrived too slowly",
		"request: it did not arrive in time",
	},
	refusal.StaleMenu: {
		http.StatusConflict,
		"a menu has been replaced, and `menus` has the current versions",
		"menuVersion: the menu of " + exampleRestaurantID + " is now version 3",
	},
	refusal.ItemUnavailable: {
		http.StatusConflict,
		"an item is sold out",
		"items: masala is sold out at " + exampleRestaurantID,
	},
	refusal.Closed: {
		http.StatusConflict,
		"a restaurant is closed or paused, or the city is paused",
		"items: " + exampleRestaurantID + " has paused its orders",
	},
	refusal.AtCapacity: {
		http.StatusConflict,
		"a kitchen or a slot is full, or the customer has too many scheduled orders or groups",
		"a customer may host 100 groups at a time; close one, or let it expire",
	},
	refusal.CouponExhausted: {
		http.StatusConflict,
		"the coupon has been used as often as it allows",
		"coupon: TEN has been used up",
	},
	refusal.QuoteUsed: {
		http.StatusConflict,
		"the quote or group has already become the order that `orderId` names",
		"id: the group has already become order " + exampleOrderID,
	},
	refusal.AlreadyDecided: {
		http.StatusConflict,
		"the child has already been accepted, rejected or cancelled",
		"id: " + exampleChildID + " is already ACCEPTED",
	},
	refusal.WrongState: {
		http.StatusConflict,
		"the current state does not allow the request",
		"id: " + exampleChildID + " is DELIVERED, which does not allow cancel",
	},
	refusal.DebtOutstanding: {
		http.StatusConflict,
		"the customer owes `amount` for the order that `orderId` names, and must pay that first",
		"customer: ₹276.80 is still owed for order " + exampleOrderID,
	},
	refusal.DuplicateReference: {
		http.StatusConflict,
		"a payout to the same payee already has this reference",
		`reference: "NEFT-1042" has already been recorded for ` + exampleRestaurantID,
	},
	refusal.QuoteExpired: {
		http.StatusGone,
		"the quote or its group has expired, or the customer has 20 later quotes",
		"quoteId: the quote has expired",
	},
	refusal.WindowClosed: {
		http.StatusGone,
		"the child's `acceptBy` has passed",
		"id: the time to accept " + exampleChildID + " has run out",
	},
	refusal.OfferExpired: {
		http.StatusGone,
		"the offer has expired, or has been withdrawn",
		"offerId: offer 5120 is not open to " + exampleCourierID + " any more",
	},
	refusal.TooLarge: {
		http.StatusRequestEntityTooLarge,
		"a size or a count exceeds its limit",
		"body: passes the limit of 262144 bytes",
	},
	refusal.RateLimited: {
		http.StatusTooManyRequests,
		"the caller has sent too many requests, or has too many open streams or stored answers",
		"request: the caller has passed the limit of 50 a second; nothing was changed",
	},
	refusal.KeyReused: {
		http.StatusUnprocessableEntity,
		"the `Idempotency-Key` has been used for a different request",
		"Idempotency-Key: it was used for a different request",
	},
	refusal.OutOfZone: {
		http.StatusUnprocessableEntity,
		"the place is outside the city, or a restaurant does not deliver there",
		"address: lies outside every city",
	},
	refusal.UnknownItem: {
		http.StatusUnprocessableEntity,
		"an item is not on its restaurant's menu",
		`items[0].itemId: the menu of ` + exampleRestaurantID + ` has no "idli"`,
	},
	refusal.InvalidOptions: {
		http.StatusUnprocessableEntity,
		"the chosen options do not fit the item's option groups",
		`items[0].options.spice: there is no choice "sweet"`,
	},
	refusal.InvalidMenu: {
		http.StatusUnprocessableEntity,
		"the menu is inconsistent, so orders could not be taken from it",
		`items[1].id: "masala" is used twice`,
	},
	refusal.TooManyChildren: {
		http.StatusUnprocessableEntity,
		"the cart needs more deliveries than one order may have",
		"items: the cart names 6 restaurants, and an order has at most 5 deliveries",
	},
	refusal.CouponInvalid: {
		http.StatusUnprocessableEntity,
		"the coupon is unknown, has expired, or is for another restaurant",
		`coupon: there is no coupon "TWENTY"`,
	},
	refusal.BelowMinimum: {
		http.StatusUnprocessableEntity,
		"an amount is below the minimum of the city, a restaurant or the payment provider",
		"items: they come to ₹40.00, and the minimum order is ₹99.00",
	},
	refusal.CashNotTaken: {
		http.StatusUnprocessableEntity,
		"the city takes no cash, or not for this order",
		"paymentMethodId: cash is taken for up to ₹1,000.00, and the total is ₹1,276.80",
	},
	refusal.RefundExceedsAllocation: {
		http.StatusUnprocessableEntity,
		"the amount is more than can still be refunded of the child",
		"amount: ₹500.00 is more than the ₹276.80 left of " + exampleChildID,
	},
	refusal.ExceedsBalance: {
		http.StatusUnprocessableEntity,
		"the amount is more than is outstanding",
		"amount: ₹500.00 is more than the debt, which is ₹276.80",
	},
	refusal.WrongCode: {
		http.StatusUnprocessableEntity,
		"the hand-over code is not the one that the customer has",
		"code: is not that of " + exampleChildID + "; tries left: 4",
	},
	refusal.Internal: {
		http.StatusInternalServerError,
		"the request failed because of a fault in Tiffin",
		"the request could not be served",
	},
	refusal.Unavailable: {
		http.StatusServiceUnavailable,
		"the request cannot be served now, and nothing was changed; with `overloaded`, wait before trying again",
		"city: no node of blr can serve the request now; nothing was changed",
	},
	refusal.OutcomeUnknown: {
		http.StatusServiceUnavailable,
		"the write may have been applied; repeat it with the same `Idempotency-Key`",
		"city: blr did not confirm the request, which may have been applied; retry with the same Idempotency-Key",
	},
}

// ProblemCodes returns every code that a problem can have, in alphabetical order.
func ProblemCodes() []refusal.Code { return slices.Sorted(maps.Keys(problemKinds)) }

// ProblemOf returns the reply for a refusal.
func ProblemOf(refused *refusal.Error) *Problem {
	status := cmp.Or(problemKinds[refused.Code].status, http.StatusInternalServerError)
	return &Problem{
		Title:      http.StatusText(status),
		Status:     status,
		Code:       refused.Code,
		Detail:     refused.Detail,
		OrderID:    refused.OrderID,
		Amount:     refused.Debt,
		Overloaded: refused.Overloaded,
	}
}

// ExplainProblem returns what a code means, and an example of a problem that has it.
func ExplainProblem(code refusal.Code) (meaning string, example *Problem) {
	kind := problemKinds[code]
	example = ProblemOf(&refusal.Error{Code: code, Detail: kind.exampleDetail})
	switch code {
	case refusal.StaleMenu:
		example.Menus = []Menu{exampleMenu}
	case refusal.QuoteUsed:
		example.OrderID = exampleOrderID
	case refusal.DebtOutstanding:
		example.OrderID = exampleOrderID
		example.Amount = exampleSums.Total
	default:
	}
	return kind.meaning, example
}
