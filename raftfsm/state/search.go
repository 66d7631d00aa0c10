package state

import "tiffin/raftfsm/order"

// searchSteps bounds the work of one search, since a read holds up applies.
const searchSteps = 500

// Search says which orders to find.
type Search struct {
	Lists []List // the orders must be on all of these. The first is the one read, so it should be the shortest
	Live  bool   // the orders must not be settled
	Wants func(*order.Order) bool
}

// matches counts an order on which Wants panics as a match, since somebody should see that order.
func (search *Search) matches(o *order.Order) bool {
	wanted := true
	if search.Wants != nil {
		Guard(func() { wanted = search.Wants(o) })
	}
	return wanted
}

// Find returns up to limit orders, from an id down or, given 0, from the newest. next is the id from
// which to go on, or 0. It may return fewer although there are more, since it does only so much work.
func (v *View) Find(search Search, from order.ID, limit int) (found []*order.Order, next order.ID) {
	if from == 0 {
		from = v.meta.LastID
	}
	var ids []order.ID
	var otherLists []List
	switch {
	case len(search.Lists) > 0:
		ids, next = v.lists.idsFrom(search.Lists[0], from)
		otherLists = search.Lists[1:]
	case search.Live:
		ids, next = v.orders.liveIDsFrom(from)
	default:
		ids, next = v.lists.idsFrom(AllOrders, from)
	}
	for _, id := range ids {
		if search.Live && v.orders.live[id] == nil {
			continue
		}
		if !v.lists.allHave(otherLists, id) {
			continue
		}
		o := v.Order(id)
		if !search.matches(o) {
			continue
		}
		if len(found) == limit {
			return found, id
		}
		found = append(found, o)
	}
	return found, next
}

// liveIDsFrom reads some of the live orders' ids, from an id down. next is the id from which to go on, or 0.
func (s *orders) liveIDsFrom(from order.ID) (ids []order.ID, next order.ID) {
	s.liveIDs.Descend(from, func(id order.ID) bool {
		if len(ids) == searchSteps {
			next = id
			return false
		}
		ids = append(ids, id)
		return true
	})
	return ids, next
}
