package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tiffin/cmd/internal/lab/chaos/check/account"
	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
)

// payees lists the run's restaurants and couriers.
func (c *checker) payees() []string {
	return slices.Concat(slices.Sorted(maps.Keys(c.Log.Setup.Menus)), c.Log.Setup.Couriers)
}

// requests returns one call for each request of some kinds. Each has an actor of its own.
func (c *checker) requests(kinds ...string) []*history.Call {
	return slices.DeleteFunc(mergeAttempts(c.Log.Calls), func(call *history.Call) bool { return !slices.Contains(kinds, call.Kind) })
}

// labelOf is what a line shows of the request that made it: an adjustment's reason, or a reference.
func labelOf(line *api.StatementLine) string { return cmp.Or(line.Reason, line.Reference) }

// outsideOrders returns what operators have added to each payee's statement. A request whose outcome is unknown
// counts if the statement has it.
func (c *checker) outsideOrders() map[string]account.Earnings {
	added := map[string]account.Earnings{}
	for _, call := range c.requests(history.Adjustment, history.Deposit) {
		isIt := func(line api.StatementLine) bool { return labelOf(&line) == call.Actor }
		tookEffect := call.Outcome == history.Done ||
			call.Outcome == history.Unknown && slices.ContainsFunc(c.Final.Statements[call.Subject].Lines, isIt)
		switch {
		case !tookEffect:
		case call.Kind == history.Adjustment:
			added[call.Subject] = added[call.Subject].Plus(account.Earnings{Adjustments: call.Amount})
		default:
			added[call.Subject] = added[call.Subject].Plus(account.Earnings{Cash: call.Amount})
		}
	}
	for _, run := range c.payoutRuns() {
		for _, payout := range run.Payouts {
			added[payout.ID] = added[payout.ID].Plus(account.Earnings{Payouts: -payout.Amount})
		}
	}
	return added
}

func (c *checker) payoutRuns() []api.PayoutRunPage {
	if c.Final.Reports == nil {
		return nil
	}
	return c.Final.Reports.Runs
}

// runsMatchRequests fails unless each request made at most one run, and each that was acknowledged made the one that
// its reply named.
func (c *checker) runsMatchRequests(r *Result) string {
	requests := c.requests(history.PayoutRun)
	runBy := map[string]api.PayoutRun{}
	for _, run := range c.payoutRuns() {
		askedForIt := func(call *history.Call) bool { return call.Actor == run.StartedBy && call.Outcome != history.Failed }
		r.require(slices.ContainsFunc(requests, askedForIt), "no recorded call asked for the run %s", run.RunID)
		earlier, isRepeat := runBy[run.StartedBy]
		r.require(!isRepeat, "one key of %s made both the runs %s and %s", run.StartedBy, earlier.RunID, run.RunID)
		runBy[run.StartedBy] = run.PayoutRun
		r.require(run.FinishedAt != 0, "the run %s has not finished", run.RunID)
		var total int64
		for _, payout := range run.Payouts {
			total += payout.Amount
		}
		r.require(total == run.Total, "the run %s has a total of %d, and its payouts come to %d", run.RunID, run.Total, total)
	}
	for _, call := range requests {
		run := runBy[call.Actor]
		r.require(call.Outcome != history.Done || run.RunID == call.RunID && run.Total == call.Amount,
			"%s was told that the run %s paid %d, and has the run %q for %d", call.Actor, call.RunID, call.Amount, run.RunID, run.Total)
	}
	return fmt.Sprintf("%d runs", len(runBy))
}

// payoutsMatchStatements fails unless each statement has its runs' payouts once, each for the balance at that moment.
// The check `earnings` compares the lines that make up that balance with the account.
func (c *checker) payoutsMatchStatements(r *Result) string {
	payouts := 0
	for _, id := range c.payees() {
		statement := c.Final.Statements[id]
		if statement.Totals == nil || c.Attached {
			continue
		}
		due := map[string]int64{}
		for _, run := range c.payoutRuns() {
			before := len(due)
			for _, payout := range run.Payouts {
				if payout.ID == id {
					due[payout.Reference] += payout.Amount
				}
			}
			r.require(len(due) > before || !wasOwedThroughout(&run.PayoutRun, statement.Lines),
				"the run %s passed over %s, who was owed money", run.RunID, id)
		}
		payouts += len(due)
		shown := paidIn(r, id, statement.Lines)
		r.require(maps.Equal(shown, due), "the statement of %s has the payouts %v, and the runs have %v", id, shown, due)
	}
	return fmt.Sprintf("%d payouts", payouts)
}

// paidIn returns a statement's payouts by reference, and fails one that is not the whole balance.
func paidIn(r *Result, id string, lines []api.StatementLine) map[string]int64 {
	paid := map[string]int64{}
	var balance int64
	for _, line := range lines {
		if line.Kind == "payout" {
			paid[line.Reference] -= line.Amount
			r.require(balance > 0 && -line.Amount == balance, "%s was paid %d as %s, and was owed %d", id, -line.Amount, line.Reference, balance)
		}
		balance += line.Amount
	}
	return paid
}

// wasOwedThroughout tells whether a balance stayed above 0 from the start of a run to its end.
func wasOwedThroughout(run *api.PayoutRun, lines []api.StatementLine) bool {
	var balance int64
	for _, line := range lines {
		if line.At > run.FinishedAt || line.At >= run.StartedAt && balance <= 0 {
			break
		}
		balance += line.Amount
	}
	return balance > 0
}
