package view

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/pricing"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

var (
	asha    = order.Actor{Role: order.Customer, ID: "asha"}
	cafe    = order.Actor{Role: order.Restaurant, ID: "c.cafe"}
	support = order.Actor{Role: order.Support, ID: "sam"}
)

// cityWithABrokenOrder returns a state with an order that has lost its parts and is set aside.
func cityWithABrokenOrder(t *testing.T) (view *state.View, broken *order.Order) {
	fsm, err := raftfsm.Open(raftfsm.Options{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	fsm.View(func(s *state.View) { view = s })
	apply := func(cmd command.Command) command.Outcome {
		survey := command.Survey{InCity: true, Reaches: []command.Reach{{RestaurantID: cafe.ID, Delivers: true}}}
		survey.Pricing = pricing.Read(view, cmd, view.Now()).Price(&survey)
		encoded, err := raftfsm.Encode(raftfsm.Request{Command: cmd, Actor: asha, Survey: survey})
		if err != nil {
			t.Fatal(err)
		}
		entry := &raft.Log{Index: view.Applied() + 1, Data: raftfsm.Pack(1_893_456_000_000, [][]byte{encoded})}
		result := fsm.Apply(entry).([]command.Result)[0]
		if result.Err != nil {
			t.Fatal(result.Err)
		}
		return result.Outcome
	}
	apply(&command.Lead{City: state.City{ID: "c", Number: 1, Currency: "INR"}, FirstRules: rules.Default(), Terms: order.Terms{Step: 1}})
	apply(&command.RaiseVersion{To: state.LatestVersion})
	apply(&command.PutRestaurant{ID: cafe.ID, Profile: catalog.Profile{Name: "Cafe", Kind: catalog.KindRestaurant, RadiusMeters: 5000}})
	apply(&command.PutMenu{RestaurantID: cafe.ID, Items: []catalog.Item{{ID: "water", Name: "Water"}}})
	cart := &order.Cart{Lines: []order.CartLine{{RestaurantID: cafe.ID, ItemID: "water", Quantity: 1}}}
	id := apply(&command.Place{Cart: cart}).PlacedID
	apply(&command.SetAside{ID: id})
	view.Order(id).Quote.Plan.Parts = nil // the stored record shares this quote
	return view, view.Order(id)
}

func TestABrokenOrderIsShownBare(t *testing.T) {
	city, broken := cityWithABrokenOrder(t)
	shown := Viewer{State: city, Actor: support}.Order(broken)
	if shown.OrderID != broken.ID().String() || shown.Status != "PLACED" || len(shown.Children) != 1 {
		t.Fatalf("support is shown %+v", shown)
	}
	if child := shown.Children[0]; child.State != "PENDING_ACCEPT" || !slices.Equal(child.Flags, []string{"set_aside"}) {
		t.Errorf("support is shown the child %+v", child)
	}
	if shown := (Viewer{State: city, Actor: asha}).Order(broken); shown.OrderID == "" || len(shown.Children) > 0 {
		t.Errorf("the customer is shown %+v", shown)
	}
}

func TestTheFeedAndAKitchensStreamGoOnPastABrokenOrder(t *testing.T) {
	city, broken := cityWithABrokenOrder(t)
	var types []string
	for _, entry := range city.Feed("", 0, 10) {
		message := Message(city, configs.MoneyStyle{Currency: "INR"}, entry, "")
		if message.Data.OrderID != broken.ID().String() {
			t.Errorf("got %+v", message)
		}
		types = append(types, message.Type)
	}
	if !slices.Equal(types, []string{"order.placed", "order.paid"}) {
		t.Errorf("the feed has %v", types)
	}
	news := Viewer{State: city, Actor: cafe}.News(state.Topic{Party: cafe}, Position{Resumed: true})
	if len(news.Events) != 1 || news.Events[0].Event != "PAID" {
		t.Errorf("the kitchen is told %+v", news.Events)
	}
}
