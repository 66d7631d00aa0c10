package order

import "tiffin/raftfsm/logtime"

// Terms are the amounts that the payment provider can move, in minor units.
type Terms struct {
	Minimum int64 `msg:"1"` // of an authorisation or a capture
	Step    int64 `msg:"2"` // every amount is a multiple of it
}

func (t Terms) roundDown(amount int64) int64 { return amount - amount%max(t.Step, 1) }
func (t Terms) roundUp(amount int64) int64   { return t.roundDown(amount + max(t.Step, 1) - 1) }

// Chargeable is the most that the provider can take of an amount: 0 below its minimum.
func (t Terms) Chargeable(amount int64) int64 {
	amount = t.roundDown(amount)
	if amount < max(t.Minimum, 1) {
		return 0
	}
	return amount
}

// CallKind is what the provider is asked to do. The numbers are stored: only append.
type CallKind uint8

// The kinds of call.
const (
	Authorise CallKind = iota + 1
	Capture
	Void // releases whatever is still held
	Refund
	LookUp
)

var callNames = []string{"", "authorise", "capture", "void", "refund", "lookup"}

func (k CallKind) String() string { return callNames[k] }

// Call is a provider call, frozen before it is made: whichever node makes it, however
// often, sends the same request under the same key.
type Call struct {
	Kind     CallKind     `msg:"1"`
	Key      string       `msg:"2"`
	Amount   int64        `msg:"3"`
	FrozenAt logtime.Time `msg:"4"`
	KeepHold bool         `msg:"5,omitempty"` // a capture that is not the last
	Renewals int          `msg:"6,omitempty"` // how many of its idempotency keys the provider has rejected for good
}

// CallResult is the provider's final answer to a call. It gives totals and never
// differences, so hearing the same thing twice changes nothing.
type CallResult struct {
	Key      string       `msg:"1"`
	Refusal  string       `msg:"2,omitempty"` // the provider's code; empty on success
	Intent   Intent       `msg:"3"`           // zero if the call did not show it
	Refunds  []CardRefund `msg:"4"`           // those that the call showed
	Saved    *Card        `msg:"5,omitempty"` // the card, once the provider has saved it
	Disputes *Disputes    `msg:"6,omitempty"` // nil if there are none, or the call did not show them
}

// Intent is a payment as the provider has it.
type Intent struct {
	ID           string   `msg:"1,omitempty"`
	Hold         Hold     `msg:"2,omitempty"`
	Authorised   int64    `msg:"3,omitempty"`
	Captured     int64    `msg:"4,omitempty"`
	Captures     Captures `msg:"5,omitempty"`
	ClientSecret string   `msg:"6,omitempty"` // only while the customer has to act
}

// Hold is the state of an authorisation. It only ever rises, and the numbers are stored.
type Hold uint8

// The states of a hold.
const (
	HoldNotAsked    Hold = iota
	HoldNeedsAction      // 3-D Secure: the customer can still turn it into a hold
	HoldOpen
	HoldClosed // declined, captured, voided or expired
)

// Captures is how a hold may be captured. The numbers are stored: only append.
type Captures uint8

// The ways in which a card lets a hold be captured.
const (
	CaptureOnce    Captures = iota // one capture, which may be partial
	CaptureSeveral                 // several partial captures
	CaptureWhole                   // one capture of the whole amount
)

// CardRefund is money on its way back to a card.
type CardRefund struct {
	ID     string       `msg:"1"`
	Amount int64        `msg:"2"`
	Status RefundStatus `msg:"3"`
}

// RefundStatus only ever rises: even a refund that succeeded can fail later. The numbers are stored.
type RefundStatus uint8

// The states of a refund.
const (
	RefundPending RefundStatus = iota + 1
	RefundSucceeded
	RefundFailed
)

// Card is a payment method. One that is saved belongs to a customer at the provider, and
// cannot be charged without naming them.
type Card struct {
	MethodID string `msg:"1"`
	OwnerID  string `msg:"2,omitempty"` // the provider's id of that customer
	Brand    string `msg:"3,omitempty"`
	Last4    string `msg:"4,omitempty"`
	ExpMonth int64  `msg:"5,omitempty"`
	ExpYear  int64  `msg:"6,omitempty"`
}
