package check

import (
	"slices"
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/httpd/api"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
)

// The places of some postings in the first entry of pricedRun.
const customersPosting, tipPosting, platformsPosting = 0, 5, 6

// pricedRun is validRun with all that the account needs. A dish of 800 has a coupon of 100 and 10% tax,
// and the fee and tip of 130 and 100 bring it to 1000. Support refunds 100.
func pricedRun() *Evidence {
	e := validRun()
	e.Unread = nil
	e.Log.Setup = history.Setup{
		Rules:    history.Rules{DeliveryFee: 130, CommissionBasisPoints: 2000, CourierPay: 50},
		Menus:    map[string]map[string]history.Dish{"run-dosa": {"thali": {Price: 800, TaxBasisPoints: 1000}}},
		Coupons:  map[string]history.Coupon{"OFF": {Amount: 100, MaxUses: 2}},
		Couriers: []string{"run-kiran"},
	}
	items := []history.Item{{RestaurantID: "run-dosa", ItemID: "thali", Quantity: 1}}
	e.Log.Calls[placing].Purchase = &history.Purchase{
		Coupon: "OFF", Tip: 100, Members: []history.Member{{CustomerID: "run-asha", Card: "pm_card_visa", Items: items}},
	}

	o := &e.Final.Orders[0]
	o.Sums = money.Sums{Subtotal: 800, Discount: 100, Tax: 70, Fee: 130, Tip: 100, Total: 1000}
	o.Children[0].Sums = o.Sums
	o.Children[0].CourierID = new("run-kiran")
	o.Children[0].Lines = []api.Line{{ItemID: "thali", Quantity: 1}}
	o.Ledger = []api.Entry{
		{Kind: "ending", ChildID: "7-1", Postings: []api.Posting{
			customersPosting: {Book: "customer", Owner: "run-asha", Amount: 1000},
			{Book: "restaurant", Owner: "run-dosa", Purpose: "sale", Amount: -800},
			{Book: "tax", Owner: "run-dosa", Purpose: "sale", Amount: -70},
			{Book: "restaurant", Owner: "run-dosa", Purpose: "commission", Amount: 160},
			{Book: "courier", Owner: "run-kiran", Purpose: "pay", Amount: -50},
			tipPosting:       {Book: "courier", Owner: "run-kiran", Purpose: "tip", Amount: -100},
			platformsPosting: {Book: "platform", Amount: -140},
		}},
		{Kind: "refund", ChildID: "7-1", Postings: []api.Posting{
			{Book: "customer", Owner: "run-asha", Amount: -100},
			{Book: "platform", Amount: 100},
		}},
		{Kind: "payment", Postings: []api.Posting{
			{Book: "provider", Amount: 900},
			{Book: "customer", Owner: "run-asha", Amount: -900},
		}},
	}
	e.Final.Statements = map[string]workload.Statement{
		"run-dosa":  {Totals: &api.Earnings{Sales: 800, Tax: 70, Commission: -160}, Balance: 710},
		"run-kiran": {Totals: &api.Earnings{Pay: 50, Tips: 100}, Balance: 150},
	}
	e.Final.Balances = map[string]int64{
		"provider":   900,
		"restaurant": -640,
		"tax":        -70,
		"courier":    -150,
		"platform":   -40,
		"bank":       0,
	}
	e.Final.CouponUses = map[string]int64{"OFF": 1}
	return e
}

func TestTheAccountIsComparedWithEachRecord(t *testing.T) {
	for name, test := range map[string]struct {
		failing string
		corrupt func(e *Evidence, o *workload.FinalOrder)
	}{
		"nothing": {"", func(*Evidence, *workload.FinalOrder) {}},
		"another ending": {"endings", func(_ *Evidence, o *workload.FinalOrder) {
			o.Children[0].Ending = "customer"
		}},
		"another dish": {"endings", func(_ *Evidence, o *workload.FinalOrder) {
			o.Children[0].Lines[0].ItemID = "tea"
		}},
		"tax is shown as fee": {"charges", func(_ *Evidence, o *workload.FinalOrder) {
			o.Tax = 0
			o.Fee = 200
			o.Children[0].Sums = o.Sums
		}},
		"the order and the provider agree on a short refund": {"charges", func(e *Evidence, o *workload.FinalOrder) {
			o.Children[0].Refunded = 99
			e.Books.Payments[0].Refunded = 99
		}},
		"a card is let off as waived": {"charges", func(e *Evidence, o *workload.FinalOrder) {
			o.Payment.Waived = 1
			e.Books.Payments[0].Captured = 999
			o.Ledger[2].Postings[0].Amount = 899
		}},
		"a card pays for nobody's order": {"charges", func(e *Evidence, _ *workload.FinalOrder) {
			e.Books.Payments = append(e.Books.Payments, sandbox.Payment{OrderID: "8", Captured: 500})
		}},
		"a card that cannot pay has no debt": {"charges", func(e *Evidence, _ *workload.FinalOrder) {
			e.Log.Calls[placing].Purchase.Members[0].Card = history.UncapturableCard
		}},
		"the ledger overcharges": {"charges", func(_ *Evidence, o *workload.FinalOrder) {
			o.Ledger[0].Postings[customersPosting].Amount++
		}},
		"a tip goes to another": {"earnings", func(_ *Evidence, o *workload.FinalOrder) {
			o.Ledger[0].Postings[tipPosting].Owner = "run-raj"
		}},
		"the platform gets more": {"earnings", func(_ *Evidence, o *workload.FinalOrder) {
			o.Ledger[0].Postings[platformsPosting].Amount--
		}},
		"a statement's column": {"earnings", func(e *Evidence, _ *workload.FinalOrder) {
			e.Final.Statements["run-kiran"].Totals.Tips--
		}},
		"a statement's balance": {"earnings", func(e *Evidence, _ *workload.FinalOrder) {
			e.Final.Statements["run-dosa"] = workload.Statement{Balance: 711}
		}},
		"a book of the city's": {"earnings", func(e *Evidence, _ *workload.FinalOrder) { e.Final.Balances["bank"]++ }},
		"an attached city has other people's money": {"", func(e *Evidence, _ *workload.FinalOrder) {
			e.Attached = true
			e.Final.Balances["platform"]--
			e.Books.Payments = append(e.Books.Payments, sandbox.Payment{OrderID: "8", Captured: 500})
		}},
		"a use too many": {"coupons", func(e *Evidence, _ *workload.FinalOrder) { e.Final.CouponUses["OFF"]++ }},
		"a coupon is refused with a use left": {"coupons", func(e *Evidence, _ *workload.FinalOrder) {
			e.Log.Calls = append(e.Log.Calls, history.Call{
				Op: 99, Kind: history.Quote, Purchase: &history.Purchase{Coupon: "OFF"},
				Outcome: history.Failed, Code: refusal.CouponExhausted,
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := pricedRun()
			test.corrupt(evidence, &evidence.Final.Orders[0])
			wantFailing(t, evidence, strings.Fields(test.failing))
		})
	}
}

func TestALongRunMustExerciseEveryFeature(t *testing.T) {
	evidence := pricedRun()
	evidence.Final.Orders = slices.Repeat(evidence.Final.Orders, enoughForVariety)
	var result Result
	newChecker(evidence).variety(&result)
	listed := strings.Join(result.Listed, "\n") + "\n"
	exercised := []string{platformsCoupon, tip, tax, supportRefund}
	for _, feature := range features {
		if strings.Contains(listed, "exercised "+feature+"\n") == slices.Contains(exercised, feature) {
			t.Errorf("it is wrong about %s:\n%s", feature, listed)
		}
	}
}
