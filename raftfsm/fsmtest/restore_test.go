package fsmtest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// restoredAfter returns a city that has run the kept lines, and whose provider has also seen the lost ones.
// It is restored a while after its backup, and has its first leader.
func restoredAfter(t *testing.T, gap string, kept, lost []string) *script {
	original, s := newScript(t, inMemory), newScript(t, inMemory)
	original.runAll(slices.Concat(kept, lost)...)
	s.runAll(kept...)
	s.provider.payments = original.provider.payments
	s.runAll("wait " + gap)
	must(t, s.Revive("second", s.now, true))
	s.runAll("lead")
	s.tickUntilIdle()
	return s
}

// reconcile resumes payments, and answers order A's calls. As at Stripe, a repeated authorisation finds the first.
func (s *script) reconcile() {
	const name = "A"
	s.mustSubmit(&command.ResumePayments{})
	for s.state().Order(s.ids[name]).HasCall() {
		call := s.state().Order(s.ids[name]).Payments[0].Call
		if first := s.provider.payments[bill{s.ids[name], "asha"}]; first != nil && call.Kind == order.Authorise {
			s.mustSubmit(&command.ConfirmCall{OrderID: s.ids[name], Result: order.CallResult{Key: call.Key, Intent: first.Intent}})
		} else {
			s.runAll("provider " + name)
		}
	}
}

// wantChild compares the state and flags of order A's first child.
func (s *script) wantChild(want string) {
	s.t.Helper()
	child := s.state().Order(s.ids["A"]).Child(1)
	if got := fmt.Sprint(child.State, " ", child.Flags); got != want {
		s.t.Fatalf("A-1 is %s, want %s", got, want)
	}
}

// wantBooks compares what the provider has kept of order A, and what the restaurant, kiran and the platform have earned.
func (s *script) wantBooks(charged, restaurant, courier, platform int64) {
	s.t.Helper()
	var kept int64
	if paid := s.provider.payments[bill{s.ids["A"], "asha"}]; paid != nil {
		kept = paid.Captured - paid.refunded()
	}
	city := s.state()
	got := []int64{kept, city.Owed(partyNamed("restaurant:dosa")), city.Owed(kiran), -city.Total(ledger.Platform)}
	if want := []int64{charged, restaurant, courier, platform}; !slices.Equal(got, want) {
		s.t.Errorf("the provider, the restaurant, kiran and the platform have %v, want %v", got, want)
	}
	s.readEverything()
	s.mustPassAudit()
}

const restoreRules = `rules {"courierPay":100,"commissionBasisPoints":2000,"cashLimit":5000,"maxCourierCash":5000}`

var (
	// A dosa is 1000, with 50 of tax and a tip of 30. Its restaurant earns 850.
	scheduledDosa = []string{restoreRules, "place A dosa/masala tip=30 deliverIn=3600"}
	toTheDoor     = []string{"accept A", "provider A", "offer kiran:A-1", "answer kiran yes", "collect A", "deliver A"}
	fromItsStart  = slices.Concat([]string{"wait 40m", "tick", "provider A"}, toTheDoor)
)

func TestAScheduledOrderThatWasDeliveredSinceTheBackupIsNotCookedAgain(t *testing.T) {
	for _, gap := range []string{"41m", "24h"} {
		s := restoredAfter(t, gap, scheduledDosa, fromItsStart)
		s.wantChild("CREATED [restored]")
		s.wantRefused("force A-1 DELIVERED", "is not confirmed")
		s.runAll("wait 1h", "tick") // longer than the payment window
		s.reconcile()
		s.wantChild("CREATED [restored]")
		if waits := s.state().Order(s.ids["A"]).WaitingFor(s.now); len(waits) != 1 || waits[0].For != "support" {
			t.Errorf("it waits for %+v", waits)
		}
		if told := s.state().LiveEvents(partyNamed("restaurant:dosa")); len(told) > 0 {
			t.Errorf("its kitchen has been told %v", told)
		}
		s.runAll("force A-1 DELIVERED courier=kiran")
		s.reconcile()
		s.wantChild("DELIVERED []")
		s.wantBooks(1080, 850, 130, 100)
	}
}

func TestARestoredChildThatItsCourierDeliversNeedsNoSupport(t *testing.T) {
	s := restoredAfter(t, "2m", []string{restoreRules, "place A dosa/masala tip=30", "provider A"}, nil)
	s.reconcile()
	s.wantChild("PENDING_ACCEPT [restored]")
	s.runAll(toTheDoor...)
	s.wantChild("DELIVERED []")
	s.wantBooks(1080, 850, 130, 100)
}

