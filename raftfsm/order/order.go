package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// Order is a parent with its children. A stored Order is never changed: an apply
// edits a clone, so readers may keep the one they were given.
type Order struct {
	Quote        *Quote       `msg:"1"`
	Version      int          `msg:"2"`
	PlacedAt     logtime.Time `msg:"3"`
	RulesVersion int          `msg:"4"`
	Children     []Child      `msg:"5"` // one for each part of the plan
	Payments     []Payment    `msg:"6,omitempty"`
	Events       []uint64     `msg:"7"` // where each of its events stands in the city's feed
	Entries      []uint64     `msg:"8"` // the numbers of its entries in the ledger
	Notes        []Note       `msg:"9"`

	StartAt logtime.Time `msg:"13,omitempty"` // while a scheduled order waits

	LastRefunded int `msg:"10,omitempty"` // the child that was refunded last
	// CouponCounted says that its use of a coupon counts against a limit for each customer.
	CouponCounted bool `msg:"11,omitempty"`

	EndedAt logtime.Time `msg:"12,omitempty"` // when its last child ended

	PendingNotifications PendingNotifications `msg:"14,omitempty"`
	Notified             []uint64             `msg:"15"` // where each of its notifications stands in the feed
	Offers               []uint64             `msg:"16"` // the same for the events of offers that start with one of its children

	AddressErased bool `msg:"17,omitempty"`
	// EndedInLostHistory says that a restore has brought the order back to life, although an erasure shows that it had ended.
	EndedInLostHistory bool `msg:"19,omitempty"`

	// CaughtUp counts the city's outages and restores that the order needs nothing more for,
	// because it has been adjusted for them or was placed after them.
	CaughtUp int `msg:"18,omitempty"`
	// SetAside is never stored. It is set in the copy that readers are given.
	SetAside bool `msg:"-"`
}

// Note is what somebody wrote about an event. It is for staff alone.
type Note struct {
	EventSeq int    `msg:"1"`
	Text     string `msg:"2"`
}

// Child is the progress of one part.
type Child struct {
	State   State    `msg:"1"`
	Version int      `msg:"2"`
	Alarms  Alarms   `msg:"3"`
	Paid    bool     `msg:"4,omitempty"` // it has reached its restaurant
	Ending  Ending   `msg:"5,omitempty"`
	Reason  string   `msg:"6,omitempty"`
	Flags   []string `msg:"7"`

	Refunded    int64   `msg:"8,omitempty"`  // the part of its total that is no longer owed
	RefundedTo  []int64 `msg:"20,omitempty"` // the same by share, where it has several
	Refunds     int     `msg:"9,omitempty"`  // in how many steps
	Unavailable []int   `msg:"10"`           // the lines that its kitchen did not have, from 1

	ReadyAt     logtime.Time `msg:"11,omitempty"` // expected from ACCEPTED, actual from READY
	AcceptedAt  logtime.Time `msg:"18,omitempty"`
	ReadyStated bool         `msg:"19,omitempty"` // the kitchen has said when
	CollectedAt logtime.Time `msg:"12,omitempty"`

	OfferedTo      string       `msg:"13,omitempty"`
	Passes         []Pass       `msg:"14,omitempty"`
	CourierID      string       `msg:"15,omitempty"`
	CourierDue     logtime.Time `msg:"16,omitempty"` // expected at the restaurant
	CourierArrived bool         `msg:"17,omitempty"`
	Bundle         Bundle       `msg:"25,omitempty"`
	Choice         *Choice      `msg:"21,omitempty"` // of its latest courier

	Forecast      Forecast     `msg:"22"`
	PlannedPickup logtime.Time `msg:"23,omitempty"`
	Ride          Ride         `msg:"24"`

	Stage NewsKind `msg:"26,omitempty"` // the furthest stage that its customers have been told of, or are about to be

	DoorWaitUntil logtime.Time `msg:"27,omitempty"` // when its courier will have waited long enough, unless they have left the door
	DoorVisits    int          `msg:"28,omitempty"` // how many waits have started
	Cause         Cause        `msg:"29,omitempty"` // why its courier says that it could not be handed over
	HandoverCode  string       `msg:"30,omitempty"`
	WrongCodes    int          `msg:"31,omitempty"`

	ChargedRefunds int64 `msg:"32,omitempty"` // the part of Refunded that support has charged to the restaurant

	BundledOffers []OfferRecord `msg:"33,omitempty"` // the latest offers in which it was not the first child

	Ticket  int64         `msg:"34,omitempty"`
	Reduced []ReducedLine `msg:"35,omitempty"` // the lines of which its kitchen had only a part
}

