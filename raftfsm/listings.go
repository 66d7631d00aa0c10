package raftfsm

import (
	"encoding/binary"
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

//msgp:ignore List Search

// The lists of orders are cut into runs of ids, each sorted on its own. Their random keys then fall in
// the last run's few pages, however long history grows, and a look-up pays one seek for each run instead.
const placementsPerRun = 4096

// listing is an entry of a list. Its key says all.
type listing bool

// List is the orders that have something in common.
type List string

// The lists that belong to nobody.
const (
	AllOrders     List = "*"
	FlaggedOrders List = "!"
)

// OrdersOf is the list of a customer, of a restaurant, or of a courier who has ever had a child.
func OrdersOf(party order.Actor) List { return List(string(rune(party.Role)) + party.ID) }

// runOf counts from 0. The first id of each later run is in runs.
func (s *State) runOf(id order.ID) int {
	run, isFirst := slices.BinarySearch(s.runs, id)
	if isFirst {
		run++
	}
	return run
}

func appendListPrefix(key []byte, run int, list List) []byte {
	return append(append(binary.BigEndian.AppendUint32(key, uint32(run)), list...), 0)
}

// listingKey inverts the id, so that the newest comes first.
func (s *State) listingKey(list List, id order.ID) string {
	key := appendListPrefix(make([]byte, 0, 128), s.runOf(id), list)
	return string(binary.BigEndian.AppendUint64(key, uint64(^id)))
}

func (s *State) list(list List, id order.ID) {
	s.store.Put(store.Listings, s.listingKey(list, id), new(listing))
}

// listChange keeps the lists up with an order.
func (s *State) listChange(change *order.Change) {
	o := change.Order
	if change.Before == nil {
		for _, list := range listsOfPlaced(o) {
			s.list(list, o.ID())
		}
		// Old quotes may fill a run without any id being made in the next.
		if s.meta.Placements++; s.meta.Placements%placementsPerRun == 0 && s.runOf(s.meta.LastID) == len(s.runs) {
			s.runs = append(s.runs, s.meta.LastID+1)
			s.store.Put(store.Runs, numberKey(s.meta.LastID+1), new(listing))
		}
	}
	for i := range change.Events {
		if event := &change.Events[i]; event.Kind == order.EventCourierAssigned {
			s.list(OrdersOf(order.Actor{Role: order.Courier, ID: event.CourierID}), o.ID())
		}
	}
	if was, is := change.Before != nil && change.Before.Flagged(""), o.Flagged(""); is && !was {
		s.list(FlaggedOrders, o.ID())
	} else if was && !is {
		s.store.Delete(store.Listings, s.listingKey(FlaggedOrders, o.ID()))
	}
}

func listsOfPlaced(o *order.Order) []List {
	lists := append(make([]List, 0, 2+len(o.Children)), AllOrders)
	for _, member := range o.Quote.Members() {
		lists = append(lists, OrdersOf(order.Actor{Role: order.Customer, ID: member.CustomerID}))
	}
	for id := range o.All {
		lists = append(lists, OrdersOf(order.Actor{Role: order.Restaurant, ID: o.Part(id.Seq).RestaurantID}))
	}
	return lists
}

// Search is a question about orders.
type Search struct {
	Lists []List // they are on all of these. The first is read, so it should be the shortest
	Live  bool   // they are not settled
	Wants func(*order.Order) bool
}

// searchSteps bounds one read, which holds up applies.
const searchSteps = 500

// Find returns up to limit orders from an id down, or with 0 from the newest, and the id
// from which to go on, or 0. It may stop short, since it does only so much work.
func (s *State) Find(search Search, from order.ID, limit int) (found []*order.Order, next order.ID) {
	if from == 0 {
		from = s.meta.LastID
	}
	var ids []order.ID
	switch {
	case len(search.Lists) > 0:
		ids, next = s.listedFrom(search.Lists[0], from)
	case search.Live:
		ids, next = s.liveFrom(from)
	default:
		ids, next = s.listedFrom(AllOrders, from)
	}
	for _, id := range ids {
		lacks := func(list List) bool {
			return store.Get[listing](s.store, store.Listings, s.listingKey(list, id)) == nil
		}
		if search.Live && s.live[id] == nil || slices.ContainsFunc(search.Lists[min(1, len(search.Lists)):], lacks) {
			continue
		}
		if o := s.Order(id); search.Wants == nil || search.Wants(o) {
			if len(found) == limit {
				return found, id
			}
			found = append(found, o)
		}
	}
	return found, next
}

func (s *State) liveFrom(from order.ID) (ids []order.ID, next order.ID) {
	s.liveIDs.Descend(from, func(id order.ID) bool {
		if len(ids) == searchSteps {
			next = id
		} else {
			ids = append(ids, id)
		}
		return next == 0
	})
	return ids, next
}

func (s *State) listedFrom(list List, from order.ID) (ids []order.ID, next order.ID) {
	for run, steps := s.runOf(from), 0; steps < searchSteps; run, steps = run-1, steps+1 {
		prefix := string(appendListPrefix(nil, run, list))
		for key := range s.store.Scan(store.Listings, prefix+numberKey(^from)) {
			inverted, listed := strings.CutPrefix(key, prefix)
			if !listed || len(inverted) != 8 {
				break
			}
			if steps++; steps > searchSteps {
				return ids, ^order.ID(numberAt(inverted))
			}
			ids = append(ids, ^order.ID(numberAt(inverted)))
		}
		if run == 0 {
			return ids, 0
		}
		from = s.runs[run-1] - 1
	}
	return ids, from
}
