package account

import (
	"strings"
	"testing"

	"tiffin/cmd/internal/lab/chaos/history"
)

func TestAnEventIsValidOnlyIfACallOrADeadlineCausedIt(t *testing.T) {
	playing := func(script string) func(*scenario) { return func(s *scenario) { s.play(first, script) } }
	for name, test := range map[string]struct {
		play    func(*scenario)
		problem string // empty: the order is valid
	}{
		"a call whose outcome is unknown": {func(s *scenario) {
			s.play(first, "PAID accept cancel").lastCall("cancel").Outcome = history.Unknown
		}, ""},
		"a declined card": {func(s *scenario) {
			s.play(first, "CANCELLED").purchase.Members[0].Card = history.DeclinedCard
		}, ""},
		"a call that failed": {func(s *scenario) {
			s.play(first, "PAID accept cancel").lastCall("cancel").Outcome = history.Failed
		}, "no recorded call"},
		"the restaurant's cancel is put down to the customer": {func(s *scenario) {
			s.play(first, "PAID accept cancel").lastCall("cancel").Actor = kitchen
		}, "no recorded call"},
		"a call about another child": {func(s *scenario) {
			s.play(first, "PAID accept").lastCall("accept").Subject = second
		}, "no recorded call"},
		"one refund shows twice": {func(s *scenario) {
			s.play(first, "PAID").refund(100, "").event("REFUNDED", first, support, "")
		}, "no recorded call"},
		"a missing line is overlooked": {func(s *scenario) {
			s.play(first, "PAID accept").lastCall("accept").MissingLines = []int{1}
		}, "no recorded call"},
		"an acknowledged step is not there": {func(s *scenario) {
			s.play(first, "PAID accept").record(history.Call{Actor: kitchen, Kind: "cook", Subject: first})
		}, "the history lacks it"},
		"more is refunded than was owed": {func(s *scenario) {
			s.play(first, "PAID").refund(2601, "")
		}, "only 2600 was owed"},
		"other items than were asked for": {func(s *scenario) {
			s.facts.Contents[0].Lines[0].Quantity++
		}, "asked for"},
		"an order that nobody placed": {func(s *scenario) {
			s.facts.Reference = "another"
		}, "no app asked"},
		"somebody else steps in": {func(s *scenario) {
			s.event("CANCELLED", first, "support:olu", "")
		}, "outside the run"},
		"another's courier": {func(s *scenario) {
			s.event("COURIER_ASSIGNED", first, "courier:raj", "")
		}, "outside the run"},
		"another's courier in an attached city": {func(s *scenario) {
			s.options.TrustOtherCouriers = true
			s.play(first, "PAID accept").event("COURIER_ASSIGNED", first, "courier:raj", "")
		}, ""},
		"a child outlives its failed sibling": {func(s *scenario) {
			s.pack(wok, Line{"tea", 1, 1}).purchase.AllOrNothing = true
			s.play(first, "PAID reject").play(second, "PAID accept")
		}, "all or nothing"},
		"a debt is paid twice":        {func(s *scenario) { s.payDebt(visa).payDebt(visa) }, "already been paid"},
		"a declined card pays a debt": {func(s *scenario) { s.payDebt(history.DeclinedCard) }, "no card that works"},
		"a card is tried unasked":     {func(s *scenario) { s.event("DEBT_PAYMENT_STARTED", "", customer, "") }, "no recorded call"},
		"an order in spite of a debt": {func(s *scenario) { s.purchase.WhileInDebt = true }, "had a debt"},
		"too much in cash":            {func(s *scenario) { s.purchase.Members[0].Card = history.Cash }, "in cash"},
		"a wait is cut short":         {func(s *scenario) { s.play(first, toTheDoor+"knock").log.Setup.DoorWaitSeconds = 6 }, "shorter"},

		"a good card is given up early":   {playing("CANCELLED"), "had passed"},
		"a kitchen is given up early":     {playing("wait PAID REJECTED"), "had passed"},
		"a pickup is given up early":      {playing("PAID accept wait ready CANCELLED:no_courier"), "had passed"},
		"a delivery is given up early":    {playing(toTheDoor + "FAILED_DELIVERY"), "had passed"},
		"a job is taken away early":       {playing("PAID accept assign COURIER_RELEASED"), "had passed"},
		"the city delivers by itself":     {playing(toTheDoor + "DELIVERED"), "only an app"},
		"a sibling that did not fail":     {playing("PAID accept CANCELLED:sibling_failed"), "no failure of a sibling"},
		"no food, with nobody there":      {playing("PAID accept assign wait CANCELLED:no_food"), "does not fit"},
		"no courier, with one there":      {playing("PAID accept assign arrive wait CANCELLED:no_courier"), "does not fit"},
		"a child ends twice":              {playing("PAID accept cancel back-out"), "already ended"},
		"a courier who gave the job back": {playing("PAID accept assign release no-food"), "courier was"},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneThali()
			test.play(s)
			problem := s.order().Problem
			wantsNone := test.problem == ""
			if (problem == nil) != wantsNone || problem != nil && !strings.Contains(problem.Error(), test.problem) {
				t.Errorf("got %v, want %q", problem, test.problem)
			}
		})
	}
}

func TestPayIsUncertainIfAReportMayNotHaveCounted(t *testing.T) {
	for name, makeUncertain := range map[string]func(s *scenario, report *history.Call){
		"it got no reply":        func(_ *scenario, report *history.Call) { report.Outcome = history.Failed },
		"it raced with the end":  func(s *scenario, report *history.Call) { s.lastCall("cancel").Start = report.Start },
		"the leader was changed": func(s *scenario, report *history.Call) { s.log.Leaderships[0].End = report.End },
	} {
		s := oneThali().play(first, "PAID accept assign arrive back-out")
		makeUncertain(s, s.lastCall(history.Position))
		child := s.validOrder(t).Children[0]
		if !child.PayIsUncertain || child.Courier.Pay != 250 {
			t.Errorf("%s: the courier gets %+v; in doubt: %v", name, child.Courier, child.PayIsUncertain)
		}
	}
}
