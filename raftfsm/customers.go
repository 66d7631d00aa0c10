package raftfsm

import (
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// The index by customer is cut into runs of placements, each sorted on its own. Its
// random keys then fall in the last run's few pages, however long history grows, and
// a look-up pays one seek for each run instead.
const (
	placementsPerRun = 8192
	maxRunsPerPage   = 4096
)

// listing is an entry of the index by customer.
type listing uint64

func customerPrefix(run uint64, customerID string) string {
	return numberKey(run) + customerID + "\x00"
}

func (s *State) listForCustomer(quote *order.Quote) {
	s.meta.Placements++
	for _, member := range quote.Members() {
		// Inverted, so that the newest comes first.
		key := customerPrefix(s.meta.Placements/placementsPerRun, member.CustomerID) + numberKey(^s.meta.Placements)
		s.store.Put(store.CustomerOrders, key, new(listing(quote.ID)))
	}
}

// OrdersOf returns a page of a customer's orders, newest first, and the cursor of the
// next page or 0. The first page's cursor is 0.
func (s *State) OrdersOf(customerID string, cursor uint64, limit int) (page []*order.Order, next uint64) {
	ids, next := s.orderIDsOf(customerID, cursor, limit)
	for _, id := range ids {
		page = append(page, s.Order(id))
	}
	return page, next
}

func (s *State) orderIDsOf(customerID string, from uint64, limit int) (ids []order.ID, next uint64) {
	if from == 0 || from > s.meta.Placements {
		from = s.meta.Placements
	}
	for range maxRunsPerPage {
		run := from / placementsPerRun
		prefix := customerPrefix(run, customerID)
		for key, value := range s.store.Scan(store.CustomerOrders, prefix+numberKey(^from)) {
			placement, theirs := strings.CutPrefix(key, prefix)
			if !theirs {
				break
			}
			if len(ids) == limit {
				return ids, ^numberAt(placement)
			}
			ids = append(ids, order.ID(*store.Decode[listing](value)))
		}
		if run == 0 {
			return ids, 0
		}
		from = run*placementsPerRun - 1
	}
	return ids, from
}
