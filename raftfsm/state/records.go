package state

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// This file has every type that the package stores, and it alone feeds the codec generator.
// Field numbers are part of the stored format: add new ones, and never reuse or change one.

//go:generate go tool msgp -io=false -tests=false -unexported -file records.go -o codec_gen.go
//msgp:replace logtime.Time with:int64
//msgp:replace order.ID with:uint64
//msgp:replace order.EventKind with:uint8

// meta is the part of the state that belongs to no table. A savepoint and a flush both hold
// shallow copies of it, so its slices are replaced and never changed in place.
type meta struct {
	Format  int          `msg:"format"` // the cell's version
	Applied uint64       `msg:"1"`
	Now     logtime.Time `msg:"2"`
	City    City         `msg:"3"`

	FirstID    order.ID `msg:"4"`
	LastID     order.ID `msg:"5"`
	SweptID    order.ID `msg:"6"` // the highest id of a quote that has been swept
	Placements uint64   `msg:"7"`
	LastEvent  uint64   `msg:"8"`
	LastOffer  uint64   `msg:"9"`

	Terms     order.Terms `msg:"10"`
	LastEntry uint64      `msg:"11"`
	Totals    []int64     `msg:"12"` // by book of the ledger

	Checkpoints uint64        `msg:"13"`
	Pause       catalog.Pause `msg:"14"`
	Calibration calibration   `msg:"15"`
	LastEpoch   uint64        `msg:"16"`

	Origin   string    `msg:"17"`
	Revival  Revival   `msg:"18"`
	Archived Archived  `msg:"19"`
	FeedGaps []feedGap `msg:"20"`

	// The fields below stay empty in a cell of version 1, whose members must all store the same bytes.
	Digest            uint64       `msg:"21,omitempty"`
	LastPayoutRun     uint64       `msg:"22,omitempty"`
	OpenPayoutRun     uint64       `msg:"23,omitempty"` // the oldest that has not finished
	Recount           *recount     `msg:"24,omitempty"`
	SalesCompleteFrom logtime.Time `msg:"25,omitempty"`

	LastErasure      uint64            `msg:"26,omitempty"`
	LastErasureEntry uint64            `msg:"27,omitempty"` // the index of the log entry that had it
	Version1Receipts *version1Receipts `msg:"28,omitempty"`
}

// version1Receipts is how far erasures have come through the receipts that a cell stored at version 1.
type version1Receipts struct {
	MadeBy logtime.Time `msg:"1"`
	Kind   uint8        `msg:"2,omitempty"`
	From   []byte       `msg:"3,omitempty"` // the next key
}

// Erasure says whose personal data was erased, and from which records, so that a restore can erase the same again.
type Erasure struct {
	Party order.Actor  `msg:"1"`
	At    logtime.Time `msg:"2"`

	// It covers a customer's orders after one id and through another, except those that were still under way.
	After   order.ID   `msg:"3,omitempty"`
	Through order.ID   `msg:"4,omitempty"`
	Left    []order.ID `msg:"5,omitempty"`

	// It covers a payee's bank accounts through this version.
	Accounts uint64 `msg:"6,omitempty"`
}

// recount is how far a cell has come in counting its history from version 1.
type recount struct {
	EntriesDone uint64   `msg:"1"`
	LastEntry   uint64   `msg:"2"`
	OrdersDone  order.ID `msg:"3"`
	LastOrder   order.ID `msg:"4"`
}

// City is what never changes about a city.
type City struct {
	ID       string `msg:"1"`
	Number   int    `msg:"2"`
	Currency string `msg:"3"`
}

