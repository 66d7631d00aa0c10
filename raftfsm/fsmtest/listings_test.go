package fsmtest

import (
	"slices"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

const placementsPerRun = 4096

func TestACustomersOrdersPageAcrossRuns(t *testing.T) {
	c := newCity(t, onDisk(t))
	placeFor := func(customerID string) []byte {
		cart := &order.Cart{Lines: []order.CartLine{{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1}}}
		actor := order.Actor{Role: order.Customer, ID: customerID}
		return c.encode(raftfsm.Request{Actor: actor, Survey: nearby(), Command: &raftfsm.Place{Cart: cart, MethodID: "card"}})
	}
	// One id begins with the other, and some of her orders stand on each side of the border.
	hers, theirs := placeFor("asha"), placeFor("ashanti")
	ofCustomer := func(id string) raftfsm.Search {
		return raftfsm.Search{Lists: []raftfsm.List{raftfsm.OrdersOf(order.Actor{Role: order.Customer, ID: id})}}
	}
	// Her first quote is taken up last, when its run is long over.
	early := c.submit(raftfsm.Request{Actor: asha, Survey: nearby(), Command: &raftfsm.MakeQuote{Cart: order.Cart{Lines: []order.CartLine{{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1}}}}})
	want := []order.ID{early.Outcome.Quote.ID}
	for placement := 1; placement <= placementsPerRun+3; placement++ {
		if !slices.Contains([]int{1, 2, 500, placementsPerRun - 1, placementsPerRun, placementsPerRun + 2}, placement) {
			must(t, c.commit(theirs)[0].Err)
			continue
		}
		want = slices.Insert(want, 0, c.commit(hers)[0].Outcome.PlacedID)
		if placement == 500 {
			must(t, c.Flush())
		}
	}
	must(t, c.submit(raftfsm.Request{Actor: asha, Survey: nearby(), Command: &raftfsm.Place{QuoteID: early.Outcome.Quote.ID, MethodID: "card"}}).Err)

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
	for _, search := range []raftfsm.Search{{Wants: isHers}, {Wants: isHers, Live: true}, {Lists: append([]raftfsm.List{raftfsm.AllOrders}, ofCustomer("asha").Lists...)}} {
		var found []order.ID
		for cursor, first := order.ID(0), true; first || cursor != 0; first = false {
			var page []*order.Order
			page, cursor = c.state().Find(search, cursor, 2)
			for _, o := range page {
				found = append(found, o.ID())
			}
		}
		if !slices.Equal(found, want) {
			t.Errorf("%+v found %v, want %v", search, found, want)
		}
	}
}

func TestListsOutliveARestartAfterRunsOfOldQuotes(t *testing.T) {
	c := newCity(t, onDisk(t))
	cart := order.Cart{Lines: []order.CartLine{{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1}}}
	quoting := c.encode(raftfsm.Request{Actor: asha, Survey: nearby(), Command: &raftfsm.MakeQuote{Cart: cart}})
	for _, quoted := range c.commit(slices.Repeat([][]byte{quoting}, 2*placementsPerRun)...) {
		must(t, c.submit(raftfsm.Request{Actor: asha, Survey: nearby(), Command: &raftfsm.Place{QuoteID: quoted.Outcome.Quote.ID, MethodID: "card"}}).Err)
	}
	last := c.submit(raftfsm.Request{Actor: asha, Survey: nearby(), Command: &raftfsm.Place{Cart: &cart, MethodID: "card"}}).Outcome.PlacedID
	must(t, c.Flush())
	must(t, c.Close())
	must(t, raftfsm.ReadFile(c.path, func(s *raftfsm.State) {
		if found, _ := s.Find(raftfsm.Search{}, 0, 1); found[0].ID() != last {
			t.Errorf("the newest order is %s, not %s", found[0].ID(), last)
		}
	}))
}
