package state_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rehearsal applies each command twice, and rolls the first back.
type rehearsal struct {
	t        *testing.T
	state    *state.State
	requests byte
	written  map[store.Table]bool
}

func (r *rehearsal) apply(actor order.Actor, c command.Command) command.Outcome {
	r.t.Helper()
	s := r.state
	r.requests++
	survey := command.Survey{InCity: true, Invitation: "come", Reaches: []command.Reach{{RestaurantID: "c.cafe", Delivers: true}}}
	survey.Pricing = pricing.Read(s.View(), c, s.Now()).Price(&survey)
	envelope := &command.Envelope{Actor: actor, Survey: survey, Key: command.Hash{r.requests}}
	aMinuteAgo := s.Now().Plus(-60)

	s.Store().OpenJournal()
	before := s.DescribeMemory(r.t)
	txn := s.Begin()
	start := txn.Savepoint()
	command.Apply(s, c, envelope, aMinuteAgo, slog.Default())
	once := s.DescribeMemory(r.t)
	for _, write := range s.Store().Journal() {
		r.written[write.Table] = true
	}
	txn.RollBackTo(&start)
	if got := s.DescribeMemory(r.t); got != before {
		r.t.Fatalf("rolling back %T left\n%s\nwant\n%s", c, got, before)
	}
	result := command.Apply(s, c, envelope, aMinuteAgo, slog.Default())
	if got := s.DescribeMemory(r.t); result.Err != nil || got != once {
		r.t.Fatalf("the second %T gave %v and\n%s\nwant\n%s", c, result.Err, got, once)
	}
	s.Store().CloseJournal()
	if r.requests%2 == 0 { // so that some of the earlier records are in the file, and some are not
		r.flush()
	}
	return result.Outcome
}

func (r *rehearsal) flush() {
	records := r.state.Store()
	hasChanges := records.Freeze()
	if hasChanges {
		must(r.t, records.Flush())
		records.Thaw()
	}
}

func TestARollbackLeavesNoTraceInMemory(t *testing.T) {
	s, err := state.Open(filepath.Join(t.TempDir(), "state.db"))
	must(t, err)
	defer s.Store().Close()
	s.StartAt(state.SomeTime, state.PlacementsPerRun-1)
	r := &rehearsal{t: t, state: s, written: map[store.Table]bool{}}
	staff := order.Actor{Role: order.Operator, ID: "olga"}
	asha := order.Actor{Role: order.Customer, ID: "asha"}
	cafe := order.Actor{Role: order.Restaurant, ID: "c.cafe"}
	kiran := order.Actor{Role: order.Courier, ID: "c.kiran"}
	lead := &command.Lead{
		City:       state.City{ID: "c", Number: 1, Currency: "INR"},
		FirstRules: rules.Default(),
		Terms:      order.Terms{Step: 1},
	}
	cart := order.Cart{Lines: []order.CartLine{{RestaurantID: cafe.ID, ItemID: "water", Quantity: 1}}}
	hook := state.ConsumerID{Name: "books"}

	r.apply(staff, lead)
	r.apply(staff, &command.PatchRules{Patch: []byte(`{"courierPay":300}`)})
	r.apply(staff, &command.PutRestaurant{ID: cafe.ID, Profile: catalog.Profile{Name: "Cafe", PrepSeconds: 600}})
	r.apply(staff, &command.PutMenu{RestaurantID: cafe.ID, Items: []catalog.Item{{ID: "water", Name: "Water"}}})
	r.apply(staff, &command.PutCourier{ID: kiran.ID, Name: "Kiran"})
	r.apply(staff, &command.PutWebhook{ID: hook})
	r.apply(staff, &command.RemoveConsumer{ID: hook})
	group := r.apply(asha, &command.OpenGroup{}).Membership.GroupID
	r.apply(order.Actor{Role: order.Customer, ID: "ravi"}, &command.JoinGroup{ID: group, Invitation: "come"})
	r.apply(asha, &command.MakeQuote{Cart: cart})
	quote := r.apply(asha, &command.MakeQuote{Cart: cart}).Quote.ID
	child := order.ChildID{Order: r.apply(asha, &command.Place{QuoteID: quote}).PlacedID, Seq: 1}
	r.apply(cafe, &command.Act{ID: child, Action: order.Accept})
	round := &command.Round{Proposals: []state.Proposal{{CourierID: kiran.ID, Drops: []state.Drop{{Child: child}}}}}
	r.apply(staff, round)
	r.apply(staff, lead)
	r.apply(staff, &command.Tick{})
	r.apply(staff, &command.SetAside{ID: child.Order})
	r.apply(staff, &command.ClearFlag{ID: child})
	r.apply(staff, round)
	r.apply(kiran, &command.AnswerOffer{OfferID: 2, Accept: true})
	r.apply(cafe, &command.Act{ID: child, Action: order.MarkReady})
	r.apply(kiran, &command.Act{ID: child, Action: order.Collect})
	r.apply(kiran, &command.Act{ID: child, Action: order.Deliver})
	s.AdvanceTime(s.Now().Plus(48 * 3600))
	r.apply(staff, &command.Tick{})

	for _, table := range []store.Table{
		store.Meta, store.Rules, store.Runs, store.Menus, store.Restaurants, store.Paces, store.Streams,
		store.Consumers, store.Couriers, store.LiveOrders, store.EndedOrders, store.Quotes, store.Groups, store.Keys,
	} {
		if !r.written[table] {
			t.Errorf("no command wrote to table %d", table)
		}
	}
}
