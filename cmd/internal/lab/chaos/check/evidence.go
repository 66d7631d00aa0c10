package check

import (
	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/consumers"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/cmd/internal/ops/verify"
)

// Evidence is all that a run leaves.
type Evidence struct {
	Tag       string               `json:"tag"`
	Seconds   float64              `json:"seconds"` // for which orders came in
	Attached  bool                 `json:"attached"`
	Log       *history.Log         `json:"log"`
	Final     *workload.Final      `json:"final"`
	Books     sandbox.Books        `json:"books"`
	Terms     account.Terms        `json:"terms"`
	Reconcile *reconcile.Report    `json:"reconcile"`
	Audit     *verify.Report       `json:"audit"`
	Feed      []consumers.Received `json:"feed"`
	Consumers []Consumer           `json:"consumers"`
	Loss      *Loss                `json:"loss,omitempty"` // nil if the run did not end with the loss of the cell

	// Unread says why each piece that is missing could not be read.
	Unread map[Source]string `json:"unread,omitempty"`
}

// Source is a piece of evidence that is read once a run is over, and so may be missing.
type Source string

// The sources of evidence.
const (
	Orders         Source = "the final orders" // at least some of them
	AllOrders      Source = "all of the final orders"
	Menus          Source = "the published menus"
	Rules          Source = "the rules that held throughout"
	Statements     Source = "the statements"
	Balances       Source = "the city's balances"
	Reports        Source = "the city's reports"
	CouponUses     Source = "the coupons' uses"
	ProviderBooks  Source = "the sandbox's books"
	Feed           Source = "the feed"
	Deliveries     Source = "what the consumers were sent"
	Reconciliation Source = "the reconciliation"
	Audit          Source = "the replicas' audit"
)

// Sources lists every source.
var Sources = []Source{
	Orders, AllOrders, Menus, Rules, Statements, Balances, Reports, CouponUses,
	ProviderBooks, Feed, Deliveries, Reconciliation, Audit,
}

// MarkUnread records that a source could not be read. It does nothing if err is nil.
func (e *Evidence) MarkUnread(source Source, err error) {
	if err == nil {
		return
	}
	if e.Unread == nil {
		e.Unread = map[Source]string{}
	}
	e.Unread[source] = err.Error()
}

// Has tells whether a source was read.
func (e *Evidence) Has(source Source) bool {
	_, unread := e.Unread[source]
	return !unread
}