// Revival describes the last time that the city was restored from a backup, or recovered from one node's state.
type Revival struct {
	At      logtime.Time `msg:"1,omitempty"`
	StateOf logtime.Time `msg:"2,omitempty"` // the last moment that the state knew of

	// An order whose id lies between these two, and which the state does not have, was lost.
	LostFrom  order.ID `msg:"3,omitempty"`
	LostUntil order.ID `msg:"7,omitempty"`

	PaymentsPaused bool `msg:"4,omitempty"`
	FromBackup     bool `msg:"5,omitempty"`
	NeverLed       bool `msg:"6,omitempty"` // no node has led the city since

	Regrowing bool `msg:"8,omitempty"`  // the cell has yet to have all its members again
	MenuFloor int  `msg:"10,omitempty"` // the lowest version that a new menu may have

	// Payouts after this time may have been forgotten. It is zero once an operator has said that they are recorded.
	PayoutsInDoubtSince logtime.Time `msg:"9,omitempty"`
}

// LostPayment is what has been booked of a payment whose order a revival has lost.
type LostPayment struct {
	OrderID     order.ID `msg:"1"`
	IntentID    string   `msg:"2"`
	Captured    int64    `msg:"3,omitempty"`
	Refunded    int64    `msg:"4,omitempty"`
	ChargedBack int64    `msg:"5,omitempty"`
}

// feedGap is two positions between which a revival left the feed without events.
type feedGap struct {
	Before uint64 `msg:"1"`
	After  uint64 `msg:"2"`
}

// Interruption is an outage, a revival, or both. It is kept for good, because an order that
// is set aside may catch up with it at any later time.
type Interruption struct {
	Began      logtime.Time `msg:"1"`
	Ended      logtime.Time `msg:"2"`
	IsOutage   bool         `msg:"3,omitempty"`
	IsRevival  bool         `msg:"4,omitempty"`
	FromBackup bool         `msg:"5,omitempty"`
}

// Archived is what remains of the orders that have been archived and removed.
type Archived struct {
	LastID    order.ID     `msg:"1,omitempty"`
	FeedFloor uint64       `msg:"2,omitempty"` // the feed is complete only after this position
	Until     logtime.Time `msg:"3,omitempty"` // the ledger is complete only from this time
	Totals    []int64      `msg:"4"`           // the sums of the removed postings, by book
}

// setAsideRecord marks an order as set aside.
type setAsideRecord struct {
	At     logtime.Time `msg:"1"`
	Offers []uint64     `msg:"2"` // positions of offer events that the order's own record does not list yet
}

// Acted is where an action left an order. It is stored in that action's receipt.
type Acted struct {
	ID      order.ChildID `msg:"1"` // Seq is 0 if several children moved
	State   order.State   `msg:"2"`
	Status  order.Status  `msg:"3"`
	Version int           `msg:"4"`
	Waived  int64         `msg:"5,omitempty"` // what the customer stopped owing for the children that moved
	Owed    int64         `msg:"6,omitempty"` // what they still owe for them
}

// indexEntry is the value in a table whose keys say everything.
type indexEntry bool

// streamHead locates the last event of a restaurant's or courier's stream.
type streamHead struct {
	Seq      uint64 `msg:"1"`
	Position uint64 `msg:"2"`
}

// Pace is how long a kitchen takes, going by its own history. docs/dispatch.md has the method.
type Pace struct {
	Stated  int64 `msg:"1"` // the prepSeconds that it started from
	Seen    int64 `msg:"2"` // how many children it has learnt from, up to maxPaceSamples
	Seconds int64 `msg:"3"`
	Spread  int64 `msg:"4"` // the mean error of Seconds
}

// calibration is how far the city's latest deliveries missed their first estimates.
type calibration struct {
	Misses []int64    `msg:"1"` // oldest first
	Band   order.Band `msg:"2"`
}

// Courier is what the log knows of a courier. Positions never enter it.
type Courier struct {
	ID    string          `msg:"1"`
	Name  string          `msg:"2"`
	Offer *Offer          `msg:"3,omitempty"` // a courier has one at a time
	Jobs  []order.ChildID `msg:"4"`           // in the sequence in which they are to be delivered
	Flags []string        `msg:"5"`

	Capacity int64    `msg:"6,omitempty"` // children at a time, or 0 to go by the rule maxBundle
	Shift    Shift    `msg:"7"`
	WaitAt   string   `msg:"8,omitempty"` // the restaurant at which it was suggested that they wait
	Next     NextFree `msg:"9"`

	Access catalog.Access `msg:"10,omitempty"`
}

