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
	s.runAll("capacity cafe 10", "coupon FEW amount=10 uses=5", "coupon ANY amount=10")
	s.runAll("place A cafe/chai deliverIn=7200 coupon=FEW", "quote C cafe/chai deliverIn=8900", "place B cafe/chai deliverIn=7300")
	must(t, s.Flush())
	s.restart()
	wantRefusal(t, s.run("place C"), refusal.AtCapacity, "you have 2 scheduled orders")
	// This is in the slot before, but all three would count against the cap at once.
	wantRefusal(t, s.run("place D cafe/chai deliverIn=7100"), refusal.AtCapacity, "you have 2 scheduled orders")
	wantRefusal(t, s.run("place D dosa/masala deliverIn=7200 coupon=FEW"), refusal.CouponExhausted, "you have a scheduled order")

	s.runAll("place E cafe/chai deliverIn=9000", "place F cafe/chai deliverIn=7200 coupon=FEW as=customer:ravi")
	s.runAll("place G cafe/chai coupon=FEW")
	for _, name := range []string{"H", "I", "J"} {
		s.runAll("place " + name + " dosa/masala deliverIn=7200 coupon=ANY")
	}
	s.runAll("cancel A", "place C", "place K dosa/masala deliverIn=7200 coupon=FEW")
}

func TestOneOrderWaitsForItsCustomerInALimitedSlot(t *testing.T) {
	s := newScript(t, onDisk(t))
	slotted := putRestaurant("blr.cafe", 0)
	slotted.Profile.SlotCapacity = 5
	s.mustSubmit(slotted)
	s.runAll("place A cafe/chai deliverIn=600 card=3ds", "tick", "provider A", "place B cafe/chai card=3ds", "provider B")
	must(t, s.Flush())
	s.restart()
	s.runAll("place C cafe/chai deliverIn=700 card=3ds", "tick", "provider C")
	for name, want := range map[string]string{"A": "payment_superseded", "B": "", "C": ""} {
		if got := s.state().Order(s.ids[name]).Child(1).Reason; got != want {
			t.Errorf("%s has the reason %q, want %q", name, got, want)
		}
	}
}

func TestACellOfVersion1BoundsNoCustomer(t *testing.T) {
	s := newScriptOfVersion(t, inMemory, state.Version1)
	s.runAll("capacity cafe 10", `rules {"maxPlansPerCustomer":3}`)
	for i := range 21 {
		s.runAll(fmt.Sprintf("quote Q%d cafe/chai", i))
	}
	s.runAll("place Q0 card=3ds", "provider Q0", "place Q1 card=3ds", "provider Q1")
	for _, name := range []string{"A", "B", "C"} {
		s.runAll("place " + name + " cafe/chai deliverIn=7200")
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
