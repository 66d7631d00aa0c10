package check

import (
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// disputedRun is pricedRun, except that the bank has taken back 60 before support's refund of 100, and the city has
// worked out that an amount is due.
func disputedRun(chargedBack, refundDue int64) *Evidence {
	e := pricedRun()
	e.Log.Disputes = []history.Dispute{{OrderID: "7", Amount: 60, Lost: true}}
	e.Books.Payments[0].Refunded = 0
	o := &e.Final.Orders[0]
	o.Payment = &api.Payment{ChargedBack: chargedBack, RefundDue: refundDue}
	o.Ledger[2].Postings = []api.Posting{
		{Book: "provider", Amount: 1000 - chargedBack},
		{Book: "failed_refunds", Owner: "run-asha", Amount: -refundDue},
		{Book: "customer", Owner: "run-asha", Amount: -900},
	}
	e.Final.Balances["provider"] = 1000 - chargedBack
	e.Final.Balances["failed_refunds"] = -refundDue
	return e
}

func TestOnlyWhatTheBankHasNotReturnedIsDue(t *testing.T) {
	wantFailing(t, disputedRun(60, 40), nil)
	wantFailing(t, disputedRun(0, 100), []string{"charges"})

	won := disputedRun(60, 40)
	won.Log.Disputes[0].Lost = false
	wantFailing(t, won, []string{"charges"})
}

func TestARefusalNeedsItsCause(t *testing.T) {
	for name, test := range map[string]struct {
		failing string
		call    history.Call
	}{
		"a wrong code":        {"", history.Call{Code: refusal.WrongCode, GivenCode: history.WrongCode}},
		"the right code":      {"limits", history.Call{Code: refusal.WrongCode, GivenCode: history.RightCode}},
		"somebody suspended":  {"", history.Call{Code: refusal.Forbidden, Purchase: &history.Purchase{WhileSuspended: true}}},
		"somebody else":       {"limits", history.Call{Code: refusal.Forbidden, Purchase: &history.Purchase{}}},
		"the 21st last quote": {"", history.Call{Code: refusal.QuoteExpired, Purchase: &history.Purchase{LaterQuotes: 20}}},
		"the 20th":            {"limits", history.Call{Code: refusal.QuoteExpired, Purchase: &history.Purchase{LaterQuotes: 19}}},
	} {
		t.Run(name, func(t *testing.T) {
			e := pricedRun()
			test.call.Op = 99
			test.call.Outcome = history.Failed
			e.Log.Calls = append(e.Log.Calls, test.call)
			wantFailing(t, e, strings.Fields(test.failing))
		})
	}
}