// Shift is when a courier takes pickups. An end that is 0 is open.
type Shift struct {
	Start logtime.Time `msg:"1,omitempty"`
	End   logtime.Time `msg:"2,omitempty"`
}

// NextFree is when and where a courier without a job is expected to be free: at the start of
// a shift, after their last delivery, or at the restaurant that was suggested to them.
type NextFree struct {
	At       logtime.Time     `msg:"1,omitempty"`
	Location catalog.Location `msg:"2"`
}

// Offer is a job that waits for one courier's answer. Offers go through the log, which
// is what keeps a courier from holding two across an election.
type Offer struct {
	ID        uint64          `msg:"1"`
	ExpiresAt logtime.Time    `msg:"2"`
	Children  []order.ChildID `msg:"3"` // those that it adds to the courier's jobs
	Pay       int64           `msg:"4"`
	Trip      Proposal        `msg:"5"`
	CaughtUp  int             `msg:"6,omitempty"` // how many interruptions ExpiresAt allows for
}

// Proposal is a trip from one restaurant that the planner wants to offer to a courier.
type Proposal struct {
	CourierID     string       `msg:"1"`
	Drops         []Drop       `msg:"2"` // in sequence, including the jobs that the courier has already
	TravelSeconds int64        `msg:"3"` // to the restaurant
	Choice        order.Choice `msg:"4"`
}

// Drop is one delivery of a trip.
type Drop struct {
	Child order.ChildID `msg:"1"`
	Ride  order.Ride    `msg:"2"`
}

// Group is a cart that several customers fill. It is kept until it expires, even once it
// has become an order, so that its members can find that order.
type Group struct {
	ID         order.ID      `msg:"1"`
	Version    int           `msg:"2"` // rises with each change to what would be ordered, and by whom
	Invitation string        `msg:"3"`
	ExpiresAt  logtime.Time  `msg:"4"`
	Address    order.Address `msg:"5"`
	DeliverAt  logtime.Time  `msg:"6,omitempty"`
	Members    []GroupMember `msg:"7"` // the host first
	LastNumber int           `msg:"8"`
	OrderID    order.ID      `msg:"9,omitempty"`
	QuoteID    order.ID      `msg:"10,omitempty"` // the latest
}

// GroupMember is a member of a group, with what they want and how they pay.
type GroupMember struct {
	Member   order.Member     `msg:"1"`
	Lines    []order.CartLine `msg:"2"`
	Subtotal int64            `msg:"3,omitempty"`
	MethodID string           `msg:"4,omitempty"`
	SaveCard bool             `msg:"5,omitempty"`
}

// Coupon is a coupon with the number of orders that hold a use of it.
type Coupon struct {
	Code  string         `msg:"1"`
	Terms catalog.Coupon `msg:"2"`
	Uses  int64          `msg:"3,omitempty"`

	Retired bool `msg:"4,omitempty"`
}

// couponUses is how often one customer has used one coupon.
type couponUses int64

// wallet is a customer's saved cards, newest first.
type wallet struct {
	Cards []order.Card `msg:"1"`
}

// customer is what staff have decided about a customer.
type customer struct {
	Suspended bool `msg:"1,omitempty"`
}

// balance is what the platform owes a restaurant or courier.
type balance struct {
	Owed     int64 `msg:"1,omitempty"`
	Tax      int64 `msg:"2,omitempty"` // the part of it that is tax
	Archived int64 `msg:"3,omitempty"` // the part of it whose entries have been removed
	Cash     int64 `msg:"4,omitempty"` // what a courier has taken at doors, less what they have handed in
}

// Payouts is what still stands of a restaurant's or courier's latest payouts, after any corrections.
type Payouts struct {
	Latest []PaidOut `msg:"1"` // oldest first
}

// PaidOut is what still stands of one payout.
type PaidOut struct {
	Amount int64 `msg:"1"`
	Tax    int64 `msg:"2,omitempty"` // the part of it that was tax
}

