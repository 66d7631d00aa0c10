package fsmtest

import (
	"fmt"
	"slices"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

// This is the model test with a customer who keeps leaving orders waiting for 3-D Secure.
func TestMoneyIsRightWhileOrdersSupersedeEachOther(t *testing.T) {
	w := newWorkload(t, *seed)
	auditor := newAuditor(w.script, map[string]int{})
	superseded := map[order.ID]bool{}
	w.afterStep = func(result command.Result) {
		auditor.checkStep(result)
		checkWaitingOrders(w.script, superseded)
	}
	w.play(0)
	w.step(`rules {"maxUnpaidOrders":3}`)
	for step := range 150 {
		name := fmt.Sprint("u", step)
		w.step("place " + name + w.cart() + " card=3ds" + w.oneOf("", "", "", " as=customer:ravi"))
		if o := w.state().Order(w.ids[name]); o != nil && o.HasCall() {
			w.step("provider " + name)
		}
		for line := range 3 {
			w.step(w.nextLine(fmt.Sprint(name, "x", line)))
		}
	}
	w.windDown()
	w.mustPassAudit()
	auditor.checkAtRest()
	if len(superseded) < 20 {
		t.Errorf("only %d orders were superseded", len(superseded))
	}
}

// checkWaitingOrders checks, from the orders alone, that the last step superseded none without cause, and left no customer too many.
func checkWaitingOrders(s *script, superseded map[order.ID]bool) {
	waits := func(o *order.Order) bool {
		authenticates := slices.ContainsFunc(o.WaitingFor(s.now), func(wait order.Wait) bool { return wait.For == "authentication" })
		return authenticates && o.Status() == order.StatusPendingPayment
	}
	_, isAnswer := s.last.Command.(*command.ConfirmCall)
	waiting := map[string]int{}
	for _, name := range s.names {
		o := s.state().Order(s.ids[name])
		if o == nil || superseded[o.ID()] {
			continue
		}
		isSpared := slices.ContainsFunc(o.Payments, func(p order.Payment) bool { return p.Prompted })
		if waits(o) && !isSpared {
			waiting[o.Quote.CustomerID]++
		}
		if !slices.ContainsFunc(o.Children, func(child order.Child) bool { return child.Reason == "payment_superseded" }) {
			continue
		}
		superseded[o.ID()] = true
		if !isAnswer || !o.EndedUnpaid() {
			s.t.Fatalf("%s was superseded by a %T, and is %s", name, s.last.Command, o.Status())
		}
	}
	for customerID, count := range waiting {
		if count > 3 {
			s.t.Fatalf("%s has %d orders waiting", customerID, count)
		}
	}
}
