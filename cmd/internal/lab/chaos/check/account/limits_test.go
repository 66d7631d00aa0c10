package account

import (
	"strconv"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

// mistype has the courier give some wrong codes for the first child.
func (s *scenario) mistype(times int) *scenario {
	for range times {
		s.record(history.Call{Actor: courier, Kind: "deliver", Subject: first, GivenCode: history.WrongCode, Code: refusal.WrongCode})
		s.lastCall("deliver").Outcome = history.Failed
	}
	return s
}

func (s *scenario) deliverWith(code history.GivenCode) {
	s.play(first, "deliver").lastCall("deliver").GivenCode = code
}

func (s *scenario) flagWrongCodes() {
	s.play(first, "FLAGGED")
	s.facts.Events[len(s.facts.Events)-1].Flag = "wrong_codes"
}

func TestWhatTheCityShouldHaveRefusedIsAProblem(t *testing.T) {
	for name, test := range map[string]struct {
		isValid bool
		play    func(*scenario)
	}{
		"the right code at the last try": {true, func(s *scenario) { s.mistype(4).deliverWith(history.RightCode) }},
		"the right code after that":      {false, func(s *scenario) { s.mistype(5).deliverWith(history.RightCode) }},
		"a wrong code":                   {false, func(s *scenario) { s.deliverWith(history.WrongCode) }},
		"no code":                        {false, func(s *scenario) { s.deliverWith("") }},
		"a flag after five wrong codes":  {true, func(s *scenario) { s.mistype(5).flagWrongCodes() }},
		"a flag after four":              {false, func(s *scenario) { s.mistype(4).flagWrongCodes() }},
		"a suspended customer":           {false, func(s *scenario) { s.purchase.WhileSuspended = true }},
		"a quote with 19 later ones":     {true, func(s *scenario) { s.purchase.LaterQuotes = 19 }},
		"a quote with 20":                {false, func(s *scenario) { s.purchase.LaterQuotes = 20 }},
		"a decline of a good card":       {false, func(s *scenario) { s.play("", "PAYMENT_DECLINED") }},
		"a debt on a good card":          {false, func(s *scenario) { s.play("", "DEBT_RECORDED") }},
	} {
		s := oneThali().play(first, toTheDoor)
		s.purchase.NeedsCode = true
		test.play(s)
		if problem := s.order().Problem; (problem == nil) != test.isValid {
			t.Errorf("%s: the problem is %v", name, problem)
		}
	}
}

// The amounts are those of "Disputes" in docs/money.md, and one with a smaller refund.
func TestAChargebackCountsAsGivenBack(t *testing.T) {
	for refund, want := range map[int64][2]int64{1000: {400, 0}, 100: {0, 500}} {
		due, loss := Payer{Owes: 2100 - refund, ChargedBack: 600}.AfterChargeback(2100)
		if got := [2]int64{due, loss}; got != want {
			t.Errorf("after a refund of %d, what is due and what is lost are %v, want %v", refund, got, want)
		}
	}
}

func TestACustomerKeepsTheirLatestUnpaidOrders(t *testing.T) {
	type waited struct {
		from, until int
		reason      string
	}
	const superseded, timedOut = "payment_superseded", "payment_timeout"
	for name, test := range map[string]struct {
		orders   []waited
		problems int
	}{
		"the earliest makes way":   {[]waited{{1, 3, superseded}, {2, 62, timedOut}, {3, 63, timedOut}}, 0},
		"none does":                {[]waited{{1, 61, timedOut}, {2, 62, timedOut}, {3, 63, timedOut}}, 1},
		"a later one does":         {[]waited{{1, 61, timedOut}, {2, 3, superseded}, {3, 63, timedOut}}, 1},
		"one does within the rule": {[]waited{{1, 2, superseded}, {2, 62, timedOut}}, 1},
	} {
		var account Account
		for i, o := range test.orders {
			at := func(seconds int) time.Time { return time.Unix(int64(seconds), 0) }
			facts := &Facts{OrderID: strconv.Itoa(i), CustomerID: asha, Events: []Event{
				{Name: "PLACED", At: at(o.from)},
				{Name: "PAYMENT_ACTION_REQUIRED", At: at(o.from)},
				{Name: "CANCELLED", At: at(o.until), Reason: o.reason},
			}}
			account.Orders = append(account.Orders, &Order{Facts: facts, Purchase: &history.Purchase{}})
		}
		if found := account.UnpaidProblems(&history.Setup{MaxUnpaidOrders: 2}); len(found) != test.problems {
			t.Errorf("%s: found %v", name, found)
		}
	}
}
