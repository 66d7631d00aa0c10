package state

import (
	"encoding/json"
	"fmt"
	"testing"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// This file lets the tests in package state_test, which apply commands, see inside a state.

const PlacementsPerRun = placementsPerRun

// ReceiptKey is the key under which a receipt is stored.
var ReceiptKey = receiptKey

// LoadReceipts builds the index of receipts, which Load leaves out.
func (s *State) LoadReceipts() { s.receipts.load() }

// StartAt makes a new state one of the latest version that has had so many placements.
func (s *State) StartAt(now logtime.Time, placements uint64) {
	s.meta.Format = LatestVersion
	s.meta.Now = now
	s.meta.Placements = placements
}

// DescribeMemory spells out the hash of the records, and all that the state holds beside them.
func (s *State) DescribeMemory(t *testing.T) string {
	encoded := map[string][]byte{}
	add := func(name any, record store.Record) { encoded[fmt.Sprint(name)], _ = record.MarshalMsg(nil) }
	add("meta", &s.meta)
	for id, o := range s.orders.live {
		add(id, o)
	}
	for id, courier := range s.couriers.byID {
		add(id, courier)
	}
	for id, restaurant := range s.restaurants.byID {
		add(id, restaurant)
	}
	for _, consumer := range s.Consumers() {
		add(consumer.ID, consumer)
	}
	started := map[string][]order.ChildID{}
	for id, children := range s.kitchens.started {
		if children.Len() > 0 {
			started[id] = children.Items()
		}
	}
	receiptCount := 0
	for _, index := range s.receipts.indexes {
		for _, list := range index.lists {
			receiptCount += len(list)
		}
	}
	pointedTo, err := json.Marshal([]any{s.restaurants.paces, s.orders.setAside})
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(
		s.Hash(), encoded, string(pointedTo), s.InterruptionCount(), s.RulesVersion(), s.lists.runs, s.feed.heads,
		s.couriers.busy, s.couriers.byNextFree.Items(), s.couriers.byOrder.Items(),
		s.orders.liveIDs.Keys(), s.orders.outbox.Keys(), s.orders.waiting.Items(), s.orders.scheduled,
		started, s.kitchens.bookings.Items(), []counter{s.kitchens.pending, s.kitchens.paid},
		s.deadlines.tree.Items(), s.carts.expiries.Items(), s.carts.hosted, receiptCount, s.changes,
		s.orders.unpaid.Items(), s.carts.quotes.Items(), s.carts.quoteOwners, s.carts.groupPlaces,
		[]counter{s.carts.quoteCounts, s.carts.joined, s.carts.lineBytes},
		s.customers.dueOrders, s.customers.members,
	)
}
