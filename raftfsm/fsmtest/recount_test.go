package fsmtest

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// deliverWithCoupon takes an order of asha's to her door. Its food costs 1000, less 100, with 45 of tax.
func (s *script) deliverWithCoupon(name string) {
	s.runAll(
		"place "+name+" dosa/masala coupon=ten",
		"provider "+name, "accept "+name, "provider "+name,
		"reassign "+name+"-1 to=kiran", "collect "+name+"-1", "deliver "+name+"-1",
	)
}

func (s *script) mustRefuse(line string, code refusal.Code) {
	s.t.Helper()
	err := s.run(line).Err
	if refused, _ := errors.AsType[*refusal.Error](err); refused == nil || refused.Code != code {
		s.t.Errorf("%s: got %v, want %s", line, err, code)
	}
}

func TestACouponsLimitCountsTheUsesFromBeforeItWasSet(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("coupon ten percent=10")
	s.deliverWithCoupon("A")
	s.runAll("place B cafe/chai coupon=ten", "coupon ten percent=10 each=2")
	s.mustRefuse("place C cafe/chai coupon=ten", refusal.CouponExhausted)
	s.runAll("cancel B", "place C cafe/chai coupon=ten", "place D cafe/chai coupon=ten as=customer:ravi")
}

func TestTheHistoryOfVersion1IsCountedOnceInBatches(t *testing.T) {
	s := newScriptOfVersion(t, onDisk(t), state.Version1)
	s.runAll("coupon ten percent=10", "place early cafe/chai coupon=ten as=customer:uma")
	const orders = command.OrdersPerTick + 10
	for i := range orders {
		s.deliverWithCoupon(fmt.Sprint("o", i))
	}
	s.runAll("place late cafe/chai coupon=ten as=customer:uma", "place kept cafe/chai coupon=ten as=customer:uma")
	s.mustSubmit(&command.RecordPayout{Party: dosa, Amount: 5, Reference: "week 1"})
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})

	// The city carries on meanwhile. One use is given back before it has been counted, and one after.
	s.runAll("cancel late")
	ticks := 0
	for s.state().IsRecounting() {
		if due, _ := s.state().NextTick(); due > s.now {
			t.Fatalf("the next Tick waits until %s", due)
		}
		if why := s.state().WhyKeep(s.state().Order(s.ids["o0"]), math.MaxUint64); why == "" {
			t.Fatal("an order may be archived before it has been counted")
		}
		s.deliverWithCoupon(fmt.Sprint("new", ticks))
		s.runAll("tick")
		ticks++
		must(t, s.Flush())
		s.restart()
	}
	s.runAll("cancel early")

	all := int64(orders + ticks)
	want := ledger.Sales{
		Orders: all, Gross: 1000 * all, Discounts: 100 * all, Tax: 45 * all, Charged: 945 * all, Restaurants: 1045 * all, Kept: -100 * all,
	}
	if got := s.state().SalesBetween(0, math.MaxInt64); got != want || ticks < 4 {
		t.Errorf("after %d Ticks the sales are %+v, want %+v", ticks, got, want)
	}
	if ashas, umas := s.state().CouponUsesBy("TEN", "asha"), s.state().CouponUsesBy("TEN", "uma"); ashas != all || umas != 1 {
		t.Errorf("the uses are %d and %d, want %d and 1", ashas, umas, all)
	}
	if paid, _ := s.state().PaidUnder(dosa, "week 1"); paid != 5 {
		t.Errorf("%d was paid under the old reference", paid)
	}
}

func TestARestoredStateOfVersion1IsCountedToo(t *testing.T) {
	s := newScriptOfVersion(t, onDisk(t), state.Version1)
	s.runAll("coupon ten percent=10")
	s.deliverWithCoupon("A")
	must(t, s.Revive("second", s.now, true))
	s.runAll("lead", "tick", "tick")
	if got := s.state().SalesBetween(0, math.MaxInt64); got.Orders != 1 || got.Charged != 945 || s.state().IsRecounting() {
		t.Errorf("the sales are %+v", got)
	}
}
