package check

import (
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/refusal"
)

// closedRun is pricedRun after an operator has charged the courier 200, so that a payout run pays only the restaurant.
// The courier then hands in 30.
func closedRun() *Evidence {
	e := pricedRun()
	e.Log.Calls = append(e.Log.Calls,
		history.Call{Op: 20, Actor: "operator:a", Kind: history.Adjustment, Subject: "run-kiran", Amount: -200, Outcome: history.Done},
		history.Call{Op: 21, Actor: "operator:b", Kind: history.PayoutRun, RunID: "9", Amount: 710, Outcome: history.Done},
		history.Call{Op: 22, Actor: "operator:c", Kind: history.Deposit, Subject: "run-kiran", Amount: 30, Outcome: history.Unknown},
	)
	e.Final.Statements = map[string]workload.Statement{
		"run-dosa": {Totals: &api.Earnings{Sales: 800, Tax: 70, Commission: -160, Payouts: -710}, Lines: []api.StatementLine{
			{At: 1, Kind: "ending", Earnings: api.Earnings{Amount: 710}},
			{At: 3, Kind: "payout", Reference: "P1", Earnings: api.Earnings{Amount: -710}},
		}},
		"run-kiran": {Totals: &api.Earnings{Pay: 50, Tips: 100, Adjustments: -200, Cash: 30}, Balance: -20, Lines: []api.StatementLine{
			{At: 1, Kind: "ending", Earnings: api.Earnings{Amount: 150}},
			{At: 2, Kind: "adjustment", Reason: "operator:a", Earnings: api.Earnings{Amount: -200}},
			{At: 4, Kind: "deposit", Reference: "operator:c", Earnings: api.Earnings{Amount: 30}},
		}},
	}
	e.Final.Balances = map[string]int64{"provider": 900, "courier": 20, "platform": -240, "bank": -680}
	e.Final.Reports = &workload.Reports{
		Owed: map[string]int64{"run-kiran": -20},
		Sales: api.SalesTotals{Sales: ledger.Sales{
			Orders: 1, Gross: 800, Discounts: 100, Tax: 70, Fees: 130, Tips: 100, Refunds: 100, Charged: 900,
			Commission: 160, Restaurants: 710, Pay: 50, Adjustments: -200, Kept: 240,
		}},
		Runs: []api.PayoutRunPage{{
			PayoutRun: api.PayoutRun{RunID: "9", StartedBy: "operator:b", StartedAt: 3, FinishedAt: 3, Total: 710},
			Payouts:   []api.RunPayout{{ID: "run-dosa", Amount: 710, Reference: "P1"}},
		}},
	}
	return e
}

func TestTheClosedBooksAreComparedWithTheAccount(t *testing.T) {
	const adjusting, paying, depositing = 11, 12, 13
	addRun := func(e *Evidence, by string) {
		empty := api.PayoutRun{RunID: "10", StartedBy: by, StartedAt: 5, FinishedAt: 5}
		e.Final.Reports.Runs = append([]api.PayoutRunPage{{PayoutRun: empty}}, e.Final.Reports.Runs...)
	}
	for name, test := range map[string]struct {
		failing string
		corrupt func(e *Evidence)
	}{
		"nothing":                   {"", func(*Evidence) {}},
		"one key makes two runs":    {"payouts", func(e *Evidence) { addRun(e, "operator:b") }},
		"a run that nobody started": {"payouts", func(e *Evidence) { addRun(e, "operator:z") }},
		"a reply names another run": {"payouts", func(e *Evidence) { e.Log.Calls[paying].RunID = "8" }},
		"a run's total is not its payouts'": {"payouts", func(e *Evidence) {
			e.Log.Calls[paying].Amount++
			e.Final.Reports.Runs[0].Total++
		}},
		"a run never finishes": {"payouts", func(e *Evidence) { e.Final.Reports.Runs[0].FinishedAt = 0 }},
		"a payout is not in the statement": {"payouts", func(e *Evidence) {
			e.Final.Statements["run-dosa"].Lines[1].Reference = "P2"
		}},
		"more is paid than was earned":    {"payouts", func(e *Evidence) { e.Final.Statements["run-dosa"].Lines[0].Amount-- }},
		"a run passes somebody over":      {"payouts", func(e *Evidence) { e.Final.Statements["run-kiran"].Lines[1].At = 4 }},
		"an adjustment of another amount": {"earnings reports", func(e *Evidence) { e.Log.Calls[adjusting].Amount++ }},
		"a deposit that was refused":      {"earnings reports", func(e *Evidence) { e.Log.Calls[depositing].Outcome = history.Failed }},
		"a listed balance":                {"reports", func(e *Evidence) { e.Final.Reports.Owed["run-dosa"]++ }},
		"a figure of the sales":           {"reports", func(e *Evidence) { e.Final.Reports.Sales.Discounts++ }},
		"a loss out of nowhere":           {"reports", func(e *Evidence) { e.Final.Reports.Sales.Losses++ }},
		"a charged refund that the platform bears": {"earnings reports", func(e *Evidence) {
			e.Log.Calls[refunding].ChargeTo = "restaurant"
		}},
		"a card pays for a cash order": {"books charges earnings reports", func(e *Evidence) {
			e.Log.Setup.CashLimit = 1000
			e.Log.Calls[placing].Purchase.Members[0].Card = history.Cash
		}},
		"a refusal for a debt that cannot be": {"charges", func(e *Evidence) {
			refused := history.Call{Op: 99, Actor: customer, Kind: history.Place, Outcome: history.Failed, Code: refusal.DebtOutstanding}
			e.Log.Calls = append(e.Log.Calls, refused)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := closedRun()
			test.corrupt(evidence)
			wantFailing(t, evidence, strings.Fields(test.failing))
		})
	}
}
