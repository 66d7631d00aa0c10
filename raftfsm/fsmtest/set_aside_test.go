package fsmtest

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// spoil changes the node's file while the node is closed, as a bug of an earlier release might have.
func (n *node) spoil(change func(*store.Store)) {
	must(n.t, n.Flush())
	must(n.t, n.Close())
	records, err := store.Open(n.path)
	must(n.t, err)
	change(records)
	if records.Freeze() {
		must(n.t, records.Flush())
	}
	must(n.t, records.Close())
	n.open()
}

func (s *script) spoilOrder(name string, change func(*order.Order)) {
	key := numberKey(uint64(s.ids[name]))
	s.spoil(func(records *store.Store) {
		for _, table := range []store.Table{store.LiveOrders, store.EndedOrders} {
			if o := store.Get[order.Order](records, table, key); o != nil {
				change(o)
				records.Put(table, key, o)
			}
		}
	})
}

// compareReplicas copies the leader's file. The function that it returns has other nodes go on from that
// copy, each in its own way, and checks that they all reach the leader's state.
func (s *script) compareReplicas() func() {
	file, err := os.ReadFile(s.path)
	must(s.t, err)
	from := len(s.log)
	return func() {
		s.t.Helper()
		replica := func() *node {
			path := onDisk(s.t)
			must(s.t, os.WriteFile(path, file, 0o600))
			return newNode(s.t, path)
		}
		steady := replica()
		restarted := replica()
		refilled := replica()
		for to := from + 1; to <= len(s.log); to++ {
			restarted.follow(s.city, to, rand.New(rand.NewPCG(1, 1)), func() {})
			must(s.t, restarted.Flush())
			restarted.restart()
			if to == from+1 {
				must(s.t, refilled.restore(restarted.export()))
			}
		}
		steady.follow(s.city, len(s.log), rand.New(rand.NewPCG(1, 1)), func() {})
		refilled.follow(s.city, len(s.log), rand.New(rand.NewPCG(1, 1)), func() {})
		for _, n := range []*node{steady, restarted, refilled} {
			n.mustMatch(s.node)
		}
		s.mustPassAudit()
	}
}

// wantSetAside goes by the search that support uses.
func (s *script) wantSetAside(want ...string) {
	s.t.Helper()
	search := state.Search{Lists: []state.List{state.FlaggedOrders}}
	search.Wants = func(o *order.Order) bool { return o.Flagged("set_aside") }
	found, _ := s.state().Find(search, 0, 100)
	var got []string
	for _, o := range slices.Backward(found) {
		got = append(got, s.withNames(o.ID().String()))
	}
	if count := s.state().Counts().SetAside; !slices.Equal(got, want) || count != len(want) {
		s.t.Fatalf("%v are set aside and %d counted, want %v", got, count, want)
	}
}

func (s *script) wantState(want order.State, names ...string) {
	s.t.Helper()
	for _, name := range names {
		if got := s.state().Order(s.ids[name]).Child(1).State; got != want {
			s.t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func loseRules(o *order.Order)      { o.RulesVersion = 99 }
func loseRestaurant(o *order.Order) { o.Part(1).RestaurantID = "blr.gone" }
func loseCoupon(o *order.Order)     { o.Quote.Plan.Coupon = "GONE" }

func TestOneBadOrderStopsNoOtherDeadline(t *testing.T) {
	for name, spoil := range map[string]func(*order.Order){
		"while staging":                 loseRules,
		"in the commit, on its coupon":  loseCoupon,
		"in the commit, on its kitchen": loseRestaurant,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, onDisk(t))
			s.runAll("place A cafe/chai", "place B cafe/chai", "place C cafe/chai", "provider A", "provider B", "provider C")
			s.spoilOrder("B", spoil)
			compare := s.compareReplicas()
			s.runAll("wait 5m", "tick")
			s.wantState(order.Rejected, "A", "C")
			s.wantState(order.PendingAccept, "B")
			s.wantSetAside("B")
			if ticks := s.tickUntilIdle(); ticks != 0 {
				t.Errorf("%d more ticks were due", ticks)
			}
			s.wantRefused("cancel B", "set aside")
			s.wantRefused("cancel B as=customer:ravi", "not_found")
			s.wantRefused("clear-flag B", "internal")
			s.wantSetAside("B")
			compare()
		})
	}
}

