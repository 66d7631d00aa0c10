package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// EventKind is what happened. The numbers are stored: only append.
type EventKind uint8

// The kinds of event.
const (
	EventPlaced EventKind = iota + 1
	EventPaid
	EventAccepted
	EventRejected
	EventCooking
	EventReady
	EventCourierAssigned
	EventCourierReleased
	EventCollected
	EventDelivered
	EventCancelled
	EventFailedDelivery
	EventRefunded
	EventDeadlineExtended
	EventPaymentAuthorised
	EventPaymentDeclined
	EventPaymentCaptured
	EventPaymentVoided
	EventPaymentRefunded
	EventPaymentFailed
	EventOffered
	EventOfferDeclined
	EventOfferExpired
	EventOfferWithdrawn
	EventFlagged
	EventLinesUnavailable
	EventPaymentActionRequired
	EventPaymentRefundPending
	EventPaymentRefundFailed
	EventDebtRecorded
	EventDebtSettled
	EventDebtWrittenOff
	EventRefundRepaid
	EventChargedBack
	EventStarted
	EventReadyTimeRevised
	EventNoteAdded
	EventFlagCleared
	EventForced
	EventNotification
	EventErased
	EventCourierAtDoor
	EventCourierLeftDoor
	EventDebtPaymentStarted
	EventDebtActionRequired
	EventDebtPaid
	EventDebtPaymentFailed
)

var eventNames = []string{
	"", "PLACED", "PAID", "ACCEPTED", "REJECTED", "COOKING", "READY", "COURIER_ASSIGNED", "COURIER_RELEASED",
	"COLLECTED", "DELIVERED", "CANCELLED", "FAILED_DELIVERY", "REFUNDED", "DEADLINE_EXTENDED",
	"PAYMENT_AUTHORISED", "PAYMENT_DECLINED", "PAYMENT_CAPTURED", "PAYMENT_VOIDED", "PAYMENT_REFUNDED", "PAYMENT_FAILED",
	"OFFERED", "OFFER_DECLINED", "OFFER_EXPIRED", "OFFER_WITHDRAWN",
	"FLAGGED", "LINES_UNAVAILABLE", "PAYMENT_ACTION_REQUIRED", "PAYMENT_REFUND_PENDING", "PAYMENT_REFUND_FAILED",
	"DEBT_RECORDED", "DEBT_SETTLED", "DEBT_WRITTEN_OFF", "REFUND_REPAID", "CHARGED_BACK", "STARTED", "READY_TIME_REVISED",
	"NOTE_ADDED", "FLAG_CLEARED", "FORCED", "NOTIFICATION", "ERASED",
	"COURIER_AT_DOOR", "COURIER_LEFT_DOOR",
	"DEBT_PAYMENT_STARTED", "DEBT_ACTION_REQUIRED", "DEBT_PAID", "DEBT_PAYMENT_FAILED",
}

func (k EventKind) String() string { return eventNames[k] }

// ParseEventKind reads a kind's name.
func ParseEventKind(name string) (EventKind, bool) {
	i := slices.Index(eventNames, name)
	return EventKind(max(i, 0)), i > 0
}

// ConcernsKitchen tells whether a child's restaurant hears of such an event.
func (k EventKind) ConcernsKitchen() bool {
	switch k {
	case EventDeadlineExtended, EventFlagged, EventLinesUnavailable, EventReadyTimeRevised, EventFlagCleared:
		return true
	default:
		return k >= EventPaid && k <= EventFailedDelivery
	}
}

// ConcernsCourier tells whether a child's courier hears of such an event.
func (k EventKind) ConcernsCourier() bool {
	return k.ConcernsKitchen() || k == EventCourierAtDoor || k == EventCourierLeftDoor
}

// Event is one entry of the audit trail. It holds no address, contact or free text,
// so that those can be erased while the trail stays whole.
type Event struct {
	Subject ChildID      `msg:"1"`           // Seq 0: the whole order
	Seq     int          `msg:"2,omitempty"` // among the order's events; 0 for offers and notifications
	Kind    EventKind    `msg:"3"`
	At      logtime.Time `msg:"4"`
	Actor   Actor        `msg:"5"`
	State   State        `msg:"6,omitempty"` // of the child
	Status  Status       `msg:"7,omitempty"` // of the order, once the whole change is made
	Arrival Arrival      `msg:"8"`

	Amount    int64  `msg:"9,omitempty"`
	Code      string `msg:"10,omitempty"` // a flag, the provider's reason for a refusal, or an ending's usual one
	CourierID string `msg:"11,omitempty"`
	OfferID   uint64 `msg:"12,omitempty"`
	Payer     int    `msg:"15,omitempty"` // the member of a group whose money it is about

	ReadyAt      logtime.Time  `msg:"16,omitempty"` // as a kitchen has just stated it
	Forcing      *Forcing      `msg:"17,omitempty"`
	Notification *Notification `msg:"18,omitempty"`
	WaitUntil    logtime.Time  `msg:"19,omitempty"` // when a courier who has just reached the door may give up

	// The event's places in the streams of its restaurant and its courier, if it has any.
	Kitchen *Link `msg:"13,omitempty"`
	Courier *Link `msg:"14,omitempty"`
}

//msgp:tuple Link

// Link chains the events of one stream backwards through the feed. This lets a stream be
// resumed without an index, whose random keys would dirty a page for every event.
type Link struct {
	Seq      uint64 // among the stream's events
	Previous uint64 // the feed position of the one before, or 0
}

// LinkFor is the event's place in the restaurant's or the courier's stream, or nil.
func (e *Event) LinkFor(role Role) *Link {
	if role == Restaurant {
		return e.Kitchen
	}
	return e.Courier
}
