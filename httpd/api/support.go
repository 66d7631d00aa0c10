package api

import "tiffin/raftfsm/logtime"

// The sizes of a page of orders.
const (
	UsualOrders = 20
	MostOrders  = 100
)

// Found is the reply of GET /support/orders, newest first. NextCursor is an order's id, from which the next page goes down.
type Found[O any] struct {
	Orders            []O      `json:"orders"`
	NextCursor        *string  `json:"nextCursor"`
	UnreachableCities []string `json:"unreachableCities"`
}

// Wait is something that must happen for an order to go on.
type Wait struct {
	For     string       `json:"for"`
	ChildID string       `json:"childId,omitempty"`
	DueAt   logtime.Time `json:"dueAt,omitzero"`
	Until   logtime.Time `json:"until,omitzero"`
	Stuck   bool         `json:"stuck"`
}

// NoteBody is the body of POST /orders/{id}/notes.
type NoteBody struct {
	Text string `json:"text"`
}

// ClearFlagBody is the body of POST /orders/{id}/clear-flag.
type ClearFlagBody struct {
	Flag   string `json:"flag,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// ForceBody is the body of POST /orders/{id}/force.
type ForceBody struct {
	State  string `json:"state"`
	Fault  string `json:"fault,omitempty"`
	Reason string `json:"reason"`
}
