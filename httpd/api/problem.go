package api

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"tiffin/raftfsm/refusal"
)

// Problem is an error reply, as RFC 9457 has it.
type Problem struct {
	Title   string       `json:"title"`
	Status  int          `json:"status"`
	Code    refusal.Code `json:"code"`
	Detail  string       `json:"detail"`
	OrderID string       `json:"orderId,omitempty"` // with quote_used
	Menus   []Menu       `json:"menus,omitempty"`   // with stale_menu

	Overloaded bool `json:"overloaded,omitzero"` // with unavailable: the request was shed
}

func (p *Problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Code, p.Detail) }

var statusOf = map[refusal.Code]int{
	refusal.InvalidRequest:          http.StatusBadRequest,
	refusal.Unauthenticated:         http.StatusUnauthorized,
	refusal.Forbidden:               http.StatusForbidden,
	refusal.NotFound:                http.StatusNotFound,
	refusal.WrongMethod:             http.StatusMethodNotAllowed,
	refusal.RequestTimeout:          http.StatusRequestTimeout,
	refusal.StaleMenu:               http.StatusConflict,
	refusal.ItemUnavailable:         http.StatusConflict,
	refusal.Closed:                  http.StatusConflict,
	refusal.AtCapacity:              http.StatusConflict,
	refusal.CouponExhausted:         http.StatusConflict,
	refusal.QuoteUsed:               http.StatusConflict,
	refusal.AlreadyDecided:          http.StatusConflict,
	refusal.WrongState:              http.StatusConflict,
	refusal.QuoteExpired:            http.StatusGone,
	refusal.WindowClosed:            http.StatusGone,
	refusal.OfferExpired:            http.StatusGone,
	refusal.TooLarge:                http.StatusRequestEntityTooLarge,
	refusal.RateLimited:             http.StatusTooManyRequests,
	refusal.KeyReused:               http.StatusUnprocessableEntity,
	refusal.OutOfZone:               http.StatusUnprocessableEntity,
	refusal.UnknownItem:             http.StatusUnprocessableEntity,
	refusal.InvalidOptions:          http.StatusUnprocessableEntity,
	refusal.InvalidMenu:             http.StatusUnprocessableEntity,
	refusal.TooManyChildren:         http.StatusUnprocessableEntity,
	refusal.CouponInvalid:           http.StatusUnprocessableEntity,
	refusal.BelowMinimum:            http.StatusUnprocessableEntity,
	refusal.RefundExceedsAllocation: http.StatusUnprocessableEntity,
	refusal.ExceedsBalance:          http.StatusUnprocessableEntity,
	refusal.Internal:                http.StatusInternalServerError,
	refusal.Unavailable:             http.StatusServiceUnavailable,
	refusal.OutcomeUnknown:          http.StatusServiceUnavailable,
}

// ProblemCodes is every code that a problem can have, in alphabetical order.
func ProblemCodes() []refusal.Code { return slices.Sorted(maps.Keys(statusOf)) }

// ProblemOf is the reply for a refusal.
func ProblemOf(refused *refusal.Error) *Problem {
	status, known := statusOf[refused.Code]
	if !known {
		status = http.StatusInternalServerError
	}
	return &Problem{Title: http.StatusText(status), Status: status, Code: refused.Code, Detail: refused.Detail, OrderID: refused.OrderID, Overloaded: refused.Overloaded}
}
