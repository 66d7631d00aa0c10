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

// Seconds is the same, for showing.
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
	Publish     = "publish" // a menu, by the app that never retries
	Quote       = "quote"
	Group       = "group" // any write to a group, up to its quote
	AcceptOffer = "acceptOffer"
	Other       = "other" // neither the log nor an order's history shows it
)

// Call is one HTTP request.
type Call struct {
	Op      int64    `json:"op"` // attempts under one idempotency key share it
	Actor   string   `json:"actor"`
	Kind    string   `json:"kind"`
	Subject string   `json:"subject,omitempty"` // an order's or a child's id
	Bundle  []string `json:"bundle,omitempty"`  // all the children of an offer
	Amount  int64    `json:"amount,omitzero"`
	Payers  int      `json:"payers,omitzero"` // of a placement: how many gave a card
	Node    string   `json:"node,omitempty"`  // if it went round the router

	Start   Moment       `json:"start"`
	End     Moment       `json:"end"`
	Outcome Outcome      `json:"outcome"`
	Code    refusal.Code `json:"code,omitempty"`
	Version int          `json:"version,omitzero"` // of the order or the menu, in the reply
	States  []string     `json:"states,omitempty"` // of the children, in the reply
}

// IsWrite tells whether the call goes through the log.
func (c *Call) IsWrite() bool { return c.Kind != Read && c.Kind != Other }

// Answered tells whether the city served the call, if only by refusing it on its merits.
func (c *Call) Answered() bool {
	return c.Outcome == Done || c.Outcome == Failed && c.Code != "" && c.Code != refusal.Unavailable
}

// Conclude sets the outcome from a client's error.
func (c *Call) Conclude(err error) {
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

// Stream is all that one app heard, across its reconnections.
type Stream struct {
	Listener string  `json:"listener"` // an order's, restaurant's or courier's id
	Events   []Heard `json:"events"`
	Breaks   int     `json:"breaks"`        // how often the app had to reconnect by itself
	Owed     int     `json:"owed,omitzero"` // an order's stream: the version that its customer had read before closing it
}

// Heard is one event of a stream.
type Heard struct {
	Seq     uint64 `json:"seq"`
	Event   string `json:"event"`
	OrderID string `json:"orderId"`
	ChildID string `json:"childId,omitempty"`
	// Holds is how many the provider had given for the order when its kitchen heard of it, or nil if it could not be asked.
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

// Reign is a node's leadership, as far as polling saw it.
type Reign struct {
	Node  string `json:"node"`
	Term  uint64 `json:"term"`
	Start Moment `json:"start"`
	End   Moment `json:"end"`
}

// Log is a run's history.
type Log struct {
	Began  time.Time `json:"began"`
	Calls  []Call    `json:"calls"`
	Faults []Fault   `json:"faults"`
	Reigns []Reign   `json:"reigns"`

	OrderStreams   []*Stream `json:"orderStreams"`
	KitchenStreams []*Stream `json:"kitchenStreams"`
	CourierStreams []*Stream `json:"courierStreams"`

	// Mishaps are deaths that no fault explains, and processes that did not recover.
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

// With lends the log, its streams included, to one goroutine at a time.
func (r *Recorder) With(use func(*Log)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	use(&r.log)
}

// Finish returns the log, once nothing writes to it any more.
func (r *Recorder) Finish() *Log {
	slices.SortStableFunc(r.log.Calls, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
	return &r.log
}