func TestVersion1SetsNothingAside(t *testing.T) {
	s := newScriptOfVersion(t, onDisk(t), state.Version1)
	s.runAll("place A cafe/chai", "place B cafe/chai")
	s.spoilOrder("B", loseRules)
	s.runAll("wait 5m")
	s.wantRefused("tick", "internal")
	s.wantSetAside()
	s.mustSubmit(&command.RaiseVersion{To: state.Version2})
	s.runAll("tick")
	s.wantState(order.Cancelled, "A")
	s.wantSetAside("B")
}

func TestABadOrderHoldsUpNoOutage(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai", "place B cafe/chai", "place C cafe/chai")
	s.spoilOrder("B", loseRules)
	compare := s.compareReplicas()
	s.runAll("wait 1h", "lead", "tick")
	s.wantSetAside("B")
	if s.state().IsCatchingUp() || s.extensionsOf("A") != 1 || s.extensionsOf("C") != 1 {
		t.Error("the others have not caught up")
	}
	compare()
}

func TestABadOrderIsLeftOutOfARound(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/water", "place B cafe/water", "accept A", "accept B")
	s.spoilOrder("A", loseRules)
	compare := s.compareReplicas()
	s.runAll("offer kiran:A-1 meena:B-1")
	s.wantSetAside("A")
	if s.state().Courier("blr.kiran").Offer != nil || s.state().Courier("blr.meena").Offer == nil {
		t.Error("the wrong courier has an offer")
	}
	compare()
}

func TestAPlannersMistakeSetsNoOrderAside(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll("place A cafe/water", "accept A")
	round := offer(s, words{args: []string{"meena:A-1"}}).Command.(*command.Round)
	round.Outlooks = []command.EstimateUpdate{{Drop: state.Drop{Child: s.id("A-7")}}}
	round.Suggestions = []command.Suggestion{{CourierID: "blr.kiran", RestaurantID: "blr.gone"}}
	s.mustSubmit(round)
	s.wantSetAside()
	if s.state().Courier("blr.meena").Offer == nil {
		t.Error("the sound part of the round was lost")
	}
}

func TestACourierIsFreedOfABadOrder(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []string
		jobsLeft      int
	}{
		"an offer that runs out": {nil, []string{"wait 30s", "tick"}, 0},
		"a job in the same bag":  {[]string{"answer kiran yes"}, []string{"ready B"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, onDisk(t))
			s.runAll("place A cafe/water", "place B cafe/water", "accept A", "accept B", "wait 5s", "tick", "offer kiran:A-1,B-1")
			s.runAll(test.before...)
			s.spoilOrder("A", loseRules)
			compare := s.compareReplicas()
			s.runAll(test.after...)
			s.wantSetAside("A")
			if kiran := s.state().Courier("blr.kiran"); kiran.Offer != nil || len(kiran.Jobs) != test.jobsLeft {
				t.Errorf("the courier is left as %+v", kiran)
			}
			compare()
		})
	}
}

func TestABrokenOfferOrGroupStopsNoTick(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/water", "accept A", "wait 5s", "tick", "offer kiran:A-1", "group G")
	s.spoil(func(records *store.Store) {
		kiran := store.Get[state.Courier](records, store.Couriers, "blr.kiran")
		kiran.Offer.Children = nil
		records.Put(store.Couriers, kiran.ID, kiran)
		key := numberKey(uint64(s.groups["G"]))
		group := store.Get[state.Group](records, store.Groups, key)
		group.Members = nil
		group.ExpiresAt = s.now
		records.Put(store.Groups, key, group)
	})
	compare := s.compareReplicas()
	s.runAll("wait 30s", "tick")
	s.wantSetAside()
	if counts := s.state().Counts(); s.state().Courier("blr.kiran").Offer != nil || counts.Waiting != 1 || counts.Quotes != 0 {
		t.Errorf("the offer or the group is left, with %+v", counts)
	}
	compare()
}

func TestErasureAndArchivingPassOverABadOrder(t *testing.T) {
	for line, spoil := range map[string]func(*order.Order){
		"erase asha":    loseRules,
		"archive A B C": func(o *order.Order) { o.Entries = append(o.Entries, 1<<40) },
	} {
		t.Run(line, func(t *testing.T) {
			s := newScript(t, onDisk(t))
			for _, name := range []string{"A", "B", "C"} {
				s.runAll("place " + name + " cafe/chai")
				s.deliver(name)
			}
			s.spoilOrder("B", spoil)
			compare := s.compareReplicas()
			s.wantBatch(line, command.Batch{Done: 2, Left: 1})
			s.wantSetAside("B")
			compare()
		})
	}
}

