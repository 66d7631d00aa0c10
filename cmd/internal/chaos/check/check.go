// Package check holds a chaos run to Tiffin's promises. It compares what the apps were
// told, what the city ended with, and what the provider has, and trusts none of them alone.
package check

import (
	"fmt"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/cmd/internal/consumers"
	"tiffin/cmd/internal/reconcile"
	"tiffin/cmd/internal/sandbox"
	"tiffin/cmd/internal/verify"
)

// maxListed bounds what one check lists.
const maxListed = 10

// Evidence is all that a run leaves.
type Evidence struct {
	Tag       string               `json:"tag"`
	Seconds   float64              `json:"seconds"` // for which orders came in
	Attached  bool                 `json:"attached"`
	Log       *history.Log         `json:"log"`
	Final     *workload.Final      `json:"final"`
	Books     sandbox.Books        `json:"books"`
	Reconcile *reconcile.Report    `json:"reconcile"`
	Audit     *verify.Report       `json:"audit"`
	Feed      []consumers.Received `json:"feed"`
	Consumers []Consumer           `json:"consumers"`
}

// Result is the verdict of one check.
type Result struct {
	Name       string   `json:"name"`
	Claim      string   `json:"claim"`
	Examined   string   `json:"examined"`
	Violations int      `json:"violations"`
	Listed     []string `json:"listed"` // the first of them
}

// Fail records a violation.
func (r *Result) Fail(format string, args ...any) {
	if r.Violations++; len(r.Listed) < maxListed {
		r.Listed = append(r.Listed, fmt.Sprintf(format, args...))
	}
}

func (r *Result) require(holds bool, format string, args ...any) bool {
	if !holds {
		r.Fail(format, args...)
	}
	return holds
}

type checker struct {
	*Evidence
	orders map[string]*workload.FinalOrder
	// drawIn is where to draw the first history that is not linearizable.
	drawIn string
}

var checks = []struct {
	name, claim string
	run         func(*checker, *Result) (examined string)
}{
	{"durable", "no acknowledged write is lost, and no order is made twice", (*checker).durable},
	{"splits", "no split is half there", (*checker).splits},
	{"linearizable", "each order's history is linearizable", (*checker).linearizable},
	{"books", "the provider's books equal the ledger, with one authorisation for each payer and no hold open", (*checker).books},
	{"kitchens", "no kitchen saw an unpaid order", (*checker).kitchens},
	{"couriers", "no courier held two offers", (*checker).couriers},
	{"streams", "every stream was ordered and complete", (*checker).streams},
	{"relay", "each consumer has every event, first seen in order", (*checker).relay},
	{"notifications", "each customer was told how each child ended, and nothing twice", (*checker).notifications},
	{"clock", "no wrong clock reached an order", (*checker).clock},
	{"ended", "every order ended", (*checker).ended},
	{"replicas", "all replicas have the same logical hash", (*checker).replicas},
	{"faults", "each fault fired, and nothing else died", (*checker).faults},
	{"work", "enough work was done for the run to count", (*checker).work},
}

// All runs every check. If an order's history is not linearizable, it is drawn as a page in dir.
func All(evidence *Evidence, dir string) []Result {
	c := newChecker(evidence)
	c.drawIn = dir
	results := make([]Result, len(checks))
	for i, check := range checks {
		results[i] = Result{Name: check.name, Claim: check.claim}
		results[i].Examined = check.run(c, &results[i])
	}
	return results
}

// StreamsAreComplete tells whether there is no need to go on listening.
func StreamsAreComplete(evidence *Evidence) bool {
	var result Result
	newChecker(evidence).streams(&result)
	return result.Violations == 0
}

func newChecker(evidence *Evidence) *checker {
	c := &checker{Evidence: evidence, orders: map[string]*workload.FinalOrder{}}
	for i := range evidence.Final.Orders {
		c.orders[evidence.Final.Orders[i].OrderID] = &evidence.Final.Orders[i]
	}
	return c
}

// audited adds what the replicas found in their own states.
func (c *checker) audited(r *Result, invariants ...string) {
	for _, problem := range c.Audit.Problems {
		for _, invariant := range invariants {
			r.require(problem.Invariant != invariant, "%s", problem.Detail)
		}
	}
}

func at(moment history.Moment) time.Duration { return moment.Duration().Round(time.Millisecond) }