// Pass records that a courier declined, ignored or gave back a child.
type Pass struct {
	CourierID string       `msg:"1"`
	At        logtime.Time `msg:"2"`
}

// ID is the order's id.
func (o *Order) ID() ID { return o.Quote.ID }

// ChildID is the id of the child with a seq.
func (o *Order) ChildID(seq int) ChildID { return ChildID{Order: o.ID(), Seq: seq} }

// Child is the child with a seq, counted from 1.
func (o *Order) Child(seq int) *Child { return &o.Children[seq-1] }

// Part is what the child with a seq contains and costs.
func (o *Order) Part(seq int) *Part { return &o.Quote.Plan.Parts[seq-1] }

// All yields each child with its id.
func (o *Order) All(yield func(ChildID, *Child) bool) {
	for i := range o.Children {
		if !yield(o.ChildID(i+1), &o.Children[i]) {
			return
		}
	}
}

// clone copies all that a change may touch.
func (o *Order) clone() *Order {
	clone := *o
	clone.Children = slices.Clone(o.Children)
	clone.Payments = slices.Clone(o.Payments)
	clone.Events = slices.Clip(o.Events)
	clone.Entries = slices.Clip(o.Entries)
	clone.Notes = slices.Clip(o.Notes)
	clone.Notified = slices.Clip(o.Notified)
	return &clone
}

// Ended tells whether every child has ended.
func (o *Order) Ended() bool { return !o.anyChild(State.Live) }

// EndedUnpaid tells whether it has ended without reaching any kitchen.
func (o *Order) EndedUnpaid() bool {
	return o.Ended() && !slices.ContainsFunc(o.Children, func(child Child) bool { return child.Paid })
}

// Settled tells whether nothing more will happen unless someone asks for it.
func (o *Order) Settled() bool {
	return o.Ended() && !o.HasCall() && o.NextAlarm() == 0
}

func (o *Order) anyChild(is func(State) bool) bool {
	for i := range o.Children {
		if is(o.Children[i].State) {
			return true
		}
	}
	return false
}

// InKitchen tells whether the child has been accepted, and has yet to be collected.
func (c *Child) InKitchen() bool { return inKitchen.has(c.State) }

// NeedsCourier tells whether the child may be offered to a courier.
func (c *Child) NeedsCourier() bool {
	return inKitchen.has(c.State) && c.CourierID == "" && c.OfferedTo == "" && !c.seemsCollected()
}

// Status is the parent's state as apps see it. The numbers are stored: only append.
type Status uint8

// The statuses.
const (
	StatusPendingPayment Status = iota + 1
	StatusPlaced
	StatusInProgress
	StatusDelivered
	StatusPartiallyFulfilled
	StatusFailedDelivery
	StatusCancelled
	StatusScheduled
)

var statusNames = []string{
	"", "PENDING_PAYMENT", "PLACED", "IN_PROGRESS", "DELIVERED", "PARTIALLY_FULFILLED", "FAILED_DELIVERY", "CANCELLED",
	"SCHEDULED",
}

func (s Status) String() string { return statusNames[s] }

// Status is derived from the children, never stored beside them.
func (o *Order) Status() Status {
	var seen states
	for i := range o.Children {
		seen |= of(o.Children[i].State)
	}
	switch {
	case seen&live == of(Created) && o.WaitsToStart():
		return StatusScheduled
	case seen&live == of(Created):
		return StatusPendingPayment
	case seen == of(PendingAccept):
		return StatusPlaced
	case seen&live != 0:
		return StatusInProgress
	case seen == of(Delivered):
		return StatusDelivered
	case seen.has(Delivered):
		return StatusPartiallyFulfilled
	case seen.has(FailedDelivery):
		return StatusFailedDelivery
	default:
		return StatusCancelled
	}
}
