package command

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

//msgp:ignore Result

// Result is the answer to one request. Err is a *refusal.Error.
type Result struct {
	Outcome Outcome
	Err     error
}

// Outcome is what a command did. It is stored in the receipt, so it must be enough to give the same reply
// again to a repeat. A command fills in the fields that concern it, if any.
type Outcome struct {
	RulesVersion int                 `msg:"1,omitempty"`
	Restaurant   *catalog.Restaurant `msg:"2,omitempty"`
	MenuVersion  int                 `msg:"3,omitempty"`
	Quote        *order.Quote        `msg:"4,omitempty"`
	PlacedID     order.ID            `msg:"5,omitempty"`
	Acted        *state.Acted        `msg:"6,omitempty"`
	Jobs         []order.ChildID     `msg:"7"`
	Coupon       *state.Coupon       `msg:"8,omitempty"`
	Refunded     *Refunded           `msg:"9,omitempty"`
	Adjusted     *Adjusted           `msg:"10,omitempty"`
	Payout       *Payout             `msg:"11,omitempty"`
	Checkpoint   uint64              `msg:"12,omitempty"`
	Membership   *Membership         `msg:"13,omitempty"`
	Access       *catalog.Access     `msg:"14,omitempty"`
	Batch        *Batch              `msg:"15,omitempty"`
	PayoutRunID  uint64              `msg:"16,omitempty"`

	// Placed is the order as it was placed. It is not stored twice, but worked out again from PlacedID.
	Placed *order.Order `msg:"-"`
}
