package fsmtest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// wantTraces fails unless exactly these tables hold a customer's personal text or location.
func (n *node) wantTraces(customerID string, want ...string) {
	n.t.Helper()
	door, err := new(doorOf(customerID)).MarshalMsg(nil)
	must(n.t, err)
	var got []string
	must(n.t, n.Dump(func(raftfsm.Contents) error { return nil }, func(key string, value []byte) error {
		if bytes.Contains(value, door) || strings.Contains(key+string(value), secretOf(customerID)) {
			table, _, _ := strings.Cut(key, "/")
			got = append(got, table)
		}
		return nil
	}))
	got = slices.Compact(slices.Sorted(slices.Values(got)))
	if !slices.Equal(got, want) {
		n.t.Fatalf("%s can be traced in %q, want %q", customerID, got, want)
	}
}

func (s *script) wantRefused(line, want string) {
	s.t.Helper()
	if got := fmt.Sprint(s.run(line).Err); !strings.Contains(got, want) {
		s.t.Errorf("%s: got %s, want %s", line, got, want)
	}
}

func (s *script) wantBatch(line string, want command.Batch) {
	s.t.Helper()
	if result := s.run(line); result.Err != nil || *result.Outcome.Batch != want {
		s.t.Fatalf("%s: got %+v and %v, want %+v", line, result.Outcome.Batch, result.Err, want)
	}
}

// deliver takes a placed order of one child to its end, with kiran.
func (s *script) deliver(name string) {
	s.runAll("provider "+name, "accept "+name, "provider "+name, "offer kiran:"+name+"-1", "answer kiran yes")
	s.runAll("collect "+name, "deliver "+name, "wait 5s", "tick")
}

func TestErasureLeavesNoRecordWithTheCustomersWords(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.personal = true
	s.runAll("place A cafe/chai save=true key=a")
	s.deliver("A")
	s.runAll("note A rang", "place B cafe/water", "reject B", "place C cafe/water", "wait 5s", "tick",
		"quote Q cafe/chai key=q", "quote R cafe/chai request=r", "group G")
	s.wantBatch("erase asha", command.Batch{Done: 2, Left: 1})
	s.runAll("cancel C", "wait 5s", "tick")
	s.wantBatch("erase asha", command.Batch{Done: 1})
	s.wantBatch("erase asha", command.Batch{})
	if reason := s.state().Order(s.ids["B"]).Child(1).Reason; reason != "rejected" {
		t.Errorf("the kitchen's reason has become %q", reason)
	}
	if cards := s.state().Cards("asha"); len(cards) > 0 {
		t.Errorf("she still has %v", cards)
	}

	s.wantTraces("asha")
	s.mustPassAudit()
}

func TestErasureLeavesOtherCustomersAlone(t *testing.T) {
	s := newScript(t, inMemory)
	s.personal = true
	s.runAll("group G", "join G ravi", "items G asha cafe/chai", "items G ravi cafe/chai", "quote-group A G", "place A")
	s.deliver("A")
	s.runAll("erase ravi")
	s.wantTraces("ravi")
	s.wantTraces("asha", "couriers", "ended_orders", "groups")
}

func TestAnyoneWhoCanOrderCanBeErased(t *testing.T) {
	s := newScript(t, inMemory)
	id := strings.Repeat("a", 1024)
	s.runAll("place A cafe/water as=customer:"+id, "reject A", "wait 5s", "tick")
	s.wantBatch("erase "+id, command.Batch{Done: 1})
}

func TestAnOrderIsArchivedOnlyOnceNothingNeedsIt(t *testing.T) {
	s := newScript(t, onDisk(t))
	hook := state.ConsumerID{Name: "hook"}
	s.mustSubmit(&command.PutWebhook{ID: hook, Endpoint: state.Endpoint{URL: "https://hook.invalid", Key: make([]byte, 32)}})
	reach := func(held ...uint64) {
		feed := s.state().Feed("", 0, 1000)
		cursor := state.Cursor{Position: feed[len(feed)-1].Position, Held: held}
		progress := command.Progress{ID: hook, Epoch: s.state().Consumer(hook).Epoch, Cursor: cursor}
		s.mustSubmit(&command.RecordProgress{Consumers: []command.Progress{progress}})
	}
	s.runAll("group G", "items G asha cafe/chai", "quote-group B G", "place B", "provider B refuse=no", "place A cafe/chai key=a")
	s.wantBatch("archive A", command.Batch{Left: 1})
	s.deliver("A")
	s.wantBatch("archive A", command.Batch{Left: 1})
	reach(s.state().Order(s.ids["A"]).Events[0])
	s.wantBatch("archive A", command.Batch{Left: 1})
	stale := archive(s, words{args: []string{"A"}})
	s.runAll("note A rang")
	reach()
	if s.submit(stale).Outcome.Batch.Left != 1 {
		t.Error("an order was removed that had changed since it was copied")
	}
	s.wantBatch("archive A A B", command.Batch{Done: 1, Left: 1})

	s.wantRefused("place A cafe/chai key=a", "has since been archived")
	s.wantRefused("refund A-1 10", "not_found")
	s.runAll("join G ravi")
	s.readEverything()
	if s.state().Lag(s.state().Consumer(hook)) != (state.Lag{}) {
		t.Errorf("the webhook lags by %+v", s.state().Lag(s.state().Consumer(hook)))
	}
	s.mustPassAudit()
}

