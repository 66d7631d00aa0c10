// Package check tests a chaos run against Tiffin's guarantees. It compares what the apps were told, what the city
// ended with and what the provider has, and trusts none of them alone.
package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/raftfsm/audit"
)

// maxListed bounds what one check lists.
const maxListed = 10

// Result is the verdict of one check.
type Result struct {
	Name       string   `json:"name"`
	Claim      string   `json:"claim"`
	Examined   string   `json:"examined"`
	Violations int      `json:"violations"`
	Listed     []string `json:"listed"` // the first of them
	// Missing is the evidence without which part of the check could not run. NotRun is set if none of it could.
	Missing []Source `json:"lacked,omitempty"`
	NotRun  bool     `json:"notRun,omitzero"`
}

// Fail records a violation.
func (r *Result) Fail(format string, args ...any) {
	r.Violations++
	if len(r.Listed) < maxListed {
		r.Listed = append(r.Listed, fmt.Sprintf(format, args...))
	}
}

// require records a violation unless the condition holds.
func (r *Result) require(holds bool, format string, args ...any) {
	if !holds {
		r.Fail(format, args...)
	}
}

type checker struct {
	*Evidence
	orders         map[string]*workload.FinalOrder
	cashPlacements []*history.Call
	// cachedAccount is the account, once a check has asked for it.
	cachedAccount *account.Account
	// drawingDir is where the first history that is not linearizable is drawn.
	drawingDir string
}

// part is a piece of a check. It runs only if the sources that it needs were read. The run's own history is always
// there.
type part struct {
	run   func(*checker, *Result) (examined string)
	needs []Source
}

func with(run func(*checker, *Result) string, needs ...Source) part { return part{run, needs} }

// audited returns a part that reports the replicas' own findings about the given invariants.
func audited(invariants ...string) part {
	return with(func(c *checker, r *Result) string {
		for _, problem := range c.Audit.Problems {
			r.require(!slices.Contains(invariants, problem.Invariant), "%s", problem.Detail)
		}
		return ""
	}, Audit)
}

type check struct {
	name, claim string
	parts       []part
}

var streamsCheck = check{"streams", "every stream was ordered and complete", []part{
	with((*checker).streamsAreInOrder),
	with((*checker).streamsMatchHistories, Orders),
}}

var checks = []check{
	{"durable", "no acknowledged write is lost, and no order is made twice", []part{
		with((*checker).durable, Orders),
		with((*checker).durableMenus, Menus),
		audited(audit.Histories),
	}},
	{"splits", "no split is half there", []part{with((*checker).splits, Orders), audited(audit.Splits)}},
	{"linearizable", "each order's history is linearizable", []part{
		with((*checker).linearizable, Orders), with((*checker).readsAreFresh),
	}},
	{"books", "the provider's books equal the ledger, with one authorisation for each payer and no hold open", []part{
		with((*checker).books, Orders, ProviderBooks),
		with((*checker).reconciled, Reconciliation),
		audited(audit.Payments, audit.Ledger),
	}},
	{"endings", "each child ended as a recorded call or a deadline called for", []part{
		with((*checker).endings, Orders, Rules),
	}},
	{"limits", "only those whom a code, a suspension or a limit applied to were held back by it", []part{
		with((*checker).refusals, Orders, Rules),
		with((*checker).unpaidOrders, Orders, AllOrders, Rules),
	}},
	{"charges", "each customer paid what the run's own account says", []part{
		with((*checker).charges, Orders, Rules),
		with((*checker).disputes, Orders, Rules, ProviderBooks),
		with((*checker).cards, Orders, Rules, ProviderBooks),
		with((*checker).debtRefusals, Orders, AllOrders, Rules),
	}},
	{"earnings", "each restaurant and courier, and the platform, got what that account says", []part{
		with((*checker).earnings, Orders, Rules),
		with((*checker).statements, Orders, AllOrders, Rules, Statements, Reports),
		with((*checker).balances, Orders, AllOrders, Rules, Statements, Balances, Reports),
	}},
	{"payouts", "each request made one payout run, which paid every positive balance once", []part{
		with((*checker).runsMatchRequests, Reports),
		with((*checker).payoutsMatchStatements, Statements, Reports),
	}},
	{"reports", "the balances and the sales are what that account says", []part{
		with((*checker).reports, Orders, AllOrders, Rules, Statements, Balances, Reports),
	}},
	{"coupons", "each coupon's uses were counted rightly, and its limits held", []part{
		with((*checker).couponLimits, Orders, AllOrders, Rules),
		with((*checker).couponUses, Orders, AllOrders, Rules, CouponUses),
	}},
	{"kitchens", "no kitchen saw an unpaid order", []part{with((*checker).kitchens), audited(audit.Kitchens)}},
	{"couriers", "no courier held two offers", []part{with((*checker).couriers), audited(audit.Couriers)}},
	streamsCheck,
	{"relay", "each consumer has every event, first seen in order", []part{
		with((*checker).feed, Orders, Feed),
		with((*checker).relay, Orders, Feed, Deliveries),
	}},
	{"notifications", "each customer was told how each child ended, and nothing twice", []part{
		with((*checker).notifiedOnce, Feed),
		with((*checker).notifiedOfEndings, Orders, Feed),
	}},
	{"clock", "no wrong clock reached an order", []part{with((*checker).clock, Orders)}},
	{"ended", "every order ended", []part{with((*checker).ended, Orders), audited(audit.Deadlines)}},
	{"replicas", "all replicas have the same logical hash", []part{
		with((*checker).replicas, Audit),
		audited(verify.Replicas),
	}},
	{"faults", "each fault fired, and nothing else died", []part{with((*checker).faults)}},
	{"work", "enough work was done for the run to count", []part{
		with((*checker).work, Orders, AllOrders),
		with((*checker).variety, Orders, AllOrders, Rules),
	}},
}

