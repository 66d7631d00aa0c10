package fsmtest

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

func wantRefusal(t *testing.T, result command.Result, code refusal.Code, detail string) {
	t.Helper()
	refused, _ := errors.AsType[*refusal.Error](result.Err)
	if refused == nil || refused.Code != code || !strings.Contains(refused.Detail, detail) {
		t.Fatalf("got %v, want %s with %q", result.Err, code, detail)
	}
}

// linesWithNotes returns lines that differ, each with a note of 400 letters.
func linesWithNotes(count int, letter string) (lines []order.CartLine) {
	for i := range count {
		note := strconv.Itoa(i) + strings.Repeat(letter, 400)
		lines = append(lines, order.CartLine{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1, Note: note})
	}
	return lines
}

// storedMiB returns the size of all records.
func (n *node) storedMiB() float64 {
	must(n.t, n.Flush())
	must(n.t, n.Close())
	defer n.open()
	records, err := store.OpenReadOnly(n.path)
	must(n.t, err)
	defer records.Close()
	size := 0
	for key, value := range records.Everything {
		size += len(key) + len(value.Bytes())
	}
	return float64(size) / (1 << 20)
}

// A router lets one customer send 350 requests in three seconds.
func TestAFloodOfLargeQuotesLeavesLittleBehind(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll(`rules {"maxChildren":10}`)
	cmd := &command.MakeQuote{Cart: order.Cart{Lines: linesWithNotes(order.MaxCartLines, "a")}}
	for i := range 350 {
		name := strconv.Itoa(i)
		must(t, s.submit(raftfsm.Request{Actor: asha, Survey: nearby(), Command: cmd, Key: name, RequestID: name}).Err)
	}
	stored := s.storedMiB()
	t.Logf("the state has %.1f MiB", stored)
	if stored > 2 {
		t.Error("that is more than 20 quotes take")
	}
}

func TestACustomersOldestQuoteMakesWayForTheirLatest(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("quote Ravis cafe/chai as=customer:ravi")
	for i := range 20 {
		s.runAll(fmt.Sprintf("quote Q%d cafe/chai key=k%d", i, i))
	}
	must(t, s.Flush())
	s.restart()
	s.runAll("quote Latest cafe/chai")
	wantRefusal(t, s.run("place Q0"), refusal.QuoteExpired, "quoteId")
	s.runAll("quote Q0 cafe/chai key=k0") // its key still gets its answer

	// A quote that has been placed leaves room for another.
	s.runAll("place Latest", "quote Another cafe/chai", "place Q1", "place Ravis as=customer:ravi")
}

func TestARepeatGetsALargeQuoteAgainWhileItIsOpenOrPlaced(t *testing.T) {
	s := newScript(t, inMemory)
	cart := order.Cart{Lines: linesWithNotes(10, "a"), Address: order.Address{Text: "12 Example Street"}}
	request := raftfsm.Request{Actor: asha, Survey: nearby(), Command: &command.MakeQuote{Cart: cart}, Key: "k"}
	first := s.submit(request)
	must(t, first.Err)
	whileOpen := s.submit(request)
	must(t, s.submit(raftfsm.Request{Actor: asha, Command: &command.Place{QuoteID: first.Outcome.Quote.ID, MethodID: "card"}}).Err)
	for _, again := range []command.Result{whileOpen, s.submit(request)} {
		if !reflect.DeepEqual(again, first) {
			t.Errorf("got %+v, want %+v", again, first)
		}
	}

	request.Key = "another"
	must(t, s.submit(request).Err)
	s.runAll("wait 11m", "tick")
	wantRefusal(t, s.submit(request), refusal.QuoteExpired, "Idempotency-Key")
}

func TestACustomerIsAGuestInOnlySoManyGroups(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll(`rules {"maxPlansPerCustomer":1}`, "group G", "group H as=customer:zoya", "join G ravi", "join H asha")
	must(t, s.Flush())
	s.restart()
	wantRefusal(t, s.run("join H ravi"), refusal.AtCapacity, "guest in 1 groups")
	s.runAll("join G ravi", "remove G 2", "join H ravi")
}

func TestGroupsAreBoundedInBytes(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll(`rules {"maxChildren":10}`, "group F", "group G", "group H", "join F ravi")
	put := func(group, who string, count int) command.Result {
		cmd := &command.PutGroupItems{ID: s.groups[group], Lines: linesWithNotes(count, "🌶")} // 1,650 bytes each
		return s.submit(raftfsm.Request{Actor: customer(who), Survey: nearby(), Command: cmd})
	}
	must(t, put("F", "asha", 150).Err)
	wantRefusal(t, put("F", "ravi", 10), refusal.TooLarge, "the group's cart")
	must(t, put("G", "asha", 150).Err)
	wantRefusal(t, put("H", "asha", 20), refusal.TooLarge, "in all your groups")
	must(t, put("F", "asha", 130).Err)
	must(t, put("H", "asha", 20).Err)
	s.runAll("remove G 1")
	must(t, put("H", "asha", 150).Err)
}