func TestARestoredOrderThatNobodyLooksAtIsRefunded(t *testing.T) {
	s := restoredAfter(t, "24h", scheduledDosa, fromItsStart)
	s.reconcile()
	s.runAll("wait 6h", "tick")
	s.reconcile()
	s.wantChild("CANCELLED [restored]")
	s.wantBooks(0, 0, 0, 0)
}

func TestAScheduledOrderThatNeverStartedGoesOnAfterARestore(t *testing.T) {
	for _, test := range []struct{ outage, pause, want string }{
		{"30m", "15m", "PENDING_ACCEPT []"},        // its start came while payments were paused
		{"30m", "1h", "CREATED [restored]"},        // so did its time
		{"50m", "5m", "PENDING_ACCEPT [restored]"}, // its start had passed before the restore
		{"50m", "1h", "CREATED [restored]"},
		{"2h", "1m", "CREATED [restored]"},
	} {
		s := restoredAfter(t, test.outage, scheduledDosa, nil)
		s.runAll("wait "+test.pause, "tick")
		if test.outage != "30m" {
			s.wantRefused("clear-flag A-1", "before tiffin reconcile --adopt")
		}
		s.reconcile()
		s.wantChild(test.want)
		s.run("clear-flag A-1")
		s.wantChild("PENDING_ACCEPT []")
		s.runAll("wait 5m", "tick")
		s.wantChild("REJECTED []")
	}
}

func TestARestoredOrderGoesToItsKitchenOnlyIfItsCardShowsThatNoneHadIt(t *testing.T) {
	for _, test := range []struct{ rules, cart, outage, want string }{
		{`{}`, "dosa/masala", "1m", "PENDING_ACCEPT [restored]"},
		{`{}`, "dosa/masala", "2h", "CREATED [restored]"},
		{`{}`, "dosa/masala cafe/chai", "1m", "CREATED [restored]"},
		{`{"capture":"on_delivery"}`, "dosa/masala", "1m", "CREATED [restored]"},
	} {
		s := restoredAfter(t, test.outage, []string{"rules " + test.rules, "place A " + test.cart}, []string{"provider A"})
		s.reconcile()
		s.wantChild(test.want)
	}
}

func TestAScheduledCashOrderWaitsForSupportAfterARestore(t *testing.T) {
	s := restoredAfter(t, "41m", []string{restoreRules, "place A dosa/masala tip=30 deliverIn=3600 card=cash"}, nil)
	s.reconcile()
	s.wantChild("CREATED [restored]")
	s.wantRefused("force A-1 DELIVERED", "name the courier who took the money")
	s.runAll("force A-1 DELIVERED courier=kiran")
	s.wantBooks(0, 850, 130-1080, 100)
}

func TestARecoveryKeepsAnAcceptedOrderFromItsKitchen(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A dosa/masala", "provider A reply=lost")
	taken := s.provider.payments[bill{s.ids["A"], "asha"}]
	taken.Captured, taken.Hold = taken.Authorised, order.HoldClosed
	must(t, s.Revive("second", s.now, false))
	s.runAll("wait 1s", "lead", "tick", "wait 1h", "tick")
	s.reconcile()
	s.wantChild("CREATED [restored]")
}

func TestARestoredChildCanBeForcedToDeliveredFromEveryState(t *testing.T) {
	journey := slices.Concat([]string{restoreRules, "place A dosa/masala tip=30", "provider A"}, toTheDoor)
	for cut := 2; cut < len(journey); cut++ {
		for _, courier := range []string{"", " courier=kiran"} {
			t.Run(journey[cut]+courier, func(t *testing.T) {
				s := restoredAfter(t, "24h", journey[:cut], journey[cut:])
				s.provider.answers = map[string]answered{}
				if call := s.state().Order(s.ids["A"]).Payments[0].Call; call != nil && call.Kind == order.Capture {
					taken := s.provider.payments[bill{s.ids["A"], "asha"}]
					s.provider.answers[call.Key] = answered{*call, order.CallResult{Key: call.Key, Intent: taken.Intent}}
				}
				s.reconcile()
				isKnown := courier != "" || s.state().Order(s.ids["A"]).Child(1).CourierID != ""
				s.runAll("force A-1 DELIVERED" + courier)
				s.reconcile()
				s.wantChild("DELIVERED []")
				sales := s.state().SalesBetween(0, math.MaxInt64)
				if isKnown {
					s.wantBooks(1080, 850, 130, 100)
				} else {
					s.wantBooks(1080, 850, 0, 230)
				}
				if sales.Charged != 1080 || sales.Refunds != 0 || sales.Tips+sales.Unattributed != 30 {
					t.Errorf("the sales are %+v", sales)
				}
			})
		}
	}
}