// referenceUse is what a payee's payouts, or deposits, with one reference have taken off their balance.
type referenceUse int64

// PayoutRun pays every restaurant and courier whatever they are owed when it reaches them.
type PayoutRun struct {
	ID         uint64       `msg:"1"`
	Previous   uint64       `msg:"2,omitempty"` // the id of the run before it
	By         order.Actor  `msg:"3"`
	StartedAt  logtime.Time `msg:"4"`
	FinishedAt logtime.Time `msg:"5,omitempty"`
	Reached    order.Actor  `msg:"6"` // the last payee that it has looked at

	Payouts        uint64 `msg:"7,omitempty"`
	Total          int64  `msg:"8,omitempty"`
	WithoutAccount uint64 `msg:"9,omitempty"` // how many of the payouts have no bank account
}

// RunPayout is one payout of a run, with its payee as they were then.
type RunPayout struct {
	Number    uint64      `msg:"1"` // from 1, within the run
	Party     order.Actor `msg:"2"`
	Name      string      `msg:"3"`
	Amount    int64       `msg:"4"`
	Reference string      `msg:"5"`
	Account   uint64      `msg:"6,omitempty"` // the version of their bank account, if they had one
}

// BankAccount is where a restaurant or courier is paid. Each version is kept, for the runs that used it.
type BankAccount struct {
	Holder   string `msg:"1"`
	Number   string `msg:"2"`
	BankCode string `msg:"3,omitempty"`
}

// bankAccountHead counts the versions of a payee's bank account. It outlives them, so that no number is used twice.
type bankAccountHead struct {
	Last    uint64 `msg:"1"`
	Current uint64 `msg:"2,omitempty"` // Last, or 0 if that has been removed
}

// ConsumerID names a webhook, which is the city's if it has no restaurant. The zero ID is Kafka.
type ConsumerID struct {
	RestaurantID string `msg:"1,omitempty"`
	Name         string `msg:"2,omitempty"`
}

// Consumer is a system that is sent the feed, or a restaurant's part of it.
type Consumer struct {
	ID       ConsumerID `msg:"1"`
	Endpoint Endpoint   `msg:"2"`

	// For a time, messages are also signed with the secret that was last replaced.
	OldKey      []byte       `msg:"3"`
	OldKeyUntil logtime.Time `msg:"4,omitempty"`

	Gone bool `msg:"5,omitempty"` // it answered 410, and is sent nothing until it is put again

	// Epoch changes when the cursor is set by hand, so that progress from before then is not recorded.
	Epoch   uint64 `msg:"6,omitempty"`
	Version uint64 `msg:"7,omitempty"` // of its endpoint
	Cursor  Cursor `msg:"8"`

	Attempts uint64 `msg:"9,omitempty"`
	Failures uint64 `msg:"10,omitempty"`
}

// Endpoint is where a webhook's messages go.
type Endpoint struct {
	URL   string  `msg:"1,omitempty"`
	Key   []byte  `msg:"2"`
	Kinds []uint8 `msg:"3"` // values of order.EventKind. If empty, every event of an order's history is sent
}

// Cursor is how far a consumer has come: it has had every event up to Position, except those in Held.
// An order that it keeps refusing therefore holds up no other, and a failover does not repeat the others.
type Cursor struct {
	Position uint64   `msg:"1,omitempty"`
	Held     []uint64 `msg:"2"` // in rising order
}

// Attempt is one try at sending a message or, to Kafka, a batch that starts with that message.
type Attempt struct {
	Position     uint64          `msg:"1"`
	Order        order.ID        `msg:"2"`
	Kind         order.EventKind `msg:"3"`
	At           logtime.Time    `msg:"4"`
	Number       int             `msg:"5"` // counts one leader's tries at the message
	Milliseconds int64           `msg:"6,omitempty"`
	Status       int             `msg:"7,omitempty"`
	Failure      string          `msg:"8,omitempty"`
}
