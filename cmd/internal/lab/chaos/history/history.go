// Package history is what a chaos run saw: its calls, streams, faults and leaders, on one clock.
package history

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Moment is the time since the run began.
type Moment int64

// Duration converts a moment, or the difference of two.
func (m Moment) Duration() time.Duration { return time.Duration(m) }

// Seconds converts a moment for display.
func (m Moment) Seconds() float64 { return m.Duration().Seconds() }

// Outcome is what a caller can know of a call.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed"  // it certainly had no effect
	Unknown Outcome = "unknown" // it may have had its effect, or may yet
)

// The kinds of call that are not a child's actions.
const (
	Place       = "place"
	Read        = "read"
	Refund      = "refund"
	Publish     = "publish" // a menu, sent by the one app that never retries
	Quote       = "quote"
	Group       = "group" // any write to a group, up to its quote
	AcceptOffer = "acceptOffer"
	PayDebt     = "payDebt"
	Adjustment  = "adjustment"
	Deposit     = "deposit"
	PayoutRun   = "payoutRun"
	Suspension  = "suspension"
	Position    = "position" // a courier's report
	Other       = "other"    // neither the log nor an order's history shows it
)

// The causes that a courier may give for a failed delivery, besides the default that nobody was there.
const (
	Refused  = "refused"
	Accident = "accident"
)

// GivenCode says which hand-over code a courier gave. It is empty if they gave none.
type GivenCode string

// The codes that a courier may give.
const (
	RightCode GivenCode = "right"
	WrongCode GivenCode = "wrong"
)

// MaxWrongCodes is how many tries the manual gives a courier.
const MaxWrongCodes = 5

// Call is one HTTP request.
type Call struct {
	Op      int64    `json:"op"` // attempts under one idempotency key share it
	Actor   string   `json:"actor"`
	Kind    string   `json:"kind"`
	Subject string   `json:"subject,omitempty"` // an order's, a child's or a payee's id
	Bundle  []string `json:"bundle,omitempty"`  // all the children of an offer
	Amount  int64    `json:"amount,omitzero"`
	Payers  int      `json:"payers,omitzero"` // of a placement: how many gave a card
	Node    string   `json:"node,omitempty"`  // set if the call went straight to a node

	Purchase     *Purchase `json:"purchase,omitempty"`     // of a quote or a placement
	MissingLines []int     `json:"missingLines,omitempty"` // of an accept: the lines that the kitchen does not have
	Beneficiary  string    `json:"beneficiary,omitempty"`  // of a refund: the member of a group whom it is for
	ChargeTo     string    `json:"chargeTo,omitempty"`     // of a refund: "restaurant", unless the platform bears it
	Cause        string    `json:"cause,omitempty"`        // of an undeliverable
	Card         string    `json:"card,omitempty"`         // of a debt's payment
	Afar         bool      `json:"afar,omitzero"`          // of a position: it is not the one spot that is at every restaurant and door

	// A delivery has these.
	GivenCode        GivenCode `json:"givenCode,omitempty"`
	WrongCodesBefore int       `json:"wrongCodesBefore,omitzero"` // how many its courier had sent for the child

	Start   Moment       `json:"start"`
	End     Moment       `json:"end"`
	Outcome Outcome      `json:"outcome"`
	Code    refusal.Code `json:"code,omitempty"`
	Version int          `json:"version,omitzero"` // of the order or the menu, in the reply
	States  []string     `json:"states,omitempty"` // of the children, in the reply
	RunID   string       `json:"runId,omitempty"`  // of a payout run, in the reply
}

// IsWrite tells whether the call goes through the log.
func (c *Call) IsWrite() bool { return c.Kind != Read && c.Kind != Position && c.Kind != Other }

// Reference is that of the call's purchase, or empty if it has none.
func (c *Call) Reference() string {
	if c.Purchase == nil {
		return ""
	}
	return c.Purchase.Reference
}

// Answered tells whether the city served the call. A refusal for a business reason counts as an answer.
func (c *Call) Answered() bool {
	return c.Outcome == Done || c.Outcome == Failed && c.Code != "" && c.Code != refusal.Unavailable
}

// SetOutcome sets the outcome from a client's error.
func (c *Call) SetOutcome(err error) {
	problem, refused := errors.AsType[*api.Problem](err)
	if refused {
		c.Code = problem.Code
	}
	switch {
	case err == nil:
		c.Outcome = Done
	case !c.IsWrite(), errors.Is(err, syscall.ECONNREFUSED):
		c.Outcome = Failed
	case refused && (problem.Code == refusal.Unavailable || problem.Status < http.StatusInternalServerError):
		c.Outcome = Failed
	default:
		c.Outcome = Unknown
	}
}

// Stream is all the events that one app received, across its reconnections.
type Stream struct {
	Listener string        `json:"listener"` // an order's, restaurant's or courier's id
	Events   []StreamEvent `json:"events"`
	Breaks   int           `json:"breaks"`        // how often the app had to reconnect by itself
	Owed     int           `json:"owed,omitzero"` // an order's stream: the version that its customer had read before closing it
}

// StreamEvent is one event of a stream.
type StreamEvent struct {
	Seq     uint64 `json:"seq"`
	Event   string `json:"event"`
	OrderID string `json:"orderId"`
	ChildID string `json:"childId,omitempty"`
	// Holds is how many card holds the provider had for the order when its kitchen received the event. It is nil if
	// the provider could not be asked.
	Holds *int `json:"holds,omitzero"`
}

// Fault is one injection.
type Fault struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Target  string `json:"target"`
	Episode int    `json:"episode"` // faults that are combined share it
	Start   Moment `json:"start"`
	Fired   Moment `json:"fired"` // when its effect was seen
	End     Moment `json:"end"`   // when the cell had recovered
	Failure string `json:"failure,omitempty"`
}

// Leadership is one node's time as leader in one term, as far as polling saw it.
type Leadership struct {
	Node  string `json:"node"`
	Term  uint64 `json:"term"`
	Start Moment `json:"start"`
	End   Moment `json:"end"`
}

// Log is a run's history.
type Log struct {
	Began       time.Time    `json:"began"`
	Setup       Setup        `json:"setup"`
	Upgrade     Upgrade      `json:"upgrade"`
	Calls       []Call       `json:"calls"`
	Disputes    []Dispute    `json:"disputes"`
	Faults      []Fault      `json:"faults"`
	Leaderships []Leadership `json:"reigns"`

	OrderStreams   []*Stream `json:"orderStreams"`
	KitchenStreams []*Stream `json:"kitchenStreams"`
	CourierStreams []*Stream `json:"courierStreams"`

	// Mishaps are violations that the nemesis saw, such as an exit that no fault explains or a failure to recover.
	Mishaps []string `json:"mishaps"`
}

// Recorder gathers a Log from many goroutines.
type Recorder struct {
	mu  sync.Mutex
	log Log
}

// NewRecorder starts the run's clock.
func NewRecorder() *Recorder { return &Recorder{log: Log{Began: time.Now()}} }

// Now reads the run's clock.
func (r *Recorder) Now() Moment { return Moment(time.Since(r.log.Began)) }

// With calls use with the log, its streams included, while holding the lock.
func (r *Recorder) With(use func(*Log)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	use(&r.log)
}

// Finish sorts the calls by start and returns the log. Call it only once nothing writes to the log.
func (r *Recorder) Finish() *Log {
	slices.SortStableFunc(r.log.Calls, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
	return &r.log
}