func TestSupportNamesTheCourierWhoReallyDeliveredARestoredChild(t *testing.T) {
	other := couriers[1][len("blr."):]
	kept := []string{restoreRules, "place A dosa/masala tip=30", "provider A", "accept A", "provider A"}
	s := restoredAfter(t, "1h", append(kept, "offer "+other+":A-1", "answer "+other+" yes"), nil)
	s.reconcile()
	s.wantRefused("force A-1 DELIVERED courier=nobody", "there is no courier")
	s.wantRefused("force A-1 READY courier=kiran", "goes only with")
	s.runAll("force A-1 DELIVERED courier=kiran", "place B dosa/masala", "provider B", "accept B")
	s.wantBooks(1080, 850, 130, 100)
	s.wantRefused("force B-1 DELIVERED", "has no courier")
	s.wantRefused("force B-1 DELIVERED courier=kiran", "is not from before a restore")
}

func TestNobodyIsBlamedForFoodThatLeftInLostHistory(t *testing.T) {
	kept := []string{"place A dosa/masala", "provider A", "accept A", "provider A", "offer kiran:A-1", "answer kiran yes"}
	s := restoredAfter(t, "24h", kept, []string{"collect A", "deliver A"})
	s.reconcile()
	s.runAll("wait 1h", "tick")
	if courier := s.state().Courier(kiran.ID); len(courier.Jobs)+len(courier.Flags) > 0 {
		t.Errorf("kiran has the jobs %v and the flags %v", courier.Jobs, courier.Flags)
	}
	s.runAll("offer kiran:A-1", "answer kiran yes", "undeliverable A")
	if child := s.state().Order(s.ids["A"]).Child(1); !child.InKitchen() || s.state().Counts().Waiting != 0 {
		t.Errorf("after a courier found no food, the child is %+v", child)
	}
	s.runAll("force A-1 DELIVERED")
	s.mustPassAudit()
}

func TestWhatTheLostHistoryDidNotChargeIsNoDebt(t *testing.T) {
	kept := []string{"place A dosa/masala cafe/chai", "provider A"}
	s := restoredAfter(t, "1h", kept, []string{"reject A-2", "accept A-1", "provider A"})
	s.reconcile()
	if o := s.state().Order(s.ids["A"]); o.Standing().Debt != 0 || o.Payments[0].Intent.Captured != 200 {
		t.Errorf("the payment is %+v", o.Payments[0])
	}
	s.runAll("force A-1 DELIVERED", "force A-2 REJECTED")
	if standing := s.state().Order(s.ids["A"]).Standing(); standing != (order.Standing{AtProvider: 200}) {
		t.Errorf("it stands at %+v", standing)
	}
	s.mustPassAudit()
}

func TestALostOrdersPaymentIsBookedOnce(t *testing.T) {
	s := restoredAfter(t, "1h", []string{"place A cafe/water"}, nil)
	lostID := order.NextID(0, s.now.Plus(-60), s.state().City().Number)
	book := func(id order.ID, refunded int64) error {
		payment := state.LostPayment{OrderID: id, IntentID: "pi_1", Captured: 900, Refunded: refunded}
		return s.submit(raftfsm.Request{Actor: operator, Command: &command.BookLostPayment{Payment: payment}}).Err
	}
	for _, refunded := range []int64{0, 0, 250, 250} {
		must(t, book(lostID, refunded))
		kept := 900 - refunded
		want := ledger.Sales{Charged: kept, Kept: kept, Unattributed: kept}
		if sales := s.state().SalesBetween(0, math.MaxInt64); sales != want || s.state().Total(ledger.Provider) != kept {
			t.Errorf("with %d refunded, the sales are %+v", refunded, sales)
		}
		s.mustPassAudit()
	}
	for _, id := range []order.ID{s.ids["A"], lostID + 1, 4097} {
		if err := book(id, 0); !strings.Contains(fmt.Sprint(err), "is not an order that a restore") {
			t.Errorf("booking %s gives %v", id, err)
		}
	}
}

func TestARestoreReusesNoVersionOfAMenu(t *testing.T) {
	seen := map[int]bool{1: true, 2: true, 3: true}
	for _, gap := range []string{"1m", "2m"} {
		s := restoredAfter(t, gap, nil, []string{"reprice dosa 1100", "reprice dosa 1200"})
		for _, line := range []string{"reprice dosa 1300", "reprice dosa 1400"} {
			version := s.run(line).Outcome.MenuVersion
			if seen[version] {
				t.Errorf("version %d was given out twice", version)
			}
			seen[version] = true
		}
	}
}