// All runs as much of every check as the evidence allows. If an order's history is not linearizable, it is drawn as
// a page in dir.
func All(evidence *Evidence, dir string) []Result {
	c := newChecker(evidence)
	c.drawingDir = dir
	var results []Result
	for _, check := range checks {
		results = append(results, c.run(check))
	}
	return results
}

// StreamsAreComplete tells whether there is no need to go on listening.
func StreamsAreComplete(evidence *Evidence) bool {
	return newChecker(evidence).run(streamsCheck).Violations == 0
}

func newChecker(evidence *Evidence) *checker {
	c := &checker{Evidence: evidence, orders: map[string]*workload.FinalOrder{}}
	for i := range evidence.Final.Orders {
		c.orders[evidence.Final.Orders[i].OrderID] = &evidence.Final.Orders[i]
	}
	for i := range evidence.Log.Calls {
		call := &evidence.Log.Calls[i]
		if call.Kind == history.Place && call.Purchase != nil && call.Purchase.IsCash() {
			c.cashPlacements = append(c.cashPlacements, call)
		}
	}
	return c
}

func (c *checker) run(check check) Result {
	result := Result{Name: check.name, Claim: check.claim, NotRun: true}
	var notes []string
	for _, part := range check.parts {
		lacking := slices.DeleteFunc(slices.Clone(part.needs), c.Has)
		if len(lacking) == 0 {
			result.NotRun = false
			notes = append(notes, part.run(c, &result))
		}
		result.Missing = append(result.Missing, lacking...)
	}
	result.Missing = c.missingSources(result.Missing, check)
	switch {
	case result.NotRun:
		notes = append(notes, "it needs "+list(result.Missing))
	case len(result.Missing) > 0:
		notes = append(notes, "run only in part, without "+list(result.Missing))
	}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	result.Examined = strings.Join(notes, "; ")
	return result
}

// missingSources lists each missing source once. It includes AllOrders if the check saw only some of the orders.
func (c *checker) missingSources(missing []Source, check check) []Source {
	needsOrders := slices.ContainsFunc(check.parts, func(part part) bool {
		return slices.Contains(part.needs, Orders)
	})
	var tidy []Source
	for _, source := range Sources {
		isMissing := slices.Contains(missing, source)
		if source == AllOrders {
			isMissing = needsOrders && c.Has(Orders) && !c.Has(AllOrders)
		}
		if isMissing {
			tidy = append(tidy, source)
		}
	}
	return tidy
}

func list(sources []Source) string {
	var names []string
	for _, source := range sources {
		names = append(names, string(source))
	}
	return strings.Join(names, ", ")
}

// isUnread tells whether an order is absent only because it could not be read.
func (c *checker) isUnread(orderID string) bool { return c.orders[orderID] == nil && !c.Has(AllOrders) }

// at rounds a moment for a violation's message.
func at(moment history.Moment) time.Duration { return moment.Duration().Round(time.Millisecond) }