func TestScheduledOrdersLeaveRoomForOtherCustomers(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("capacity cafe 4", "coupon FEW amount=10 uses=5", "coupon ANY amount=10")
	s.runAll("place A cafe/chai deliverIn=7200 coupon=FEW", "quote C cafe/chai deliverIn=8900", "place B cafe/chai deliverIn=7300")
	must(t, s.Flush())
	s.restart()
	wantRefusal(t, s.run("place C"), refusal.AtCapacity, "half of its places")
	// This is in the slot before, but all three would count against the cap at once.
	wantRefusal(t, s.run("place D cafe/chai deliverIn=7100"), refusal.AtCapacity, "half of its places")
	wantRefusal(t, s.run("place D dosa/masala deliverIn=7200 coupon=FEW"), refusal.CouponExhausted, "you have a scheduled order")

	s.runAll("place E cafe/chai deliverIn=12600", "place F cafe/chai deliverIn=7200 coupon=FEW as=customer:ravi")
	s.runAll("place G cafe/chai coupon=FEW")
	for _, name := range []string{"H", "I", "J"} {
		s.runAll("place " + name + " dosa/masala deliverIn=7200 coupon=ANY")
	}
	s.runAll("cancel A", "place C", "place K dosa/masala deliverIn=7200 coupon=FEW")
}

// wantReasons compares why the first child of each of some orders has ended. A live one has no reason.
func (s *script) wantReasons(wanted map[string]string) {
	s.t.Helper()
	for name, want := range wanted {
		if got := s.state().Order(s.ids[name]).Child(1).Reason; got != want {
			s.t.Errorf("%s has the reason %q, want %q", name, got, want)
		}
	}
}

func TestEveryKindOfUnpaidOrderCountsTowardsHalfOfAKitchen(t *testing.T) {
	const twoChildren = " mart/kulfi mart/samosa"
	s := newScript(t, onDisk(t))
	s.runAll("capacity mart 7", `rules {"cashLimit":9000}`)
	s.runAll("place Cash mart/kulfi card=cash", "place Soon mart/kulfi deliverIn=3000", "place A"+twoChildren+" card=3ds", "provider A")
	must(t, s.Flush())
	s.restart()
	wantRefusal(t, s.run("place B mart/kulfi card=cash"), refusal.CashNotTaken, "half of its places")
	wantRefusal(t, s.run("place B mart/kulfi deliverIn=3000"), refusal.AtCapacity, "half of its places")
	s.runAll("place Tomorrow mart/kulfi deliverIn=80000", "place Ravis mart/kulfi card=cash as=customer:ravi")

	s.runAll("place B mart/kulfi card=3ds", "provider B", "place C mart/kulfi card=cash")
	s.wantReasons(map[string]string{"Cash": "", "Soon": "", "A": "payment_superseded", "B": ""})

	// Nothing that may be cancelled would make room for this one, so it costs the customer no other.
	s.runAll("place D"+twoChildren+" card=3ds", "provider D")
	s.wantReasons(map[string]string{"B": "", "C": "", "D": "at_capacity"})

	s.runAll("meanwhile B authenticated", "webhook B", "provider B", "place E mart/kulfi card=cash")
	s.mustPassAudit()
}

func TestOnlyAnOrderThatIsPaidForMayFillAKitchenByItself(t *testing.T) {
	const twoChildren = " mart/kulfi mart/samosa"
	s := newScript(t, inMemory)
	s.runAll("capacity mart 2", `rules {"cashLimit":9000}`)
	wantRefusal(t, s.run("place A"+twoChildren+" card=cash"), refusal.CashNotTaken, "half of its places")
	s.runAll("place A"+twoChildren+" card=3ds", "provider A", "place B"+twoChildren, "provider B")
	s.wantReasons(map[string]string{"A": "at_capacity", "B": ""})
	wantRefusal(t, s.run("place C mart/kulfi as=customer:ravi"), refusal.AtCapacity, "its limit of orders under way")
}

func TestOrdersThatWaitForTheirCustomerTakeHalfOfASlot(t *testing.T) {
	s := newScript(t, onDisk(t))
	slotted := putRestaurant("blr.cafe", 0)
	slotted.Profile.SlotCapacity = 2
	s.mustSubmit(slotted)
	s.runAll("place A cafe/chai deliverIn=600 card=3ds", "tick", "provider A", "place B cafe/chai card=3ds", "provider B")
	must(t, s.Flush())
	s.restart()
	s.runAll("place C cafe/chai deliverIn=700 card=3ds", "tick", "provider C")
	s.wantReasons(map[string]string{"A": "payment_superseded", "B": "", "C": ""})
}

func TestACellOfVersion1BoundsNoCustomer(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	s.runAll("capacity cafe 2", `rules {"maxPlansPerCustomer":3}`)
	for i := range 21 {
		s.runAll(fmt.Sprintf("quote Q%d cafe/chai", i))
	}
	s.runAll("place Q0 card=3ds", "provider Q0", "place Q1 card=3ds", "provider Q1")
	for i, name := range []string{"A", "B", "C"} {
		s.runAll(fmt.Sprint("place ", name, " cafe/chai deliverIn=", 7200+1800*i))
	}
	if s.state().Order(s.ids["Q0"]).Ended() {
		t.Fatal("the first order has been superseded")
	}

	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.runAll("wait 2s", "tick", "provider Q0")
	if !s.state().Order(s.ids["Q0"]).Ended() || s.state().Order(s.ids["Q1"]).Ended() {
		t.Error("after the upgrade, the second order should have superseded the first")
	}
}
