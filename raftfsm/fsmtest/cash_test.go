package fsmtest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

var _ = declare("deposit", deposit)

// deposit COURIER AMOUNT [reference=]
func deposit(s *script, w words) raftfsm.Request {
	cmd := &command.RecordDeposit{Courier: partyNamed("courier:" + w.args[0]), Amount: s.number(w.args[1]), Reference: w.take("reference")}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

var cardOption = regexp.MustCompile(` card=\S*`)

// nextCashLine is nextLine for a city in which most orders are paid in cash.
func (w *workload) nextCashLine(newName string) string {
	courier := w.oneOf("kiran", "meena")
	if owes := w.state().CashOwedBy("blr." + courier); owes > 0 && w.IntN(30) == 0 {
		amount := w.oneOf("20", "-10", fmt.Sprint(owes/2+1), fmt.Sprint(owes+1))
		return "deposit " + courier + " " + amount + w.oneOf("", " reference=a")
	}
	line := w.nextLine(newName)
	if strings.HasPrefix(line, "undeliverable ") && w.IntN(2) == 0 {
		return "deliver " + strings.Fields(line)[1]
	}
	if strings.HasPrefix(line, "place ") && w.IntN(5) > 0 {
		return cardOption.ReplaceAllString(line, "") + " card=cash"
	}
	return line
}

func TestCashIsRightAfterEveryRandomStep(t *testing.T) {
	const stepsPerCity = 2000
	seen := map[string]int{}
	for city := range uint64((*steps/2 + stepsPerCity) / stepsPerCity) {
		t.Run(fmt.Sprint("seed=", *seed+city), func(t *testing.T) {
			w := newWorkload(t, *seed+city)
			auditor := newCashAuditor(newAuditor(w.script, seen))
			w.afterStep = auditor.checkStep
			w.play(0)
			w.step(fmt.Sprintf(`rules {"cashLimit":%d,"maxCourierCash":%d,"courierPay":30,"courierPayPerKm":0}`,
				modelCashLimit, modelCourierCash))
			for step := range stepsPerCity {
				w.step(w.nextCashLine(fmt.Sprint("o", step)))
				if step%50 == 0 {
					w.closeDebts()
				}
			}
			w.mustPassAudit()
			w.windDown()
			w.mustPassAudit()
			auditor.checkAtRest()
		})
	}
	t.Log(seen)
	if *steps < 8*stepsPerCity {
		return
	}
	for _, wanted := range []string{
		"cash: taken", "cash: a debt", "cash: a refund due", "cash: offered", "cash: a deposit", "cash: refunded on its way",
		"cash: DELIVERED delivered", "cash: CANCELLED customer", "cash: CANCELLED restaurant", "cash: CANCELLED platform",
		"cash: FAILED_DELIVERY lost", "cash: REJECTED rejected",
	} {
		if seen[wanted] == 0 {
			t.Errorf("the run never came to %q", wanted)
		}
	}
}

// closeDebts has support close every debt, so that their customers can order again.
func (w *workload) closeDebts() {
	for _, o := range w.state().OrdersWithBalanceDue(0, len(w.names)) {
		for _, p := range o.Payments {
			payer := o.Quote.Member(p.Payer).CustomerID
			if p.Standing.Debt > 0 {
				w.step(w.oneOf("settle ", "write-off ") + w.withNames(o.ID().String()) + " payer=" + payer)
			}
		}
	}
}

func TestALeaderOfVersion1TakesNoCash(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	var err error
	s.View(func(v *state.View) { err = command.CheckVersionAllows(v, &command.Place{MethodID: order.CashMethod}) })
	if refused, ok := errors.AsType[*refusal.Error](err); !ok || refused.Code != refusal.CashNotTaken {
		t.Errorf("the leader answers %v", err)
	}
	// A leader of the first release logs it all the same.
	s.runAll("place A cafe/chai card=cash")
	if o := s.state().Order(s.ids["A"]); o.IsCash() || !o.HasCall() {
		t.Errorf("it is not applied as a card: %+v", o.Payments)
	}
}

func TestADebtThatIsTooSmallForACardStopsOnlyCash(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll(`rules {"cashLimit":2000,"cancelRefundPercent":{"ACCEPTED":90}}`, "place A cafe/chai card=cash", "accept A", "cancel A")
	s.mustRefuse("place B cafe/chai card=cash", refusal.CashNotTaken)
	s.runAll("place B cafe/chai")
}

func TestOneCustomersCashOrdersDoNotFillAKitchen(t *testing.T) {
	s := newScript(t, inMemory)
	s.mustSubmit(putRestaurant("blr.cafe", 4))
	s.runAll(`rules {"cashLimit":2000}`)
	s.mustRefuse("place A cafe/water*61 cafe/chai card=cash", refusal.CashNotTaken) // three children
	s.runAll("place A cafe/chai card=cash", "place B cafe/chai card=cash deliverIn=3000")
	s.mustRefuse("place C cafe/chai card=cash", refusal.CashNotTaken)
	s.runAll("place C cafe/chai", "place D cafe/chai card=cash as=customer:ravi", "place E dosa/masala card=cash")
}

func TestCashIsHandedInOnceByWhicheverRoute(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll(`rules {"cashLimit":2000,"courierPay":100}`, "place A dosa/masala card=cash", "accept A")
	s.runAll("reassign A to=kiran", "collect A", "deliver A", "payout courier:kiran -950")
	s.mustRefuse("deposit kiran 1050", refusal.ExceedsBalance)
	s.runAll("deposit kiran 50 reference=Чек-Ü")
	s.mustRefuse("deposit kiran 50 reference=чек-ü", refusal.DuplicateReference)
}
