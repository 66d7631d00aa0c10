package state

import "tiffin/raftfsm/order"

// CashOrdersBy returns how many of a customer's cash orders have yet to end.
func (s *orders) CashOrdersBy(customerID string) (count int64) {
	for _, o := range s.Promised(customerID) {
		if o.IsCash() {
			count++
		}
	}
	return count
}

// CashOwedBy returns what a courier owes the platform. What they have earned is set against the cash that they have taken.
func (a *accounts) CashOwedBy(courierID string) int64 {
	return max(-a.Owed(courierActor(courierID)), 0)
}

// MayHandIn returns the most that a payee may hand in: all the cash that they have taken or, if that is more, what they owe.
func (a *accounts) MayHandIn(party order.Actor) int64 {
	held := a.balanceOf(party)
	return max(held.Cash, -held.Owed, 0)
}
