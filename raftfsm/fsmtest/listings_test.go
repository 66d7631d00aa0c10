package fsmtest

import (
	"fmt"
	"slices"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const placementsPerRun = 4096

func TestACustomersOrdersPageAcrossRuns(t *testing.T) {
	c := newCity(t, onDisk(t))
	placeFor := func(customerID string) []byte {
		place := &command.Place{Cart: oneChai(), MethodID: "card"}
		return c.encode(raftfsm.Request{Actor: customer(customerID), Survey: nearby(), Command: place})
	}
	// One customer's id begins with the other's, and some of Asha's orders stand on each side of the end of a run.
	hers := placeFor("asha")
	theirs := placeFor("ashanti")
	herPlacements := []int{1, 2, 500, placementsPerRun - 1, placementsPerRun, placementsPerRun + 2}
	// Her first quote is taken up last, when its run is long over.
	early := c.submit(byAsha(&command.MakeQuote{Cart: *oneChai()})).Outcome.Quote.ID
	want := []order.ID{early}
	for placement := 1; placement <= placementsPerRun+3; placement++ {
		if !slices.Contains(herPlacements, placement) {
			must(t, c.commit(theirs)[0].Err)
			continue
		}
		want = slices.Insert(want, 0, c.commit(hers)[0].Outcome.PlacedID)
		if placement == 500 {
			must(t, c.Flush())
		}
	}
	must(t, c.submit(byAsha(&command.Place{QuoteID: early, MethodID: "card"})).Err)

	for limit := 1; limit <= len(want)+1; limit++ {
		var cursor order.ID
		for wantPage := range slices.Chunk(want, limit) {
			var page []*order.Order
			page, cursor = c.state().Find(ofCustomer("asha"), cursor, limit)
			if !slices.EqualFunc(page, wantPage, func(o *order.Order, id order.ID) bool { return o.ID() == id }) {
				t.Fatalf("limit %d: a page of %d orders is not %v", limit, len(page), wantPage)
			}
		}
		if cursor != 0 {
			t.Errorf("limit %d: the last page has the cursor %d", limit, cursor)
		}
	}
	if page, cursor := c.state().Find(ofCustomer("ash"), 0, 10); len(page) != 0 || cursor != 0 {
		t.Errorf("a stranger has %d orders and the cursor %d", len(page), cursor)
	}

	// A search that must read every order gets there in several steps.
	isHers := func(o *order.Order) bool { return o.Quote.CustomerID == "asha" }
	for _, search := range []state.Search{
		{Wants: isHers},
		{Wants: isHers, Live: true},
		{Lists: []state.List{state.AllOrders, state.OrdersOf(asha)}},
	} {
		if found := c.findAll(search); !slices.Equal(found, want) {
			t.Errorf("%+v found %v, want %v", search, found, want)
		}
	}
}

// findAll follows a search's cursor to the end, two orders at a time.
func (n *node) findAll(search state.Search) (found []order.ID) {
	var cursor order.ID
	for {
		var page []*order.Order
		page, cursor = n.state().Find(search, cursor, 2)
		for _, o := range page {
			found = append(found, o.ID())
		}
		if cursor == 0 {
			return found
		}
	}
}

func ofCustomer(id string) state.Search {
	return state.Search{Lists: []state.List{state.OrdersOf(customer(id))}}
}

func oneChai() *order.Cart {
	return &order.Cart{Lines: []order.CartLine{{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1}}}
}

func byAsha(cmd command.Command) raftfsm.Request {
	return raftfsm.Request{Actor: asha, Survey: nearby(), Command: cmd}
}

func TestListsOutliveARestartAfterRunsOfOldQuotes(t *testing.T) {
	c := newCity(t, onDisk(t))
	cart := *oneChai()
	byCustomer := func(number int, cmd command.Command) raftfsm.Request {
		return raftfsm.Request{Actor: customer(fmt.Sprint("customer", number)), Survey: nearby(), Command: cmd}
	}
	var quoting [][]byte
	for i := range 2 * placementsPerRun {
		quoting = append(quoting, c.encode(byCustomer(i, &command.MakeQuote{Cart: cart})))
	}
	for i, quoted := range c.commit(quoting...) {
		must(t, c.submit(byCustomer(i, &command.Place{QuoteID: quoted.Outcome.Quote.ID, MethodID: "card"})).Err)
	}
	last := c.submit(byAsha(&command.Place{Cart: &cart, MethodID: "card"})).Outcome.PlacedID
	must(t, c.Flush())
	must(t, c.Close())
	must(t, raftfsm.ReadFile(c.path, func(s *state.View) {
		if found, _ := s.Find(state.Search{}, 0, 1); found[0].ID() != last {
			t.Errorf("the newest order is %s, not %s", found[0].ID(), last)
		}
	}))
}
