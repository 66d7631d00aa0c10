package state

import (
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// orders holds the orders. The live ones, which are those not yet settled, are also in memory and indexed.
type orders struct {
	*shared
	kitchens      *kitchens
	deadlines     *deadlines
	interruptions *interruptions

	live      map[order.ID]*order.Order
	liveIDs   btree.Set[order.ID]
	outbox    btree.Set[order.ID]          // orders with a frozen provider call
	waiting   *btree.BTreeG[order.ChildID] // children that need a courier
	scheduled counter                      // orders that wait for their scheduled start, by customer
	unpaid    *btree.BTreeG[unpaidOrder]

	setAside    map[order.ID]*setAsideRecord
	unindexable btree.Map[order.ID, *Bug] // orders that panicked on loading, and are yet to be set aside
}

func newOrders(common *shared, live map[order.ID]*order.Order, byKitchen *kitchens, due *deadlines, missed *interruptions) orders {
	return orders{
		shared:        common,
		kitchens:      byKitchen,
		deadlines:     due,
		interruptions: missed,
		live:          live,
		waiting:       newTree(order.ChildID.Before),
		scheduled:     counter{},
		unpaid:        newTree(unpaidOrder.before),
		setAside:      map[order.ID]*setAsideRecord{},
	}
}

func (s *orders) load() {
	for key, value := range s.store.Scan(store.Meta, "") {
		if id, found := strings.CutPrefix(key, setAsidePrefix); found {
			s.setAside[order.ID(numberAt(id))] = store.Decode[setAsideRecord](value)
		}
	}
	for key, value := range s.store.Scan(store.LiveOrders, "") {
		s.loadOne(order.ID(numberAt(key)), store.Decode[order.Order](value))
	}
}

// Order returns an order, live or ended, as readers should see it, or nil.
func (s *orders) Order(id order.ID) *order.Order {
	if o := s.LiveOrder(id); o != nil {
		return o
	}
	return s.forReaders(id, s.StoredOrder(id))
}

// LiveOrder returns an order that is not settled, or nil. It never reads the disk.
func (s *orders) LiveOrder(id order.ID) *order.Order {
	o := s.forReaders(id, s.live[id])
	if o == nil || o.SetAside {
		return o
	}
	return s.interruptions.asIfCaughtUp(o)
}

// StoredOrder returns an order exactly as its record has it, or nil. Readers should use Order.
func (s *orders) StoredOrder(id order.ID) *order.Order {
	if o := s.live[id]; o != nil {
		return o
	}
	return store.Get[order.Order](s.store, store.EndedOrders, numberKey(id))
}

// forReaders marks an order that is set aside, and makes sure that even a broken one knows its id.
func (s *orders) forReaders(id order.ID, o *order.Order) *order.Order {
	if o == nil {
		return nil
	}
	if s.IsSetAside(id) {
		o = o.ShownSetAside()
	}
	if o.Quote == nil || o.ID() != id {
		o = new(*o)
		o.Quote = &order.Quote{ID: id}
	}
	return o
}

// IsActive tells whether an order is live, and not set aside.
func (s *orders) IsActive(id order.ID) bool { return s.live[id] != nil && !s.IsSetAside(id) }

// ScheduledBy returns how many of a customer's orders wait for their scheduled start.
func (s *orders) ScheduledBy(customerID string) int64 { return s.scheduled[customerID] }

// AwaitsRevival tells whether a live order has yet to catch up with a revival, which has its payments looked up.
func (s *orders) AwaitsRevival(id order.ID) bool {
	o := s.LiveOrder(id)
	if o == nil || o.SetAside {
		return false
	}
	return slices.ContainsFunc(s.interruptions.missedSince(o.CaughtUp), func(missed *Interruption) bool {
		return missed.IsRevival
	})
}

// Orders returns up to limit orders, live or ended, from an id on.
func (s *orders) Orders(from order.ID, limit int) []*order.Order {
	return s.pageOf(from, limit, store.LiveOrders, store.EndedOrders)
}

// OrdersWithBalanceDue returns up to limit orders that have a debt or a refund due, from an id on.
func (s *orders) OrdersWithBalanceDue(from order.ID, limit int) []*order.Order {
	return s.pageOf(from, limit, store.BalancesDue)
}

// pageOf returns the orders whose ids are the first keys of some tables, taken together.
func (s *orders) pageOf(from order.ID, limit int, tables ...store.Table) (page []*order.Order) {
	var ids []order.ID
	for _, table := range tables {
		most := len(ids) + limit
		for key := range s.store.Scan(table, numberKey(from)) {
			ids = append(ids, order.ID(numberAt(key)))
			if len(ids) == most {
				break
			}
		}
	}
	slices.Sort(ids)
	for _, id := range ids[:min(len(ids), limit)] {
		page = append(page, s.Order(id))
	}
	return page
}

// put keeps an order with the live ones until it is settled, and then moves it to the ended ones. History
// is thus written once, and near the end of its table. A late refund moves an order back.
func (s *orders) put(o, before *order.Order) {
	id := o.ID()
	key := numberKey(id)
	o.CaughtUp = s.interruptions.InterruptionCount()
	if before != nil && s.live[id] == nil {
		s.store.Delete(store.EndedOrders, key)
	}
	if o.Settled() {
		s.store.Delete(store.LiveOrders, key)
		s.store.Put(store.EndedOrders, key, o)
		s.unindex(id)
		s.liveIDs.Delete(id)
		return
	}
	s.store.Put(store.LiveOrders, key, o)
	s.unindex(id)
	s.index(o)
}

func (s *orders) reload(id order.ID) {
	s.unindex(id)
	s.liveIDs.Delete(id)
	if o := store.Get[order.Order](s.store, store.LiveOrders, numberKey(id)); o != nil {
		s.loadOne(id, o)
	}
}