func TestARepeatedPlacementOfABadOrderStillNamesIt(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai key=a")
	s.spoilOrder("A", loseRules)
	compare := s.compareReplicas()
	s.wantRefused("place A cafe/chai key=a", "quote_used")
	s.wantSetAside("A")
	if placed := s.state().Counts().Placed; placed != 1 {
		t.Errorf("%d orders were placed", placed)
	}
	compare()
}

func TestAnAnswerThatCannotBeRecordedEndsTheCalls(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai")
	s.spoilOrder("A", loseCoupon)
	compare := s.compareReplicas()
	s.wantRefused("provider A refuse=no", "set aside")
	s.wantSetAside("A")
	if calls := s.state().Counts().Calls; calls != 0 {
		t.Errorf("%d calls are open", calls)
	}
	compare()
}

func TestANodeStartsWithAnOrderThatCannotBeIndexed(t *testing.T) {
	for name, spoil := range map[string]func(*order.Order){
		"no parts": func(o *order.Order) { o.Quote.Plan.Parts = nil },
		"no quote": func(o *order.Order) { o.Quote = nil },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, onDisk(t))
			s.runAll("place A cafe/water", "accept A", "offer kiran:A-1", "answer kiran yes", "place B cafe/chai")
			s.spoilOrder("A", spoil)
			compare := s.compareReplicas()
			s.runAll("wait 5m", "tick")
			s.wantState(order.Cancelled, "B")
			id, _ := s.state().Unindexable()
			s.mustSubmit(&command.SetAside{ID: id})
			s.wantSetAside("A")
			s.wantRefused("clear-flag A", "internal")
			if _, bug := s.state().Unindexable(); bug != nil || len(s.state().Courier("blr.kiran").Jobs) > 0 {
				t.Errorf("the order or its courier is left, with %v", bug)
			}
			compare()
		})
	}
}

func TestClearingTheFlagResumesAnOrderWhereItWas(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai", "provider A", "accept A", "provider A", "offer kiran:A-1", "answer kiran yes", "collect A",
		"place B cafe/water", "accept B", "offer meena:B-1", "place C cafe/water")
	deadline := s.state().Order(s.ids["A"]).Child(1).Alarms.Deadline
	s.spoil(func(*store.Store) {})
	compare := s.compareReplicas()
	for _, name := range []string{"A", "B"} {
		s.mustSubmit(&command.SetAside{ID: s.ids[name]})
	}
	if busy := s.state().BusyCouriers(); len(busy) > 0 {
		t.Errorf("%v are not free", busy)
	}
	s.runAll("wait 1h", "lead", "wait 2h", "tick")
	s.wantSetAside("A", "B")
	s.runAll("clear-flag A-1 flag=set_aside", "clear-flag B")
	s.wantSetAside()
	if got := s.state().Order(s.ids["A"]).Child(1).Alarms.Deadline; got != deadline.Plus(3*3600) {
		t.Errorf("the deadline has moved from %s to %s", deadline, got)
	}
	if found, _ := s.state().Find(state.Search{Lists: []state.List{state.FlaggedOrders}}, 0, 10); len(found) > 0 {
		t.Errorf("%d orders are still listed as flagged", len(found))
	}
	s.runAll("provider A", "deliver A", "offer meena:B-1", "answer meena yes")
	s.wantState(order.Delivered, "A")
	compare()
}

func TestAnOrderIsResumedOnceItsFaultIsGone(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai", "provider A")
	s.spoilOrder("A", loseRestaurant)
	s.runAll("wait 5m", "tick")
	s.wantSetAside("A")
	s.mustSubmit(putRestaurant("blr.gone", 0))
	s.runAll("wait 1h", "clear-flag A")
	s.wantSetAside()
	s.wantState(order.Rejected, "A")
	s.mustPassAudit()
}

func TestAScheduledOrderThatIsResumedTooLateIsNotCharged(t *testing.T) {
	s := newScript(t, onDisk(t))
	s.runAll("place A cafe/chai deliverIn=3600", "place B cafe/chai deliverIn=86400")
	for _, name := range []string{"A", "B"} {
		s.mustSubmit(&command.SetAside{ID: s.ids[name]})
	}
	s.runAll("wait 3h", "clear-flag A", "clear-flag B")
	s.wantState(order.Cancelled, "A")
	s.wantState(order.Created, "B")
	if calls := s.state().Counts().Calls; calls != 0 {
		t.Errorf("%d calls are due", calls)
	}
	s.mustPassAudit()
}
