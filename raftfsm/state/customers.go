package state

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// customers holds what may keep a customer from ordering: a suspension, and their debts.
//
// Its index follows the table of orders with a balance due, and lists each under all its members. Those never
// change, whereas amounts do, so amounts are read from the orders.
type customers struct {
	*shared
	orders *orders

	dueOrders map[string][]order.ID // by customer, oldest first
	members   map[order.ID][]string
}

func newCustomers(common *shared, all *orders) customers {
	return customers{shared: common, orders: all, dueOrders: map[string][]order.ID{}, members: map[order.ID][]string{}}
}

func (s *customers) load() {
	var ids []order.ID
	for key := range s.store.Scan(store.BalancesDue, "") {
		ids = append(ids, order.ID(numberAt(key)))
	}
	// The orders are read afterwards, since the store must not be used during a scan.
	for _, id := range ids {
		s.index(id, s.orders.StoredOrder(id))
	}
}

// index lists an order under its members. One that is too broken to name them is nobody's.
func (s *customers) index(id order.ID, o *order.Order) {
	var members []order.Member
	Guard(func() { members = o.Quote.Members() })
	for _, member := range members {
		ids := s.dueOrders[member.CustomerID]
		at, _ := slices.BinarySearch(ids, id)
		s.dueOrders[member.CustomerID] = slices.Insert(ids, at, id)
		s.members[id] = append(s.members[id], member.CustomerID)
	}
}

func (s *customers) unindex(id order.ID) {
	for _, customerID := range s.members[id] {
		s.dueOrders[customerID] = slices.DeleteFunc(s.dueOrders[customerID], func(due order.ID) bool { return due == id })
		if len(s.dueOrders[customerID]) == 0 {
			delete(s.dueOrders, customerID)
		}
	}
	delete(s.members, id)
}

func (s *customers) reloadBalanceDue(id order.ID) {
	s.unindex(id)
	if store.Get[indexEntry](s.store, store.BalancesDue, numberKey(id)) != nil {
		s.index(id, s.orders.StoredOrder(id))
	}
}

// updateBalancesDue keeps the table of orders that have a debt or a refund due.
func (s *customers) updateBalancesDue(change *order.Change) {
	id := change.Order.ID()
	wasDue := change.Before != nil && change.Before.HasBalanceDue()
	isDue := change.Order.HasBalanceDue()
	switch {
	case isDue && !wasDue:
		s.store.Put(store.BalancesDue, numberKey(id), new(indexEntry))
		s.index(id, change.Order)
	case wasDue && !isDue:
		s.store.Delete(store.BalancesDue, numberKey(id))
		s.unindex(id)
	}
}

// PayableDebt returns a customer's oldest debt that they can pay by card, or an amount of 0. It passes over
// one that is below the provider's minimum, and one whose order is set aside.
func (s *customers) PayableDebt(customerID string) (id order.ID, amount int64) {
	for _, id := range s.dueOrders[customerID] {
		if debt := s.debtOn(id, customerID); s.Terms().Chargeable(debt) > 0 {
			return id, debt
		}
	}
	return 0, 0
}

// HasDebt tells whether a customer owes anything, however little.
func (s *customers) HasDebt(customerID string) bool {
	return slices.ContainsFunc(s.dueOrders[customerID], func(id order.ID) bool { return s.debtOn(id, customerID) > 0 })
}

func (s *customers) debtOn(id order.ID, customerID string) (debt int64) {
	if !s.orders.SetAsideInLog(id) {
		Guard(func() { debt = s.orders.StoredOrder(id).DebtOf(customerID) })
	}
	return debt
}

// IsCustomerSuspended tells whether support has stopped a customer from ordering.
func (s *customers) IsCustomerSuspended(customerID string) bool {
	stored := store.Get[customer](s.store, store.Customers, customerID)
	return stored != nil && stored.Suspended
}

// SetCustomerSuspended suspends a customer, or lifts that. Nothing is kept about one who is not suspended.
func (t *Txn) SetCustomerSuspended(customerID string, suspended bool) {
	t.OnCommit(func() {
		if suspended {
			t.store.Put(store.Customers, customerID, &customer{Suspended: true})
		} else {
			t.store.Delete(store.Customers, customerID)
		}
	})
}
