package check

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/reconcile"
	"tiffin/raftfsm/refusal"
)

// lose takes a source out of the evidence, as a failed read leaves it.
func lose(e *Evidence, source Source) {
	e.MarkUnread(source, errors.New("no reply"))
	removals := map[Source]func(){
		Orders: func() {
			e.Final.Orders = nil
			e.MarkUnread(AllOrders, errors.New("no reply"))
		},
		AllOrders:      func() { e.Final.Orders = nil },
		Menus:          func() { e.Final.Prices = nil },
		Rules:          func() { e.Log.Setup.Rules.DeliveryFee++ },
		Statements:     func() { e.Final.Statements = map[string]workload.Statement{} },
		Balances:       func() { e.Final.Balances = nil },
		Reports:        func() { e.Final.Reports = nil },
		CouponUses:     func() { e.Final.CouponUses = nil },
		ProviderBooks:  func() { e.Books = sandbox.Books{} },
		Feed:           func() { e.Feed = nil },
		Deliveries:     func() { e.Consumers[0].Received = nil },
		Reconciliation: func() { e.Reconcile = nil },
		Audit:          func() { e.Audit = nil },
	}
	removals[source]()
}

func TestEvidenceThatIsMissingIsNamedAndBlamesNobody(t *testing.T) {
	for _, source := range Sources {
		t.Run(string(source), func(t *testing.T) {
			evidence := closedRun()
			lose(evidence, source)
			wantFailing(t, evidence, nil)
			namesIt := func(result Result) bool {
				return slices.Contains(result.Missing, source) && strings.Contains(result.Examined, string(source))
			}
			if !slices.ContainsFunc(All(evidence, t.TempDir()), namesIt) {
				t.Error("no check says that it lacked it")
			}
		})
	}
}

func TestWithoutTheFinalOrdersTheOtherChecksStillRun(t *testing.T) {
	evidence := pricedRun()
	lose(evidence, Orders)
	evidence.Final.Prices[2]++
	evidence.Log.Calls[reading].Outcome = history.Failed
	evidence.Log.Calls[reading].Code = refusal.NotFound
	evidence.Reconcile.Differences = make([]reconcile.Difference, 1)
	evidence.Log.KitchenStreams[0].Events[0].Holds = new(0)
	evidence.Log.OrderStreams[0].Events[2].Seq++
	evidence.Log.Mishaps = []string{"a node died"}
	wantFailing(t, evidence, []string{"durable", "linearizable", "books", "kitchens", "streams", "faults"})

	var notRun []string
	for _, result := range All(evidence, t.TempDir()) {
		if result.NotRun {
			notRun = append(notRun, result.Name)
		}
	}
	if !slices.Equal(notRun, []string{"endings", "limits", "charges", "earnings", "reports", "coupons", "relay", "clock", "work"}) {
		t.Errorf("these did not run: %v", notRun)
	}
}