func TestAnOpenOfferOutlivesTheArchivingOfALaterEvent(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/water", "accept A", "offer kiran:A-1", "answer kiran yes", "undeliverable A", "wait 5s", "tick",
		"place B cafe/water", "accept B", "offer kiran:B-1", "clear-flag A-1")
	s.wantBatch("archive A", command.Batch{Done: 1})
	if events := s.state().LiveEvents(kiran); len(events) != 1 || events[0].OfferID != s.state().Courier(kiran.ID).Offer.ID {
		t.Errorf("kiran has in hand %v", s.spell(kiran, events))
	}
}

func TestTheSuspendedGetNoNewWork(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/water", "accept A", "offer kiran:A-1", "quote Q cafe/chai")
	s.runAll("access courier:kiran suspend", "access restaurant:cafe suspend")
	// Neither a new profile nor a revocation lifts it.
	s.mustSubmit(&command.PutCourier{ID: kiran.ID, Name: "Kiran"})
	s.runAll("capacity cafe 9", "access courier:kiran revoke", "offer kiran:A-1")
	if offer := s.state().Courier(kiran.ID).Offer; offer != nil {
		t.Errorf("kiran has the offer %+v", offer)
	}
	s.wantRefused("reassign A-1 to=kiran", "is suspended")
	for _, line := range []string{"place Q", "place B cafe/chai", "quote B cafe/chai deliverIn=3000"} {
		s.wantRefused(line, "takes no orders")
	}
	s.wantRefused("access courier:nobody suspend", "not_found")
	s.runAll("ready A", "access courier:kiran lift", "access restaurant:cafe lift")
	s.runAll("offer kiran:A-1", "answer kiran yes", "place Q")
}

// numbered lists every id and number that a city has given out so far.
func (s *script) numbered() (all []string) {
	for _, id := range s.ids {
		all = append(all, "order "+id.String())
	}
	for _, entry := range s.state().Feed("", 0, 1000) {
		all = append(all, fmt.Sprint("position ", entry.Position))
		if entry.Kind == order.EventOffered {
			all = append(all, fmt.Sprint("offer ", entry.OfferID))
		}
		if entry.Kitchen != nil {
			all = append(all, fmt.Sprint("kitchen ", entry.Kitchen.Seq))
		}
		if entry.Courier != nil {
			all = append(all, fmt.Sprint("courier ", entry.Courier.Seq))
		}
	}
	for number := range s.state().Ledger {
		all = append(all, fmt.Sprint("entry ", number))
	}
	return all
}

func TestARevivedCityReusesNoNumber(t *testing.T) {
	lost := newScript(t, inMemory)
	revived := newScript(t, onDisk(t))
	for _, s := range []*script{lost, revived} {
		s.runAll("place A cafe/chai", "quote Q cafe/chai")
		s.deliver("A")
	}
	shared := revived.numbered()
	must(t, revived.Revive("second", revived.now, false))
	revived.restart()
	revived.wantRefused("place Q", "quote_expired")
	for _, s := range []*script{lost, revived} {
		s.runAll("place B cafe/chai")
		s.deliver("B")
	}
	for _, number := range revived.numbered() {
		if slices.Contains(lost.numbered(), number) && !slices.Contains(shared, number) {
			t.Errorf("%s was given out twice", number)
		}
	}
	if _, complete := revived.state().EventsAfter(cafe, lost.state().LastSeq(cafe)); complete {
		t.Error("a tablet resumes from an event that was lost")
	}
	revived.readEverything()
	revived.mustPassAudit()
}

func TestLagLeavesOutTheGapsThatRevivalsMake(t *testing.T) {
	s := newScript(t, inMemory)
	for i := range 3 {
		s.runAll(fmt.Sprint("place o", i, " cafe/water"), "wait 1m")
		must(t, s.Revive(fmt.Sprint(i), s.now, false))
		s.readEverything()
	}
}

func TestAFrozenCallKeepsItsKeyAcrossARevival(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/chai", "provider A", "accept A", "provider A reply=lost", "place B cafe/chai", "provider B")
	callOf := func(name string) order.Call { return *s.state().Order(s.ids[name]).Payments[0].Call }
	frozen := callOf("A")
	must(t, s.Revive("second", s.now, false))
	s.runAll("wait 1m", "lead", "accept B")
	if callOf("A") != frozen || !s.state().Revival().PaymentsPaused {
		t.Errorf("the call is %+v, want %+v, under %+v", callOf("A"), frozen, s.state().Revival())
	}
	s.mustSubmit(&command.ResumePayments{})
	if callOf("B").Kind != order.LookUp {
		t.Errorf("before the provider has been heard, the call is %+v", callOf("B"))
	}

	// In the history that was lost, the hold had been released.
	s.provider.payments[bill{s.ids["B"], "asha"}].Hold = order.HoldClosed
	s.runAll("provider A", "provider B")
	childOfB := s.state().Order(s.ids["B"]).Child(1)
	paymentsOfA := s.state().Order(s.ids["A"]).Payments
	if childOfB.Reason != "ended_before_restore" || paymentsOfA[0].Intent.Captured != frozen.Amount {
		t.Errorf("B is %+v, and A %+v", childOfB, paymentsOfA)
	}
	s.mustPassAudit()
}
