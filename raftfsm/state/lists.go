package state

import (
	"encoding/binary"
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// The lists of orders are cut into runs of ids, and each run is sorted on its own. A list's random keys then
// fall in the last run's few pages, however long history grows. In return a look-up pays one seek for each run.
const placementsPerRun = 4096

// List names the orders that have something in common.
type List string

// The lists that belong to nobody.
const (
	AllOrders     List = "*"
	FlaggedOrders List = "!"
)

// OrdersOf returns the list of a customer, of a restaurant, or of a courier. A courier's has every
// order that they were ever assigned a child of.
func OrdersOf(party order.Actor) List { return List(string(rune(party.Role)) + party.ID) }

// listsOfPlaced returns the lists that an order joins when it is placed.
func listsOfPlaced(o *order.Order) []List {
	joined := make([]List, 0, 2+len(o.Children))
	joined = append(joined, AllOrders)
	for _, member := range o.Quote.Members() {
		joined = append(joined, OrdersOf(order.Actor{Role: order.Customer, ID: member.CustomerID}))
	}
	for id := range o.All {
		joined = append(joined, OrdersOf(restaurantActor(o.Part(id.Seq).RestaurantID)))
	}
	return joined
}

// lists holds the lists of orders.
type lists struct {
	*shared
	runs []order.ID // the first id of each run, from the second run on
}

func (l *lists) load() {
	for key := range l.store.Scan(store.Runs, "") {
		l.runs = append(l.runs, order.ID(numberAt(key)))
	}
}

// runOf returns the run that an id belongs to, counted from 0.
func (l *lists) runOf(id order.ID) int {
	run, isFirst := slices.BinarySearch(l.runs, id)
	if isFirst {
		run++
	}
	return run
}

func appendListPrefix(key []byte, run int, list List) []byte {
	key = binary.BigEndian.AppendUint32(key, uint32(run))
	key = append(key, list...)
	return append(key, 0)
}

// key inverts the id, so that the newest order comes first.
func (l *lists) key(list List, id order.ID) string {
	key := appendListPrefix(make([]byte, 0, 128), l.runOf(id), list)
	return string(binary.BigEndian.AppendUint64(key, uint64(^id)))
}

func (l *lists) add(list List, id order.ID) {
	l.store.Put(store.Listings, l.key(list, id), new(indexEntry))
}

func (l *lists) remove(list List, id order.ID) { l.store.Delete(store.Listings, l.key(list, id)) }

// allHave tells whether an order is on every one of some lists.
func (l *lists) allHave(some []List, id order.ID) bool {
	for _, list := range some {
		if store.Get[indexEntry](l.store, store.Listings, l.key(list, id)) == nil {
			return false
		}
	}
	return true
}

// update keeps the lists up with a change to an order.
func (l *lists) update(change *order.Change) {
	o := change.Order
	if change.Before == nil {
		for _, list := range listsOfPlaced(o) {
			l.add(list, o.ID())
		}
		l.countPlacement()
	}
	for i := range change.Events {
		if event := &change.Events[i]; event.Kind == order.EventCourierAssigned {
			l.add(OrdersOf(courierActor(event.CourierID)), o.ID())
		}
	}
	wasFlagged := change.Before != nil && change.Before.Flagged("")
	isFlagged := o.Flagged("")
	switch {
	case isFlagged && !wasFlagged:
		l.add(FlaggedOrders, o.ID())
	case wasFlagged && !isFlagged:
		l.remove(FlaggedOrders, o.ID())
	}
}

// countPlacement starts a new run once the last is full.
func (l *lists) countPlacement() {
	l.meta.Placements++
	if l.meta.Placements%placementsPerRun != 0 {
		return
	}
	// A whole run's worth of orders may come from old quotes, and then the last run has no id in it yet.
	if l.runOf(l.meta.LastID) != len(l.runs) {
		return
	}
	first := l.meta.LastID + 1
	l.runs = append(l.runs, first)
	l.store.Put(store.Runs, numberKey(first), new(indexEntry))
}

func (l *lists) undoStartRun() { l.runs = l.runs[:len(l.runs)-1] }

// idsFrom reads some of a list, from an id down. next is the id from which to go on, or 0.
func (l *lists) idsFrom(list List, from order.ID) (ids []order.ID, next order.ID) {
	run := l.runOf(from)
	// Each id is one step, and so is each run that is looked into.
	for steps := 0; steps < searchSteps; steps++ {
		prefix := string(appendListPrefix(nil, run, list))
		for key := range l.store.Scan(store.Listings, prefix+numberKey(^from)) {
			inverted, listed := strings.CutPrefix(key, prefix)
			if !listed || len(inverted) != numberKeyBytes {
				break
			}
			id := ^order.ID(numberAt(inverted))
			steps++
			if steps > searchSteps {
				return ids, id
			}
			ids = append(ids, id)
		}
		if run == 0 {
			return ids, 0
		}
		run--
		from = l.runs[run] - 1
	}
	return ids, from
}
