package order

import (
	"fmt"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// Payment is one payer's card, and what the provider has confirmed about it.
type Payment struct {
	MethodID   string `msg:"1"`
	IntentID   string `msg:"2,omitempty"`
	Hold       Hold   `msg:"3,omitempty"`
	Authorised int64  `msg:"4,omitempty"`
	Captured   int64  `msg:"5,omitempty"`
	Refunded   int64  `msg:"6,omitempty"`
	Calls      int    `msg:"7,omitempty"` // how many have been frozen
	Call       *Call  `msg:"8,omitempty"` // the outbox task; one at a time

	CaptureRefused bool `msg:"9,omitempty"`
	RefundRefused  bool `msg:"10,omitempty"`
}

// Hold is the state of an authorisation. The numbers are stored: only append.
type Hold uint8

// The states of a hold.
const (
	holdNotAsked Hold = iota
	holdOpen
	holdClosed // declined, captured or voided
)

// CallKind is what the provider is asked to do. The numbers are stored: only append.
type CallKind uint8

// The kinds of call.
const (
	Authorise CallKind = iota + 1
	Capture
	Void
	Refund
)

var callNames = []string{"", "authorise", "capture", "void", "refund"}

func (k CallKind) String() string { return callNames[k] }

// Call is a provider call, frozen before it is made: whichever node makes it, however
// often, sends the same amount under the same key.
type Call struct {
	Kind     CallKind     `msg:"1"`
	Key      string       `msg:"2"`
	Amount   int64        `msg:"3"`
	FrozenAt logtime.Time `msg:"4"`
}

// CallResult is the provider's final answer to a call.
type CallResult struct {
	Key      string `msg:"1"`
	IntentID string `msg:"2,omitempty"`
	Refusal  string `msg:"3,omitempty"` // empty on success
}

// Owed is what the customer has to pay as things stand.
func (o *Order) Owed() int64 {
	var owed int64
	for i := range o.Children {
		owed += o.Quote.Plan.Parts[i].Sums.Total - o.Children[i].Refunded
	}
	return owed
}

// Debt is what the customer owes and their card would not pay.
func (o *Order) Debt() int64 {
	for i := range o.Payments {
		if p := &o.Payments[i]; p.CaptureRefused {
			return max(0, o.Owed()-p.Captured+p.Refunded)
		}
	}
	return 0
}

// planPayments works out the next call from what is owed against what is confirmed,
// and from nothing else, so that every race ends in the same place.
func (c *Change) planPayments() {
	for i := range c.Order.Payments {
		p := &c.Order.Payments[i]
		if p.Call != nil {
			continue
		}
		if kind, amount := c.nextCall(p); kind != 0 {
			p.Calls++
			key := fmt.Sprintf("tiffin-%s-%d-%d-%s", c.Order.ID(), i+1, p.Calls, kind)
			p.Call = &Call{Kind: kind, Key: key, Amount: amount, FrozenAt: c.now}
		}
	}
}

func (c *Change) nextCall(p *Payment) (CallKind, int64) {
	owed := c.Order.Owed()
	switch {
	case p.Hold == holdNotAsked:
		return Authorise, owed
	case p.Hold == holdOpen && (owed == 0 || p.CaptureRefused):
		return Void, 0
	case p.Hold == holdOpen && c.captureIsDue():
		return Capture, owed
	case p.Captured-p.Refunded > owed && !p.RefundRefused:
		return Refund, p.Captured - p.Refunded - owed
	default:
		return 0, 0
	}
}

// captureIsDue waits for every child, because a card usually allows one capture.
func (c *Change) captureIsDue() bool {
	if c.rules.Capture == rules.CaptureOnDelivery {
		return !c.Order.anyChild(State.Live)
	}
	return !c.Order.anyChild(undecided.has)
}

// Confirm records the provider's answer. An answer to a call that is no longer open,
// as an old leader may send, changes nothing.
func (c *Change) Confirm(result CallResult) {
	for i := range c.Order.Payments {
		if p := &c.Order.Payments[i]; p.Call != nil && p.Call.Key == result.Key {
			c.Expire()
			call := p.Call
			p.Call = nil
			if result.Refusal == "" {
				c.callSucceeded(p, call, result)
			} else {
				c.callRefused(p, call, result)
			}
		}
	}
}

func (c *Change) callSucceeded(p *Payment, call *Call, result CallResult) {
	switch call.Kind {
	case Authorise:
		p.Hold, p.IntentID, p.Authorised = holdOpen, result.IntentID, call.Amount
		// PAID says it for children that are still waiting.
		if !c.Order.anyChild(State.Live) {
			c.record(Event{Kind: EventPaymentAuthorised, Amount: call.Amount}, 0)
		}
		c.moveAll(pay)
	case Capture:
		p.Hold, p.Captured = holdClosed, p.Captured+call.Amount
		c.record(Event{Kind: EventPaymentCaptured, Amount: call.Amount}, 0)
	case Void:
		p.Hold = holdClosed
		c.record(Event{Kind: EventPaymentVoided}, 0)
	case Refund:
		p.Refunded += call.Amount
		c.record(Event{Kind: EventPaymentRefunded, Amount: call.Amount}, 0)
	}
}

func (c *Change) callRefused(p *Payment, call *Call, result CallResult) {
	event := Event{Kind: EventPaymentFailed, Amount: call.Amount, Code: result.Refusal}
	switch call.Kind {
	case Authorise:
		p.Hold, p.IntentID, event.Kind = holdClosed, result.IntentID, EventPaymentDeclined
	case Capture:
		p.CaptureRefused = true
	case Void:
		p.Hold = holdClosed
	case Refund:
		p.RefundRefused = true
	}
	c.record(event, 0)
	if call.Kind == Authorise {
		c.moveAll(declinePayment)
	}
}
