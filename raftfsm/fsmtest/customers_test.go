package fsmtest

import (
	"slices"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func TestACustomersOrdersPageAcrossRuns(t *testing.T) {
	const placementsPerRun = 8192
	c := newCity(t, onDisk(t))
	placeFor := func(customerID string) []byte {
		cart := &order.Cart{Lines: []order.CartLine{{RestaurantID: "blr.cafe", ItemID: "chai", Quantity: 1}}}
		actor := order.Actor{Role: order.Customer, ID: customerID}
		return c.encode(raftfsm.Request{Actor: actor, Survey: nearby(), Command: &raftfsm.Place{Cart: cart, MethodID: "card"}})
	}
	// One id begins with the other, and some of her orders stand on each side of the border.
	hers, theirs := placeFor("asha"), placeFor("ashanti")
	var want []order.ID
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

	for limit := 1; limit <= len(want)+1; limit++ {
		var cursor uint64
		for wantPage := range slices.Chunk(want, limit) {
			var page []*order.Order
			page, cursor = c.state().OrdersOf("asha", cursor, limit)
			if !slices.EqualFunc(page, wantPage, func(o *order.Order, id order.ID) bool { return o.ID() == id }) {
				t.Fatalf("limit %d: a page of %d orders is not %v", limit, len(page), wantPage)
			}
		}
		if cursor != 0 {
			t.Errorf("limit %d: the last page has the cursor %d", limit, cursor)
		}
	}
	if page, cursor := c.state().OrdersOf("ash", 0, 10); len(page) != 0 || cursor != 0 {
		t.Errorf("a stranger has %d orders and the cursor %d", len(page), cursor)
	}
}
